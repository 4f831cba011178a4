// What the adversary remembers of the application's objects.
#pragma once

#include "layers/adversary/plan/footprint.hpp"
#include "layers/adversary/plan/reflect.hpp"
#include "layers/plumbing/guard.hpp"
#include "spec/timeline.hpp"

#include <bit>

namespace vksubpass::adversary {

using layer::check;
using layer::copy_of;
using layer::count_of;
using layer::data_or_null;
using layer::Refusal;
using layer::refuse_if;
using layer::Unmodelled;
using Allocator = const VkAllocationCallbacks*;
using Bytes = std::vector<uint8_t>;
using Table = VolkDeviceTable;

// Every image stays in this layout between steps, whatever the application says.
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageLayout feedback_loop = VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
// The layer adds this usage to every image, so that it can save and replace the contents.
constexpr VkImageUsageFlags image_copies = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr uint32_t layers_per_resource = 32;

// The one layout that the layer passes on, since no other lets a shader sample an attachment that the pass stores.
inline bool feeds_back(const spec::Reference& use) {
    return use.layout == feedback_loop || use.stencil_layout == feedback_loop;
}

inline uint32_t layer_bits(uint32_t base, uint32_t count) {
    return (count >= layers_per_resource ? ~0U : (1U << count) - 1) << base;
}

// Some layers of one resource.
struct Part {
    uint32_t resource = 0;
    uint32_t layers = spec::all_layers;
};

// Where the application has bound a buffer or an image.
struct MemoryRange {
    VkDeviceMemory memory = VK_NULL_HANDLE;
    Range bytes;
};

struct Image {
    VkImage handle = VK_NULL_HANDLE;
    VkImageCreateInfo info{};                         // as the driver got it, without its pointers
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED; // the real one
    MemoryRange bound;
    VkDeviceMemory own_memory = VK_NULL_HANDLE;
    uint32_t first_resource = 0;
    std::string name;

    // Of a swapchain's image, as numbers of submissions: its last use, and the last that its presentation waited for.
    bool presentable = false;
    uint64_t last_use = 0;
    uint64_t presented_after = 0;

    // The slices of a 3D image count as its layers if a 2D view can show them.
    [[nodiscard]] bool is_sliced() const;
    [[nodiscard]] VkExtent3D extent(uint32_t level) const;
    [[nodiscard]] uint32_t layers(uint32_t level) const;
    // The counts may be larger than what remains.
    [[nodiscard]] std::vector<Part> parts(const VkImageSubresourceRange& range) const;
    // The same for a command's range, which on a sliced image means all slices.
    [[nodiscard]] std::vector<Part> whole_parts(VkImageSubresourceRange range) const;
};

// What a timeline knows by number: a buffer, or up to 32 layers of one aspect of one mip level of an image.
struct Resource {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize size = 0;
    MemoryRange buffer_bound;
    VkDeviceAddress address = 0;
    std::string buffer_name;

    Image* image = nullptr; // which removes its resources when it goes
    VkImageAspectFlags aspect = 0;
    uint32_t level = 0;
    uint32_t first_layer = 0;
    uint32_t layer_count = 0;

    [[nodiscard]] const MemoryRange& bound() const { return image != nullptr ? image->bound : buffer_bound; }
};

struct ImageView {
    std::shared_ptr<const Image> image;
    VkImageSubresourceRange range{};
    VkFormat format = VK_FORMAT_UNDEFINED;
};

struct Memory {
    bool coherent = false;
    uint8_t* mapped = nullptr;
    Range mapped_bytes;
    // With VK_IMAGE_CREATE_ALIAS_BIT, the contents outlive the image.
    std::vector<std::shared_ptr<Image>> aliasable;
};

// One access of a command.
struct Use {
    spec::Access access;
    Footprint footprint;
    bool feedback_layout = false;
};

struct Descriptor {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    std::vector<Use> uses; // without their scopes
};

struct SetLayout {
    struct Binding {
        uint32_t count = 0;
        uint32_t first_dynamic_offset = 0;
    };

    std::map<uint32_t, Binding> bindings;
    uint32_t dynamic_offsets = 0;
};

struct DescriptorSet {
    VkDescriptorPool pool = VK_NULL_HANDLE;
    std::shared_ptr<const SetLayout> layout;
    std::map<uint32_t, std::map<uint32_t, Descriptor>> descriptors; // by binding and element
};

// An acceleration structure, as a range of its buffer.
struct Structure {
    uint32_t resource = 0;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
    bool top_level = false;
};

struct Pass {
    spec::RenderPass info;
    std::string name;
};

struct Framebuffer {
    std::vector<VkImageView> views; // none if it is imageless
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t layers = 0;
};

// Modules and layouts outlive the application's use of them, because pipelines are made and commands run late.
struct Module {
    VkShaderModule handle = VK_NULL_HANDLE;
    Reflection reflection;
};

struct ShaderUse {
    DescriptorUse descriptor;
    spec::Stages stage = 0;
};

// The state that decides what a draw accesses, and that may be dynamic.
struct DrawState {
    bool discards = false;
    VkPipelineDepthStencilStateCreateInfo tests{};
    std::vector<VkRect2D> scissors;
};

struct GraphicsRecipe;

struct Pipeline {
    std::vector<ShaderUse> uses;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkPipeline handle = VK_NULL_HANDLE; // except for graphics

    std::shared_ptr<GraphicsRecipe> recipe;
    DrawState state;
    std::vector<VkDynamicState> dynamic;
    std::vector<uint32_t> vertex_bindings;
    std::vector<spec::Accesses> colors; // for each colour attachment
    bool colors_in_rasterization_order = false;
    spec::Stages test_stages = stage::early_fragment_tests | stage::late_fragment_tests; // it may use either

    [[nodiscard]] bool is_dynamic(VkDynamicState piece) const { return std::ranges::count(dynamic, piece) != 0; }
};

// The adversary keeps the results itself, since it runs the draws of one query in several render passes.
struct QueryPool {
    VkQueryPoolCreateInfo info{};
    std::vector<std::vector<uint64_t>> results; // empty while a query is not available

    [[nodiscard]] size_t values_per_query() const {
        return info.queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS ? std::popcount(info.pipelineStatistics) : 1;
    }
};

} // namespace vksubpass::adversary
