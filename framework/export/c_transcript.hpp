// Writes down in C all that is done to a device while it lives.
#pragma once

#include "export/call_printer.hpp"
#include "frame/oracle.hpp"
#include "frame/shader_modules.hpp"
#include "frame/soundness.hpp"
#include "gpu/device.hpp"
#include "gpu/transcript.hpp"

namespace vksubpass::exporter {

class CTranscript : public gpu::Transcript {
public:
    explicit CTranscript(gpu::Device& device);
    ~CTranscript() override;

    void name_next(std::string_view name) override { printer_.next_name = name; }
    void shader_next(const ShaderModule& module) override { next_shader_ = module; }
    void comment(std::string_view text) override;
    void bound(std::span<const VkImage> images, bool lazily_allocated) override;
    void bound(VkBuffer buffer, gpu::Mapping mapping, std::span<const std::byte> mapped) override;
    void wrote(std::span<const std::byte> mapped, uint32_t texel_size) override;
    void reads(const std::byte* mapped, uint32_t step) override {
        readings_.push_back({.place = printer_.place_in_memory(mapped), .step = step});
    }

    void line(std::string_view text);
    void open_block(std::string_view head);
    void close_block();
    // A check of each plane that the host has read, in the cells that are certain.
    void add_checks(const Program& program, const Soundness& known, const Contents& expected);
    // The last call becomes the one whose messages are judged, and may fail.
    void judge_last_call();

    [[nodiscard]] const std::string& body() const { return body_; }
    // The arrays are declared before the body, and defined after it.
    [[nodiscard]] const std::string& declarations() const { return declarations_; }
    [[nodiscard]] std::string definitions() const;

private:
    struct Reading {
        std::string place;
        uint32_t step;
    };

    void take_call(const Call& call);
    void statement(const Expression& expression);
    std::string add_array(std::string_view name, std::string_view suffix, std::span<const uint32_t> words,
                          const std::string& comment = "");
    void add_shader(const VkShaderModuleCreateInfo& info);

    gpu::Device& device_;
    CallPrinter printer_;
    Listening listening_;
    size_t indent_ = 4;
    std::string body_, declarations_, arrays_;
    std::set<std::string> included_; // files of shaders/
    std::optional<ShaderModule> next_shader_;
    std::vector<Reading> readings_;
    size_t last_call_at_ = 0;
    Expression last_call_;
};

} // namespace vksubpass::exporter
