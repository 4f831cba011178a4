#include "scenario/lowering.hpp"

#include "scenario/layouts.hpp"

#include <stdexcept>

namespace vksubpass {
namespace {

// The operation at the front, and those that join it.
std::span<const Operation> first_draw(std::span<const Operation> operations) {
    return {operations.begin(),
            std::find_if_not(operations.begin() + 1, operations.end(), std::mem_fn(&Operation::joined))};
}

} // namespace

Lowering::Lowering(const Scenario& scenario)
    : frame{.size = scenario.size, .layers = scenario.layer_count(), .margin = scenario.margin}, scenario_(scenario) {
    scenario.each_operation([&](const Operation& operation, bool /*in_pass*/) {
        scenario_resources_ = std::max(scenario_resources_, operation.resource + 1);
    });
    for (uint32_t index = 0; index < scenario_resources_; ++index)
        add_scenario_resource(index);
}

Frame Lowering::run() && {
    frame.render_passes.emplace_back();
    lower_outside(scenario_.before);
    split_recording();
    const std::vector<std::span<const Operation>> subpasses(scenario_.subpasses.begin(), scenario_.subpasses.end());
    lower_pass(0, subpasses);
    split_recording();
    lower_outside(scenario_.after);
    return std::move(frame);
}

void Lowering::add_scenario_resource(uint32_t index) {
    const Attachment& given = scenario_.attachment(index);
    const ResourceNeeds needs = needs_of(scenario_, index);
    Resource& resource = frame.resources.emplace_back(
        Resource{.name = given.name.empty() ? "resource" + std::to_string(index) : std::string(given.name),
                 .encoding = needs.encoding});
    if (needs.medium == Medium::structure) {
        resource.type = Resource::Type::acceleration_structure;
        resource.checked = false;
    }
    if (needs.aspects == 0)
        return;
    resource.type = Resource::Type::image_view;
    resource.filled = !given.transient && given.memory_of == nowhere;
    resource.checked = !given.transient && !needs.multisampled && !needs.used_as(Use::density_map);
    resource.mip_level = given.mip_level;
    resource.base_layer = given.base_layer;
    resource.aspects = needs.aspects;
    resource.layout = resource.filled ? layout_before(scenario_, index) : resource.layout;
    resource.flags = needs.used_as(Use::density_map) ? VK_IMAGE_VIEW_CREATE_FRAGMENT_DENSITY_MAP_DYNAMIC_BIT_EXT : 0;
    if (given.image_of != nowhere) {
        resource.image = frame.resources.at(given.image_of).image;
        return;
    }
    resource.image = static_cast<uint32_t>(frame.images.size());
    Image image = {.format = needs.format,
                   .samples = needs.multisampled ? scenario_.samples : VK_SAMPLE_COUNT_1_BIT,
                   .usage = given.transient ? VkImageUsageFlags{VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT} : 0,
                   .allocation = resource.image};
    // A device must offer one of two formats with stencil, and a case that names none takes either.
    if (given.format == VK_FORMAT_UNDEFINED && needs.format == VK_FORMAT_D32_SFLOAT_S8_UINT)
        image.fallback_format = VK_FORMAT_D24_UNORM_S8_UINT;
    if (given.memory_of != nowhere) {
        image.allocation = frame.images.at(frame.resources.at(given.memory_of).image).allocation;
        frame.resources[given.memory_of].checked = false;
    }
    frame.images.push_back(image);
}

uint32_t Lowering::add_resource(Resource resource, std::string_view purpose) {
    const std::string name = operation_->type->name + "_" + std::string(purpose);
    resource.name = name;
    for (int number = 2; std::ranges::count(frame.resources, resource.name, &Resource::name) != 0; ++number)
        resource.name = name + std::to_string(number);
    frame.resources.push_back(std::move(resource));
    return static_cast<uint32_t>(frame.resources.size()) - 1;
}

uint32_t Lowering::add_buffer(std::string_view purpose) {
    return add_resource({}, purpose);
}

uint32_t Lowering::add_structure() {
    return add_resource({.type = Resource::Type::acceleration_structure,
                         .encoding = Encoding::byte_count,
                         .filled = false,
                         .checked = false},
                        "structure");
}

uint32_t Lowering::add_image(Image image, VkImageAspectFlags aspects, std::string_view purpose, VkImageLayout layout) {
    image.allocation = static_cast<uint32_t>(frame.images.size());
    frame.images.push_back(image);
    return add_resource({.type = Resource::Type::image_view,
                         .checked = image.samples == VK_SAMPLE_COUNT_1_BIT,
                         .image = image.allocation,
                         .aspects = aspects,
                         .layout = layout},
                        purpose);
}

uint32_t Lowering::add_image_like(uint32_t resource, std::string_view purpose, bool multisampled,
                                  VkImageLayout layout) {
    const Image& model = frame.image_of(resource);
    return add_image({.format = model.format,
                      .fallback_format = model.fallback_format,
                      .samples = multisampled ? scenario_.samples : VK_SAMPLE_COUNT_1_BIT},
                     frame.resources[resource].aspects, purpose, layout);
}

VkImageLayout Lowering::layout_of(uint32_t resource) const {
    return layout_during(scenario_, group_, resource);
}

void Lowering::add(Command::Action action) {
    frame.commands.push_back({.action = std::move(action), .label = operation_->type->name});
}

Draw& Lowering::draw() {
    if (frame.commands.back().as<Draw>() == nullptr || drawn_by_ != operation_) {
        if (!operation_->joined)
            add(Draw{});
        drawn_by_ = operation_;
    }
    return std::get<Draw>(frame.commands.back().action);
}

void Lowering::add_output(uint32_t resource) {
    IndexRange& outputs = draw().outputs;
    const uint32_t index = pass().color(resource);
    if (outputs.count == 0)
        outputs.first = index;
    if (index != outputs.first + outputs.count++)
        throw std::invalid_argument("the colour attachments of one draw must be neighbours in their subpass");
}

void Lowering::split_recording() {
    if (scenario_.recording == Recording::split_buffers)
        frame.commands.push_back({NextCommandBuffer{}});
    else if (scenario_.recording == Recording::split_submissions)
        frame.commands.push_back({NextSubmission{}});
}

void Lowering::lower_outside(std::span<const Operation> operations) {
    group_ = operations;
    while (!operations.empty()) {
        const std::span<const Operation> first = first_draw(operations);
        operations = operations.subspan(first.size());
        if (first[0].type->needs_pass()) {
            frame.render_passes.emplace_back();
            lower_pass(static_cast<uint32_t>(frame.render_passes.size()) - 1, {&first, 1});
        } else {
            lower_operations(first);
        }
    }
}

void Lowering::lower_pass(uint32_t index, std::span<const std::span<const Operation>> subpasses) {
    under_test_ = index == 0;
    open_pass_.emplace(scenario_, frame, scenario_resources_, under_test_);
    const size_t begin = frame.commands.size();
    for (const auto& operations : subpasses) {
        frame.commands.push_back({NextSubpass{}}); // the first is replaced below, once the attachments are known
        group_ = under_test_ ? operations : group_;
        pass().begin_subpass(group_);
        lower_operations(operations);
    }
    frame.commands.push_back({EndRenderPass{}});
    if (under_test_ && scenario_.density_map) {
        const uint32_t map =
            add_image({.format = VK_FORMAT_R8G8_UNORM}, VK_IMAGE_ASPECT_COLOR_BIT, "", VK_IMAGE_LAYOUT_GENERAL);
        frame.resources[map].name = "density_map";
        frame.resources[map].encoding = Encoding::full_density;
        frame.resources[map].checked = false;
        pass().density_map(map);
    }
    auto [built, attachments] = pass().finish();
    frame.render_passes[index] = std::move(built);
    frame.commands[begin] = {BeginRenderPass{.render_pass = index,
                                             .attachments = std::move(attachments),
                                             .imageless = under_test_ && scenario_.imageless,
                                             .secondary = under_test_ && scenario_.recording == Recording::secondary}};
    under_test_ = false;
}

void Lowering::lower_operations(std::span<const Operation> operations) {
    const bool multisampled = is_multisampled(scenario_, operations);
    while (!operations.empty()) {
        const std::span<const Operation> joined = first_draw(operations);
        operations = operations.subspan(joined.size());
        for (const Operation& operation : joined) {
            operation_ = &operation;
            operation.type->lower(*this, operation);
        }
        if (joined[0].type->place == Place::subpass && frame.commands.back().as<Draw>() != nullptr)
            add_result_target(joined, multisampled);
    }
}

// A draw that reads, and has nowhere to put what it finds, gets a colour attachment for that.
void Lowering::add_result_target(std::span<const Operation> joined, bool multisampled) {
    const Targets targets = under_test_ && joined[0].type->is_addressed() ? scenario_.targets : Targets::readers;
    const bool reads = std::ranges::any_of(joined, [](const Operation& one) { return one.type->has_result(); });
    if (draw().outputs.count != 0 || draw().transform_feedback_buffer != nowhere ||
        (!reads && targets == Targets::readers))
        return;
    if (targets == Targets::shared && shared_target_ != nowhere) {
        add_output(shared_target_);
        return;
    }
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const uint32_t result = add_image({}, VK_IMAGE_ASPECT_COLOR_BIT, "result", layout);
    const uint32_t target = multisampled ? add_image_like(result, "samples", true, layout) : result;
    add_output(target);
    if (multisampled)
        pass().resolve(target, result, VK_IMAGE_ASPECT_COLOR_BIT);
    shared_target_ = targets == Targets::shared ? target : shared_target_;
}

Frame lower(const Scenario& scenario) {
    return Lowering(scenario).run();
}

} // namespace vksubpass
