// Follows swapchains. The presentation engine reads an image until an acquire signals, and again once it is presented.
#include "layers/adversary/report.hpp"
#include "layers/adversary/run/replay.hpp"

namespace vksubpass::adversary {
namespace {

VkResult create_swapchain(Adversary& device, VkDevice handle, const VkSwapchainCreateInfoKHR* info, Allocator allocator,
                          VkSwapchainKHR* swapchain) {
    refuse_if(info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
                  info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR,
              Unmodelled::swapchain);
    VkSurfaceCapabilitiesKHR surface;
    check(device.get_surface_capabilities(device.physical, info->surface, &surface));
    refuse_if((surface.supportedUsageFlags & image_copies) != image_copies, Unmodelled::swapchain);
    VkSwapchainCreateInfoKHR copyable = *info;
    copyable.imageUsage |= image_copies;
    check(device.next.vkCreateSwapchainKHR(handle, &copyable, allocator, swapchain));

    uint32_t count = 0;
    check(device.next.vkGetSwapchainImagesKHR(handle, *swapchain, &count, nullptr));
    std::vector<VkImage>& images = device.swapchains[*swapchain];
    images.resize(count);
    check(device.next.vkGetSwapchainImagesKHR(handle, *swapchain, &count, images.data()));
    const VkImageCreateInfo image_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = info->imageFormat,
        .extent = {.width = info->imageExtent.width, .height = info->imageExtent.height, .depth = 1},
        .mipLevels = 1,
        .arrayLayers = info->imageArrayLayers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = copyable.imageUsage};
    for (VkImage image : images)
        add_image(device, image, image_info, true);
    return VK_SUCCESS;
}

void destroy_swapchain(Adversary& device, VkDevice handle, VkSwapchainKHR swapchain, Allocator allocator) {
    run_held(device);
    if (const auto node = device.swapchains.extract(swapchain)) {
        for (VkImage image : node.mapped())
            device.images.erase(image);
    }
    device.next.vkDestroySwapchainKHR(handle, swapchain, allocator);
}

// The read has the host's stage, since no barrier on the queue can wait for it.
Submission release_of(const Image& image, VkSemaphore semaphore) {
    Action read = {.name = "the presentation engine", .once = true};
    for (const Part& part : image.parts(
             {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = VK_REMAINING_ARRAY_LAYERS})) {
        read.uses.push_back({.access = {.resource = part.resource,
                                        .scope = {.stages = stage::host, .accesses = memory::host_read},
                                        .layers = part.layers}});
    }
    Submission release = {.entries = {{.command = std::make_shared<const Command>(std::move(read))}},
                          .is_acquire = true};
    if (semaphore != VK_NULL_HANDLE)
        release.signals = {{.handle = semaphore, .stages = stage::host}};
    return release;
}

// The layer waits for the image at once.
VkResult acquire(Adversary& device, VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout, VkSemaphore semaphore,
                 VkFence fence, uint32_t* index) {
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence own = VK_NULL_HANDLE;
    if (fence == VK_NULL_HANDLE)
        check(device.next.vkCreateFence(handle, &info, nullptr, &own));
    VkFence signalled = fence != VK_NULL_HANDLE ? fence : own;
    VkResult result = device.next.vkAcquireNextImageKHR(handle, swapchain, timeout, VK_NULL_HANDLE, signalled, index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
        const VkResult waited = device.next.vkWaitForFences(handle, 1, &signalled, VK_TRUE, UINT64_MAX);
        result = waited != VK_SUCCESS ? waited : result;
    }
    device.next.vkDestroyFence(handle, own, nullptr);
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR)
        return result;

    const Image& image = *device.images.at(device.swapchains.at(swapchain).at(*index));
    note_complete(device, image.presented_after);
    Submission release = release_of(image, semaphore);
    release.number = ++device.submissions;
    release.fence = fence;
    device.signallers.erase(semaphore);
    device.held.push_back(std::move(release));
    return result;
}

VkResult acquire2(Adversary& device, VkDevice handle, const VkAcquireNextImageInfoKHR* info, uint32_t* index) {
    return acquire(device, handle, info->swapchain, info->timeout, info->semaphore, info->fence, index);
}

VkResult present(Adversary& device, VkQueue queue, const VkPresentInfoKHR* info) {
    if (device.queue == VK_NULL_HANDLE)
        device.queue = queue;
    run_held(device);
    uint64_t waited_for = device.known_complete;
    for (VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
        waited_for = std::max(waited_for, device.signallers[semaphore]);
    for (uint32_t index = 0; index < info->swapchainCount; ++index) {
        Image& image = *device.images.at(device.swapchains.at(info->pSwapchains[index]).at(info->pImageIndices[index]));
        if (image.last_use > waited_for)
            report_early_present(device, image);
        image.presented_after = std::max(waited_for, image.last_use);
        make_presentable(device, image);
    }
    VkPresentInfoKHR at_once = *info;
    at_once.waitSemaphoreCount = 0;
    return device.next.vkQueuePresentKHR(queue, &at_once);
}

} // namespace

Hooks swapchain_hooks() {
    return {GUARDED_HOOK(vkCreateSwapchainKHR, create_swapchain),
            GUARDED_HOOK(vkDestroySwapchainKHR, destroy_swapchain), GUARDED_HOOK(vkAcquireNextImageKHR, acquire),
            GUARDED_HOOK(vkAcquireNextImage2KHR, acquire2), GUARDED_HOOK(vkQueuePresentKHR, present)};
}

} // namespace vksubpass::adversary
