// Outside a render pass, what an access finds goes to a buffer.
#ifdef HAS_RESULT
layout(binding = 5) writeonly restrict buffer Results { uint results[]; };
#endif

void operate_and_keep(uvec3 cell) {
    const uint value = operate(cell);
#ifdef HAS_RESULT
    results[cell_number(cell)] = value;
#endif
}
