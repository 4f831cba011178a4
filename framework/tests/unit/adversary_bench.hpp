// A device over the adversary, for tests that call Vulkan as another program would. The objects last with the device.
#pragma once

#include "gpu/layer_chain.hpp"
#include "layers/interface.hpp"

#include <fstream>
#include <functional>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <random>
#include <span>

namespace vksubpass::adversary {

class Bench {
public:
    struct Buffer {
        VkBuffer handle = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        uint32_t* words = nullptr;
    };
    struct Compute {
        VkPipeline pipeline = VK_NULL_HANDLE;
        VkPipelineLayout layout = VK_NULL_HANDLE;
        VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
        VkDescriptorSet set = VK_NULL_HANDLE;
    };
    static constexpr VkDeviceSize buffer_size = 256;

    explicit Bench(const std::string& schedule = layer::reverse_schedule) {
        const std::vector<const char*> layers =
            gpu::prepare_own_layers({.adversary = true, .schedule = schedule}, environment_);
        environment_.set(layer::report_variable, report_.string());
        make_device(layers);
        const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        pool_ = make(vk.vkCreateCommandPool, vk.vkDestroyCommandPool, pool);
        next_buffer();
    }
    ~Bench() {
        vk.vkDeviceWaitIdle(device);
        for (; !destroyers_.empty(); destroyers_.pop_back())
            destroyers_.back()();
        vk.vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance_, nullptr);
        std::filesystem::remove(report_);
    }
    Bench(const Bench&) = delete;
    Bench& operator=(const Bench&) = delete;

    // Null if the call fails.
    template <typename Info, typename Handle, typename Destroy>
    Handle make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy destroy, const Info& info) {
        Handle handle = VK_NULL_HANDLE;
        if (create(device, &info, nullptr, &handle) == VK_SUCCESS)
            destroyers_.emplace_back([=, this] { destroy(device, handle, nullptr); });
        return handle;
    }

    // Every memory type of lavapipe's will do for everything.
    VkDeviceMemory memory() {
        return make(vk.vkAllocateMemory, vk.vkFreeMemory,
                    VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = 1 << 20});
    }

    // Filled with zeros, unless it shares the memory of another.
    Buffer buffer(const Buffer* shared = nullptr) {
        Buffer made = shared != nullptr ? *shared : Buffer{.memory = memory()};
        made.handle = make(vk.vkCreateBuffer, vk.vkDestroyBuffer,
                           VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                              .size = buffer_size,
                                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | transfers});
        vk.vkBindBufferMemory(device, made.handle, made.memory, 0);
        if (shared == nullptr) {
            vk.vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&made.words));
            std::fill_n(made.words, buffer_size / 4, 0);
        }
        return made;
    }

    static VkImageCreateInfo image_info() {
        return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                .imageType = VK_IMAGE_TYPE_2D,
                .format = VK_FORMAT_R32_UINT,
                .extent = {.width = 4, .height = 4, .depth = 1},
                .mipLevels = 1,
                .arrayLayers = 1,
                .samples = VK_SAMPLE_COUNT_1_BIT,
                .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | transfers};
    }

    VkImage image(const VkImageCreateInfo& info, VkDeviceMemory shared = VK_NULL_HANDLE) {
        VkDeviceMemory bound = shared != VK_NULL_HANDLE ? shared : memory();
        VkImage made = make(vk.vkCreateImage, vk.vkDestroyImage, info);
        if (made != VK_NULL_HANDLE)
            vk.vkBindImageMemory(device, made, bound, 0);
        return made;
    }

    VkImageView view(VkImage image, uint32_t base_layer = 0, uint32_t layers = 1) {
        return make(vk.vkCreateImageView, vk.vkDestroyImageView,
                    VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                          .image = image,
                                          .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                          .format = VK_FORMAT_R32_UINT,
                                          .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                                                               .levelCount = 1,
                                                               .baseArrayLayer = base_layer,
                                                               .layerCount = layers}});
    }

    VkShaderModule module(std::span<const uint32_t> code) {
        return make(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                    VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = code.size_bytes(),
                                             .pCode = code.data()});
    }

    // With one binding. The pipeline and its set are bound.
    Compute compute(std::span<const uint32_t> code, VkDescriptorType type, uint32_t count) {
        const VkDescriptorSetLayoutBinding binding = {
            .descriptorType = type, .descriptorCount = count, .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
        Compute made;
        made.set_layout =
            make(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                 VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = 1,
                                                 .pBindings = &binding});
        made.layout = make(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                           VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                      .setLayoutCount = 1,
                                                      .pSetLayouts = &made.set_layout});
        const VkDescriptorPoolSize size = {.type = type, .descriptorCount = count};
        const VkDescriptorSetAllocateInfo set = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
            .descriptorPool = make(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                                   VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                              .maxSets = 1,
                                                              .poolSizeCount = 1,
                                                              .pPoolSizes = &size}),
            .descriptorSetCount = 1,
            .pSetLayouts = &made.set_layout};
        vk.vkAllocateDescriptorSets(device, &set, &made.set);
        const VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                      .module = module(code),
                      .pName = "main"},
            .layout = made.layout};
        vk.vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made.pipeline);
        destroyers_.emplace_back([=, this] { vk.vkDestroyPipeline(device, made.pipeline, nullptr); });
        vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made.pipeline);
        vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, made.layout, 0, 1, &made.set, 0, nullptr);
        return made;
    }

    // From all earlier writes to all that the stages do later.
    void barrier(VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) {
        const VkMemoryBarrier all = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &all, 0, nullptr, 0,
                                nullptr);
    }

    // Submits what is recorded, and begins another command buffer.
    VkResult submit(VkSubmitInfo2 info = {}, VkFence fence = VK_NULL_HANDLE) {
        const VkCommandBufferSubmitInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                  .commandBuffer = commands};
        info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2;
        info.commandBufferInfoCount = 1;
        info.pCommandBufferInfos = &buffer;
        const VkResult ended = vk.vkEndCommandBuffer(commands);
        next_buffer();
        return ended != VK_SUCCESS ? ended : vk.vkQueueSubmit2(queue, 1, &info, fence);
    }

    // Runs what is recorded, and makes it visible to the host.
    VkResult run(const VkSubmitInfo2& info = {}) {
        barrier(VK_PIPELINE_STAGE_HOST_BIT);
        const VkResult submitted = submit(info);
        return submitted != VK_SUCCESS ? submitted : vk.vkQueueWaitIdle(queue);
    }

    // The text of each so far.
    [[nodiscard]] std::vector<std::string> findings(const char* kind) const {
        std::vector<std::string> texts;
        std::ifstream file(report_);
        for (std::string line; std::getline(file, line);) {
            if (const auto finding = nlohmann::json::parse(line); finding["kind"] == kind)
                texts.push_back(finding["text"]);
        }
        return texts;
    }
    [[nodiscard]] size_t races() const {
        return findings(layer::finding::certain_race).size() + findings(layer::finding::possible_race).size();
    }

    VkDevice device = VK_NULL_HANDLE;
    VolkDeviceTable vk{};
    VkQueue queue = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;

