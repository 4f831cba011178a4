// The model against the masks and layouts of the Vulkan Guide's chapter "Synchronization Examples".
#include "order_fixtures.hpp"

namespace vksubpass::spec {
namespace {

TEST(KhronosExamples, AnAttachmentIsReadAsAnInputInTheNextSubpass) {
    for (const VkAttachmentLoadOp load : {VK_ATTACHMENT_LOAD_OP_LOAD, clear, VK_ATTACHMENT_LOAD_OP_DONT_CARE}) {
        for (const VkAttachmentStoreOp store : {VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_STORE_OP_DONT_CARE}) {
            const auto example = [&](VkFormat format, const Subpass& first, Scope write) {
                expect_sharp([&](Timeline& timeline, bool synchronized) {
                    const RenderPass pass = {.attachments = {{.format = format,
                                                              .load_op = load,
                                                              .store_op = store,
                                                              .initial_layout = writable,
                                                              .final_layout = readable}},
                                             .subpasses = {first, {.inputs = {{0, readable}}}},
                                             .dependencies =
                                                 only_if(synchronized, {{0, 1, {write, input_read}, by_region}})};
                    run(timeline, pass, {{on_attachment(write)}, {on_attachment(input_read)}});
                });
            };
            example(VK_FORMAT_R8G8B8A8_UNORM, {.colors = {{0, writable}}}, color_write);
            example(depth_format, {.depth_stencil = {0, writable}}, test_write);
        }
    }
}

TEST(KhronosExamples, AnAttachmentIsSampledAfterABarrier) {
    const auto example = [](VkFormat format, const Subpass& subpass, Scope write, Stages reader) {
        expect_sharp([&](Timeline& timeline, bool synchronized) {
            const RenderPass pass = {.attachments = {{.format = format, .load_op = clear}}, .subpasses = {subpass}};
            run(timeline, pass, {{on_attachment(write)}});
            barrier(timeline, transition(synchronized ? Masks{write, {reader, memory::shader_read}} : Masks{}));
            run(timeline, {.scope = {reader, memory::shader_sampled_read}, .layers = 1});
        });
    };
    example(depth_format, {.depth_stencil = {0}}, test_write, stage::fragment_shader);
    example(VK_FORMAT_R8G8B8A8_UNORM, {.colors = {{0}}}, color_write, stage::fragment_shader);
    example(VK_FORMAT_R8G8B8A8_UNORM, {.colors = {{0}}}, color_write, stage::vertex_shader);
}

TEST(KhronosExamples, ATextureBecomesAColorAttachment) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline, {.scope = sampled});
        barrier(timeline, transition({synchronized ? fragment : vertex, color_write}));
        run(timeline, {.attachments = {{.load_op = clear}}, .subpasses = {{.colors = {{0}}}}},
            {{on_attachment(color_write)}});
    });
}

TEST(KhronosExamples, TwoPassesShareADepthBuffer) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        const Scope early = {stage::early_fragment_tests, test_read.accesses | test_write.accesses};
        const RenderPass pass = {.attachments = {{.format = depth_format,
                                                  .load_op = clear,
                                                  .initial_layout = undefined,
                                                  .final_layout = writable}},
                                 .subpasses = {{.depth_stencil = {0, writable}}},
                                 .dependencies = only_if(synchronized, {{external, 0, {late_write, early}}})};
        for (int frame = 0; frame < 2; ++frame)
            run(timeline, pass, {{on_attachment(test_read), on_attachment(test_write)}});
    });
}

TEST(KhronosExamples, ASemaphoreAloneOrdersABuffer) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline, on_buffer(copy_write));
        timeline.wait_semaphore(timeline.signal_semaphore(stage::all_commands),
                                synchronized ? stage::draw_indirect : stage::fragment_shader);
        run(timeline, on_buffer(vs_read));
    });
}

TEST(KhronosExamples, ATransitionComesBeforeOrAfterASemaphore) {
    for (const bool before : {true, false}) {
        expect_sharp([&](Timeline& timeline, bool synchronized) {
            run(timeline, {.scope = copy_write});
            if (before)
                barrier(timeline, transition({.src = copy_write}));
            if (synchronized)
                timeline.wait_semaphore(timeline.signal_semaphore(stage::all_commands), stage::top_of_pipe);
            if (!before)
                barrier(timeline, transition({.dst = sampled}));
            run(timeline, {.scope = sampled});
        });
    }
}

// A copy stands for the presentation engine, which reads the image before the acquire and after the present.
void swapchain_frame(Timeline& timeline, std::vector<Dependency> dependencies, Stages signal) {
    const RenderPass pass = {.attachments = {{.load_op = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                              .initial_layout = undefined,
                                              .final_layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR}},
                             .subpasses = {{.colors = {{0, writable}}}},
                             .dependencies = std::move(dependencies)};
    run(timeline, {.scope = copy_read});
    timeline.wait_semaphore(timeline.signal_semaphore(stage::all_commands), stage::color_attachment_output);
    run(timeline, pass, {{on_attachment(color_write)}});
    timeline.wait_semaphore(timeline.signal_semaphore(signal), stage::all_commands);
    run(timeline, {.scope = copy_read});
}

TEST(KhronosExamples, ASwapchainImageIsAcquiredAndPresented) {
    const Dependency in = {external, 0, {color_output, color_write}}, out = {0, external, {color_write, color_output}};
    expect_sharp([&](Timeline& timeline, bool synchronized) {
        swapchain_frame(timeline, synchronized ? std::vector{in, out} : std::vector{out}, color_output.stages);
    });
    expect_sharp([&](Timeline& timeline, bool synchronized) {
        swapchain_frame(timeline, synchronized ? std::vector{in, out} : std::vector{in}, color_output.stages);
    });
    // The second dependency may be left out where the signal is at ALL_COMMANDS.
    expect_sharp([&](Timeline& timeline, bool synchronized) {
        swapchain_frame(timeline, only_if(synchronized, {in}), stage::all_commands);
    });
}

TEST(KhronosExamples, ASwapchainImageIsTransitionedByBarriers) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline, {.scope = copy_read});
        timeline.wait_semaphore(timeline.signal_semaphore(stage::all_commands), stage::color_attachment_output);
        barrier(timeline, transition({synchronized ? color_output : Scope{}, color_write}));
        run(timeline, {.attachments = {{.load_op = VK_ATTACHMENT_LOAD_OP_DONT_CARE}}, .subpasses = {{.colors = {{0}}}}},
            {{on_attachment(color_write)}});
    });
}

} // namespace
} // namespace vksubpass::spec
