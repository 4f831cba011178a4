// Copies and clears outside a render pass, and the host's read.
#include "scenario/lowering.hpp"

namespace vksubpass {
namespace {

void lower_copy_write(Lowering& lowering, const Operation& operation) {
    lowering.add(Upload{.resource = operation.resource, .aspect = operation.type->aspect()});
}

void lower_copy_read(Lowering& lowering, const Operation& operation) {
    const VkImageAspectFlags aspect = operation.type->aspect();
    const uint32_t result = aspect == 0
                                ? lowering.add_buffer("result")
                                : lowering.add_image_like(operation.resource, "result", false, VK_IMAGE_LAYOUT_GENERAL);
    lowering.add(Copy{.source = operation.resource, .destination = result, .aspect = aspect});
}

void lower_clear(Lowering& lowering, const Operation& operation) {
    lowering.add(Clear{.resource = operation.resource, .aspect = operation.type->aspect()});
}

void lower_host_read(Lowering& lowering, const Operation& operation) {
    lowering.frame.resources[operation.resource].read_by_host = true;
}

} // namespace

void add_transfer_operations(OperationTable& table) {
    const auto add = [&](const std::string& name, Medium medium, Effect effect, spec::Scope scope, auto lower) {
        table.push_back({.name = name,
                         .medium = medium,
                         .use = scope.stages == stage::host ? Use::host : Use::transfer,
                         .effect = effect,
                         .scope = scope,
                         .place = Place::outside,
                         .lower = lower});
    };
    const auto add_all = [&](const std::string& word, Medium medium, std::string_view clear) {
        add(word + "_copy_write", medium, Effect::write, {stage::copy, memory::transfer_write}, lower_copy_write);
        add(word + "_copy_read", medium, Effect::read, {stage::copy, memory::transfer_read}, lower_copy_read);
        add(word + std::string(clear), medium, Effect::fill, {stage::clear, memory::transfer_write}, lower_clear);
    };
    add_all("buffer", Medium::buffer, "_fill");
    for (const auto& [word, medium] : image_media)
        add_all(std::string(word), medium, "_transfer_clear");
    add("host_read", Medium::buffer, Effect::none, {stage::host, memory::host_read}, lower_host_read);
}

} // namespace vksubpass
