// Outside a render pass, what an access finds goes to a buffer.
#ifdef WITNESSED
layout(binding = 5) writeonly restrict buffer Witness { uint witness[]; };
#endif

void operate_and_witness(uvec3 cell) {
    const uint value = operate(cell);
#ifdef WITNESSED
    witness[cell_number(cell)] = value;
#endif
}