private:
    static constexpr VkFlags transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

    void make_device(std::span<const char* const> layers) {
        const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                               .apiVersion = VK_API_VERSION_1_3};
        const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME};
        const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                               .pApplicationInfo = &application,
                                               .enabledLayerCount = 1,
                                               .ppEnabledLayerNames = layers.data(),
                                               .enabledExtensionCount = extensions.size(),
                                               .ppEnabledExtensionNames = extensions.data()};
        if (volkInitialize() != VK_SUCCESS || vkCreateInstance(&instance, nullptr, &instance_) != VK_SUCCESS)
            throw std::runtime_error("cannot make an instance over the adversary");
        volkLoadInstanceOnly(instance_);
        uint32_t count = 1;
        VkPhysicalDevice physical = VK_NULL_HANDLE;
        vkEnumeratePhysicalDevices(instance_, &count, &physical);
        VkPhysicalDeviceVulkan13Features features13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
        VkPhysicalDeviceVulkan12Features features12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                       .pNext = &features13};
        VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                              .pNext = &features12};
        vkGetPhysicalDeviceFeatures2(physical, &features);
        const float priority = 1;
        const VkDeviceQueueCreateInfo queues = {
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        const std::array wanted = {VK_KHR_SWAPCHAIN_EXTENSION_NAME,
                                   VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
                                   VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
                                   VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
                                   VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                   VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME};
        const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                         .pNext = &features,
                                         .queueCreateInfoCount = 1,
                                         .pQueueCreateInfos = &queues,
                                         .enabledExtensionCount = wanted.size(),
                                         .ppEnabledExtensionNames = wanted.data()};
        if (vkCreateDevice(physical, &info, nullptr, &device) != VK_SUCCESS)
            throw std::runtime_error("these tests need lavapipe 24.1 or later");
        volkLoadDeviceTable(&vk, device);
        vk.vkGetDeviceQueue(device, 0, 0, &queue);
    }

    void next_buffer() {
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
        vk.vkAllocateCommandBuffers(device, &info, &commands);
        const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        vk.vkBeginCommandBuffer(commands, &begin);
    }

    ScopedEnvironment environment_;
    std::filesystem::path report_ =
        std::filesystem::temp_directory_path() / ("vksubpass-report-" + std::to_string(std::random_device()()));
    VkInstance instance_ = VK_NULL_HANDLE;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    std::vector<std::function<void()>> destroyers_;
};

} // namespace vksubpass::adversary
