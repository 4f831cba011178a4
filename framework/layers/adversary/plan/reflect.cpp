#include "layers/adversary/plan/reflect.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

namespace vksubpass::adversary {
namespace {

constexpr size_t header_words = 5;
using Operands = std::vector<uint32_t>;

struct Variable {
    uint32_t set = 0;
    uint32_t binding = 0;
    bool array = false;
};

// A pointer or a handle that comes from another.
struct Derivation {
    uint32_t from = 0;
    uint32_t index = 0; // the id of an access chain's first index
};

struct Access {
    uint32_t id = 0; // of the pointer or handle
    bool reads = false;
    bool writes = false;
    bool atomic = false;
};

struct Function {
    std::vector<uint32_t> parameters;
    std::vector<Operands> calls; // the callee, then its arguments
    std::vector<uint32_t> returned;
    std::vector<Access> accesses;
};

bool is_unfollowed(uint32_t capability) {
    constexpr uint32_t unfollowed[] = {SpvCapabilityPhysicalStorageBufferAddresses,
                                       SpvCapabilityCooperativeMatrixKHR,
                                       SpvCapabilityCooperativeMatrixNV,
                                       SpvCapabilityUntypedPointersKHR,
                                       SpvCapabilityTextureSampleWeightedQCOM,
                                       SpvCapabilityTextureBoxFilterQCOM,
                                       SpvCapabilityTextureBlockMatchQCOM,
                                       SpvCapabilityShaderInvocationReorderNV,
                                       SpvCapabilityRayTracingMotionBlurNV,
                                       SpvCapabilityFragmentMaskAMD};
    return std::ranges::count(unfollowed, capability) != 0;
}

bool reads_image(SpvOp op) {
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead) ||
           (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) || op == SpvOpImageSparseRead;
}

bool is_atomic_update(SpvOp op) {
    return (op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

class Reader {
public:
    void read(SpvOp op, const Operands& operands) {
        if (function_ == nullptr && op != SpvOpFunction)
            read_declaration(op, operands);
        else if (!read_derivation(op, operands))
            read_access(op, operands);
    }

    Reflection finish() {
        for (size_t index = 0; index < entries_.size(); ++index) {
            EntryPoint& entry = result_.entry_points[index];
            const std::set<uint32_t>& modes = modes_[entries_[index]];
            entry.early_tests = modes.contains(SpvExecutionModeEarlyFragmentTests);
            entry.late_tests = !entry.early_tests && (modes.contains(SpvExecutionModeDepthReplacing) ||
                                                      modes.contains(SpvExecutionModeStencilRefReplacingEXT));
            entry.uses = uses_of(entries_[index]);
        }
        return result_;
    }

private:
    void read_declaration(SpvOp op, const Operands& operands) {
        switch (op) {
        case SpvOpCapability:
            if (is_unfollowed(operands.at(0)))
                result_.unfollowed = SpvCapabilityToString(static_cast<SpvCapability>(operands[0]));
            break;
        case SpvOpEntryPoint: {
            const std::string_view text(reinterpret_cast<const char*>(&operands.at(2)), 4 * (operands.size() - 2));
            result_.entry_points.push_back(
                {.name = std::string(text.substr(0, text.find('\0'))), .execution_model = operands[0]});
            entries_.push_back(operands[1]);
            break;
        }
        case SpvOpExecutionMode:
            modes_[operands.at(0)].insert(operands.at(1));
            break;
        case SpvOpDecorate:
            if (operands.at(1) == SpvDecorationDescriptorSet)
                variables_[operands[0]].set = operands.at(2);
            if (operands[1] == SpvDecorationBinding)
                variables_[operands[0]].binding = operands.at(2);
            break;
        case SpvOpTypeImage:
        case SpvOpTypeSampler:
        case SpvOpTypeSampledImage:
        case SpvOpTypeAccelerationStructureKHR:
            handle_types_.insert(operands.at(0));
            break;
        case SpvOpTypeArray:
        case SpvOpTypeRuntimeArray:
            array_types_.insert(operands.at(0));
            if (handle_types_.contains(operands.at(1)))
                handle_types_.insert(operands[0]);
            break;
        case SpvOpTypePointer:
            if (array_types_.contains(operands.at(2)))
                array_pointers_.insert(operands[0]);
            break;
        case SpvOpConstant:
            constants_[operands.at(1)] = operands.at(2);
            break;
        case SpvOpVariable:
            if (const auto found = variables_.find(operands.at(1)); found != variables_.end())
                found->second.array = array_pointers_.contains(operands[0]);
            break;
        default:
            break;
        }
    }

    bool read_derivation(SpvOp op, const Operands& operands) {
        const auto derive = [&](size_t operand) { sources_[operands.at(1)].push_back({.from = operands.at(operand)}); };
        switch (op) {
        case SpvOpFunction:
            function_ = &functions_[operands.at(1)];
            return true;
        case SpvOpFunctionParameter:
            function_->parameters.push_back(operands.at(1));
            return true;
        case SpvOpFunctionCall:
            // A function may return a pointer, which then has the function's id.
            derive(2);
            function_->calls.emplace_back(operands.begin() + 2, operands.end());
            return true;
        case SpvOpReturnValue:
            function_->returned.push_back(operands.at(0));
            return true;
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
            sources_[operands.at(1)].push_back(
                {.from = operands.at(2), .index = operands.size() > 3 ? operands[3] : 0});
            return true;
        case SpvOpLoad:
            // Loading a handle accesses no memory yet.
            if (handle_types_.contains(operands.at(0)))
                derive(2);
            return handle_types_.contains(operands[0]);
        case SpvOpPtrAccessChain:
        case SpvOpCopyObject:
        case SpvOpCompositeExtract:
        case SpvOpSampledImage:
        case SpvOpImage:
        case SpvOpImageTexelPointer:
            derive(2);
            return true;
        case SpvOpSelect:
            derive(3);
            derive(4);
            return true;
        case SpvOpPhi:
            for (size_t operand = 2; operand < operands.size(); operand += 2)
                derive(operand);
            return true;
        default:
            return false;
        }
    }

    void read_access(SpvOp op, const Operands& operands) {
        std::vector<Access>& accesses = function_->accesses;
        if (op == SpvOpLoad || op == SpvOpAtomicLoad || reads_image(op))
            accesses.push_back({.id = operands.at(2), .reads = true});
        if (op == SpvOpStore || op == SpvOpAtomicStore || op == SpvOpImageWrite || op == SpvOpCopyMemory)
            accesses.push_back({.id = operands.at(0), .writes = true});
        if (op == SpvOpCopyMemory || op == SpvOpRayQueryInitializeKHR)
            accesses.push_back({.id = operands.at(1), .reads = true});
        if (op == SpvOpTraceRayKHR)
            accesses.push_back({.id = operands.at(0), .reads = true});
        if (is_atomic_update(op))
            accesses.push_back({.id = operands.at(2), .reads = true, .writes = true, .atomic = true});
    }

    // The functions that an entry point can reach. It notes where their parameters and results come from.
    std::vector<uint32_t> follow_calls(uint32_t entry, std::map<uint32_t, std::vector<Derivation>>& sources) const {
        std::vector<uint32_t> reached = {entry};
        for (size_t next = 0; next < reached.size(); ++next) {
            const Function& caller = functions_.at(reached[next]);
            for (const Operands& call : caller.calls) {
                const Function& callee = functions_.at(call.front());
                for (size_t index = 0; index < callee.parameters.size(); ++index)
                    sources[callee.parameters[index]].push_back({.from = call.at(index + 1)});
                if (std::ranges::count(reached, call.front()) == 0)
                    reached.push_back(call.front());
            }
            for (const uint32_t value : caller.returned)
                sources[reached[next]].push_back({.from = value});
        }
        return reached;
    }

    [[nodiscard]] std::vector<DescriptorUse> uses_of(uint32_t entry) const {
        auto sources = sources_;
        std::vector<DescriptorUse> uses;
        for (const uint32_t function : follow_calls(entry, sources)) {
            for (const Access& access : functions_.at(function).accesses) {
                // Walks back to each variable. The last step there has the index into an array of descriptors.
                std::set<std::pair<uint32_t, uint32_t>> seen;
                std::vector<Derivation> open = {{.from = access.id}};
                while (!open.empty()) {
                    const Derivation step = open.back();
                    open.pop_back();
                    if (!seen.emplace(step.from, step.index).second)
                        continue;
                    if (variables_.contains(step.from))
                        add_use(uses, step, access);
                    for (const Derivation& source : sources[step.from])
                        open.push_back(source);
                }
            }
        }
        return uses;
    }

    void add_use(std::vector<DescriptorUse>& uses, Derivation from_variable, const Access& access) const {
        const Variable& variable = variables_.at(from_variable.from);
        DescriptorUse use = {.set = variable.set, .binding = variable.binding, .atomic = true};
        if (const auto index = constants_.find(from_variable.index); variable.array)
            use.element = index != constants_.end() ? std::optional(index->second) : std::nullopt;
        auto found = std::ranges::find_if(uses, [&](const DescriptorUse& other) {
            return other.set == use.set && other.binding == use.binding && other.element == use.element;
        });
        if (found == uses.end())
            found = uses.insert(found, use);
        found->reads |= access.reads;
        found->writes |= access.writes;
        found->atomic &= access.atomic;
    }

    Reflection result_;
    std::vector<uint32_t> entries_; // the function of each entry point
    std::map<uint32_t, std::set<uint32_t>> modes_;
    std::set<uint32_t> handle_types_;
    std::set<uint32_t> array_types_;
    std::set<uint32_t> array_pointers_;
    std::map<uint32_t, uint32_t> constants_;
    std::map<uint32_t, Variable> variables_; // descriptors
    std::map<uint32_t, Function> functions_;
    std::map<uint32_t, std::vector<Derivation>> sources_;
    Function* function_ = nullptr;
};

} // namespace

Reflection reflect(std::span<const uint32_t> code) {
    Reader reader;
    Operands operands;
    for (size_t at = header_words; at < code.size();) {
        const size_t words = code[at] >> SpvWordCountShift;
        if (words == 0 || words > code.size() - at)
            throw std::out_of_range("a SPIR-V instruction has an impossible length");
        operands.assign(code.data() + at + 1, code.data() + at + words);
        reader.read(static_cast<SpvOp>(code[at] & SpvOpCodeMask), operands);
        at += words;
    }
    return reader.finish();
}

} // namespace vksubpass::adversary
