#include "scenario/operations.hpp"

#include <stdexcept>

namespace vksubpass {

VkImageAspectFlags OperationType::aspect() const {
    return medium == Medium::color     ? VK_IMAGE_ASPECT_COLOR_BIT
           : medium == Medium::depth   ? VK_IMAGE_ASPECT_DEPTH_BIT
           : medium == Medium::stencil ? VK_IMAGE_ASPECT_STENCIL_BIT
                                       : VK_IMAGE_ASPECT_NONE;
}

std::span<const OperationType> operation_types() {
    static const OperationTable table = [] {
        OperationTable all;
        for (const auto add_family :
             {add_attachment_operations, add_fixed_function_operations, add_transfer_operations,
              add_ray_tracing_operations, add_synchronization_operations, add_shader_operations})
            add_family(all);
        return all;
    }();
    return table;
}

Operation op(std::string_view name, uint32_t resource) {
    const auto type = std::ranges::find(operation_types(), name, &OperationType::name);
    if (type == operation_types().end())
        throw std::invalid_argument("no operation is named '" + std::string(name) + "'");
    return {.type = &*type, .resource = resource};
}

Operation mirrored(Operation operation) {
    operation.mirrored = operation.type->is_addressed();
    return operation;
}

Operation shifted(Operation operation, int32_t shift) {
    operation.shift = shift;
    return operation;
}

Operation link(std::string_view name, spec::Scope src_scope, spec::Scope dst_scope) {
    Operation operation = op(name);
    operation.masks = {.src = src_scope, .dst = dst_scope};
    return operation;
}

std::vector<Operation> one_draw(std::vector<Operation> operations) {
    for (Operation& operation : std::span(operations).subspan(1))
        operation.joined = true;
    return operations;
}

} // namespace vksubpass
