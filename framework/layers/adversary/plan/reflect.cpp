#include "layers/adversary/plan/reflect.hpp"

#include <map>
#include <spirv/unified1/spirv.h>

namespace vksubpass::adversary {
namespace {

constexpr size_t header_words = 5;

struct Variable {
    DescriptorUse use;
    bool opaque = false; // loading it gives a handle, and accesses no memory yet
    bool plain = false;  // some access is not an atomic read-modify-write
};

class Reader {
public:
    void read(SpvOp op, std::span<const uint32_t> operands) {
        switch (op) {
        case SpvOpCapability:
            result_.uses_addresses |= operands[0] == SpvCapabilityPhysicalStorageBufferAddresses;
            return;
        case SpvOpExecutionMode:
            result_.early_tests |= operands[1] == SpvExecutionModeEarlyFragmentTests;
            return;
        case SpvOpDecorate:
            if (operands[1] == SpvDecorationDescriptorSet)
                variables_[operands[0]].use.set = operands[2];
            if (operands[1] == SpvDecorationBinding)
                variables_[operands[0]].use.binding = operands[2];
            return;
        case SpvOpVariable:
            if (const auto found = variables_.find(operands[1]); found != variables_.end()) {
                found->second.opaque = operands[2] == SpvStorageClassUniformConstant;
                roots_[operands[1]] = &found->second;
            }
            return;
        default:
            read_access(op, operands);
        }
    }

    Reflection finish() {
        for (auto& [id, variable] : variables_) {
            variable.use.atomic = !variable.plain;
            if (variable.use.reads || variable.use.writes)
                result_.uses.push_back(variable.use);
        }
        return result_;
    }

private:
    void read_access(SpvOp op, std::span<const uint32_t> operands) {
        switch (op) {
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
        case SpvOpPtrAccessChain:
        case SpvOpCopyObject:
        case SpvOpSampledImage:
        case SpvOpImage:
        case SpvOpImageTexelPointer:
            roots_[operands[1]] = roots_[operands[2]];
            return;
        case SpvOpLoad:
            if (Variable* root = roots_[operands[2]]; root != nullptr && root->opaque)
                roots_[operands[1]] = root;
            else
                access(operands[2], true, false);
            return;
        case SpvOpStore:
        case SpvOpAtomicStore:
        case SpvOpImageWrite:
            return access(operands[0], false, true);
        case SpvOpCopyMemory:
            access(operands[0], false, true);
            return access(operands[1], true, false);
        case SpvOpTraceRayKHR:
            return access(operands[0], true, false);
        case SpvOpRayQueryInitializeKHR:
            return access(operands[1], true, false);
        case SpvOpFunctionCall:
            for (const uint32_t argument : operands.subspan(3))
                access(argument, true, true);
            return;
        default:
            if (op == SpvOpAtomicLoad || (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead) ||
                (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
                op == SpvOpImageSparseRead)
                access(operands[2], true, false);
            else if ((op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
                     op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
                access(operands[2], true, true, true);
        }
    }

    void access(uint32_t id, bool reads, bool writes, bool atomic = false) {
        if (Variable* root = roots_[id]) {
            root->use.reads |= reads;
            root->use.writes |= writes;
            root->plain |= !atomic;
        }
    }

    Reflection result_;
    std::map<uint32_t, Variable> variables_; // descriptors, by id
    std::map<uint32_t, Variable*> roots_;    // the descriptor that a pointer or handle comes from
};

} // namespace

Reflection reflect(std::span<const uint32_t> code) {
    Reader reader;
    for (size_t at = header_words; at < code.size(); at += code[at] >> SpvWordCountShift)
        reader.read(static_cast<SpvOp>(code[at] & SpvOpCodeMask),
                    code.subspan(at + 1, (code[at] >> SpvWordCountShift) - 1));
    return reader.finish();
}

} // namespace vksubpass::adversary
