#include "frame/oracle.hpp"

#include "base/random.hpp"

namespace vksubpass {
namespace {

using values::cell_value;
using values::Parameters;
using Effect = ShaderAccess::Effect;

// The low bits differ among the writers of a plane and between rounds, and are odd for its first writer.
uint32_t key_for(Round round, uint32_t step, uint32_t tag) {
    const auto bits = static_cast<uint32_t>(Random(round.seed, uint64_t{round.number} << 32 | step).next());
    return (bits & ~15U) | ((tag + 2 * round.number) & 15U);
}

uint32_t subtract_channels(uint32_t value, uint32_t old) {
    return ((value - old) & 0xffff) | ((value & 0xffff0000) - (old & 0xffff0000));
}

bool passes(VkCompareOp comparison, uint32_t incoming, uint32_t stored) {
    const uint32_t outcome = incoming < stored    ? VK_COMPARE_OP_LESS
                             : incoming == stored ? VK_COMPARE_OP_EQUAL
                                                  : VK_COMPARE_OP_GREATER;
    return (comparison & outcome) != 0; // each comparison is the sum of the outcomes that pass it
}

// One step, on the host.
class Simulation {
public:
    Simulation(const Program& program, uint32_t index, Round round, Contents& contents)
        : program_(program), frame_(program.frame()), index_(index), round_(round), step_(program.steps()[index]),
          p_(parameters_of(program, index, round)), contents_(contents) {}

    void operator()(const Upload& /*upload*/) { written() = uploaded_cells(program_, index_, round_); }
    void operator()(const Copy& /*copy*/) { written() = contents_[step_.accesses[0].plane]; }
    void operator()(const Clear& /*clear*/) { std::ranges::fill(written(), uniform_cell(program_, index_, round_)); }
    void operator()(const ClearAttachment& /*clear*/) { clear_area(); }
    void operator()(const ClearOnLoad& /*clear*/) { clear_area(); }

    void operator()(const Resolve& /*resolve*/) {
        const Cells& source = contents_[step_.accesses[0].plane];
        each_cell([&, &target = written()](const Place& place) { target[place.own] = source[place.own]; });
    }

    void operator()(const BuildAccelerationStructure& build) {
        std::ranges::fill(written(), build.vertex_buffer == nowhere
                                         ? uniform_cell(program_, index_, round_)
                                         : static_cast<uint32_t>(std::bit_cast<float>(buffer(build.vertex_buffer)[2])));
    }

    void operator()(const Dispatch& dispatch) {
        each_cell([&](const Place& place) {
            const uint32_t result = shade(dispatch.shader, {}, place);
            if (dispatch.result_buffer != nowhere)
                buffer(dispatch.result_buffer)[place.own] = result;
        });
    }

    void operator()(const Draw& draw) {
        if (draw.transform_feedback_buffer != nowhere) {
            capture(draw);
            return;
        }
        const uint32_t vertices = draw.byte_count_buffer != nowhere ? buffer(draw.byte_count_buffer)[0] / 4 : nowhere;
        if (draw.predicate_buffer != nowhere && !choose_predicated_draw(draw))
            return;
        for (const PlaneAccess& access : std::span(step_.accesses).last(draw.outputs.count))
            outputs_.push_back({&contents_[access.plane], format_of(frame_, access.plane).mask()});
        each_cell([&](const Place& place) {
            if (place.within >= vertices)
                return;
            const uint32_t result = shade(draw.shader, draw, place);
            if (!draw.tests_fragments() || test_fragment(draw, place.own))
                write_outputs(draw, place.own, result);
        });
    }

    template <class Other>
    void operator()(const Other& /*without_effect*/) {}

private:
    struct Place {
        uint32_t view;
        uint32_t within;   // the number of the pixel in its layer
        uint32_t opposite; // that of the pixel across the area
        uint32_t own;      // the number of the cell
    };
    struct Output {
        Cells* cells;
        uint32_t mask;
    };

    Cells& written() { return contents_[step_.accesses.back().plane]; }
    Cells& buffer(uint32_t resource) { return contents_[plane_of(resource, 0)]; }

    template <class Visit>
    void each_cell(Visit visit) const {
        for (uint32_t views = step_.views; views != 0; views &= views - 1) {
            const auto view = static_cast<uint32_t>(std::countr_zero(views));
            for (uint32_t y = 0; y < p_.area_height; ++y) {
                const uint32_t row = (p_.area_y + y) * p_.width + p_.area_x;
                const uint32_t mirror = (p_.area_y + p_.area_height - 1 - y) * p_.width + p_.area_x + p_.area_width - 1;
                for (uint32_t x = 0; x < p_.area_width; ++x)
                    visit(Place{view, row + x, mirror - x, view * frame_.cells_per_layer() + row + x});
            }
        }
    }

    void clear_area() {
        const uint32_t value = uniform_cell(program_, index_, round_);
        each_cell([&, &target = written()](const Place& place) { target[place.own] = value; });
    }

    void capture(const Draw& draw) {
        Cells& target = buffer(draw.transform_feedback_buffer);
        const bool resumes = draw.resume_counter_buffer != nowhere, saves = draw.save_counter_buffer != nowhere;
        const uint32_t first = resumes ? buffer(draw.resume_counter_buffer)[0] / 4 : 0;
        const uint32_t count = resumes ? 1 : saves ? counted_vertices(p_.key) : frame_.cells_per_layer();
        for (uint32_t vertex = 0; vertex < count; ++vertex)
            target[first + vertex] = cell_value(p_, vertex);
        if (saves)
            buffer(draw.save_counter_buffer)[0] = 4 * count;
    }

    // Takes the key of the last draw whose predicate is true, if there is one.
    bool choose_predicated_draw(const Draw& draw) {
        const uint32_t cells = frame_.cells_per_layer();
        const uint32_t* predicates =
            &buffer(draw.predicate_buffer)[draw.buffer_layer * cells + last_group(cells, predicated_draws)];
        for (uint32_t number = predicated_draws; number-- > 0;) {
            if (predicates[number] != 0) {
                p_.key = predicated_key(p_.key, number);
                return true;
            }
        }
        return false;
    }

    // As operate() in shaders/common.glsl.
    uint32_t shade(const Shader& shader, const Draw& draw, const Place& place) {
        const uint32_t layer = place.view + shader.layer_shift;
        if (layer >= frame_.layers)
            return 0;
        const uint32_t cell = layer * frame_.cells_per_layer() + (shader.mirrored ? place.opposite : place.within);
        const uint32_t found = access(shader.access->effect, draw, place, cell);
        return shader.mixes ? values::mixed(p_.key, found) : found;
    }

    uint32_t access(Effect effect, const Draw& draw, const Place& place, uint32_t cell) {
        if (effect == Effect::own_value)
            return cell_value(p_, cell);
        Cells& data = contents_[step_.accesses[0].plane];
        const uint32_t cells = frame_.cells_per_layer();
        switch (effect) {
        case Effect::store:
            return ~(data[cell] = cell_value(p_, cell));
        case Effect::atomic_or:
            data[cell] |= cell_value(p_, cell);
            return ~cell_value(p_, cell);
        case Effect::load_inputs: {
            uint32_t value = data[cell];
            for (uint32_t input = 1; input < draw.inputs.count; ++input)
                value = values::mixed(value, contents_[step_.accesses[input].plane][cell]);
            return value;
        }
        case Effect::vertex_index:
            if (draw.indirect_buffer != nowhere)
                return data[draw.buffer_layer * cells + last_group(cells, 4) + 2] + place.within;
            return data[draw.buffer_layer * cells + place.within];
        case Effect::vertex_attribute:
            return data[draw.buffer_layer * cells + place.within];
        case Effect::shading_rate:
        case Effect::ray_distance:
            return data[0];
        case Effect::fragment_size:
            return data[0] == 0xffff ? 0x0101 : 0x0404;
        default:
            return data[cell];
        }
    }

    // Makes the depth and stencil writes of a fragment that passes. A stored depth is the middle of its step.
    bool test_fragment(const Draw& draw, uint32_t cell) {
        const uint32_t resource = step_.resource_at(step_.description().depth_stencil);
        Cells& depths = contents_[plane_of(resource, VK_IMAGE_ASPECT_DEPTH_BIT)];
        Cells& stencils = contents_[plane_of(resource, VK_IMAGE_ASPECT_STENCIL_BIT)];
        const uint32_t value = cell_value(p_, cell), depth = value & 0xfff;
        if (draw.stencil == Draw::Stencil::test && (stencils[cell] & 0x80) == 0)
            return false;
        if (draw.depth_test && !passes(*draw.depth_test, 2 * depth + (draw.depth_write ? 1 : 0), 2 * depths[cell] + 1))
            return false;
        if (draw.depth_write)
            depths[cell] = depth;
        if (draw.stencil == Draw::Stencil::write)
            stencils[cell] = stencil_value(p_.key, value >> 7 & 1);
        return true;
    }

    void write_outputs(const Draw& draw, uint32_t cell, uint32_t result) {
        for (uint32_t index = 0; index < outputs_.size(); ++index) {
            const uint32_t value = (index == 0 ? result : values::mixed(result, index)) & outputs_[index].mask;
            uint32_t& stored = (*outputs_[index].cells)[cell];
            stored = draw.blend ? subtract_channels(value, stored) : value;
        }
    }

    const Program& program_;
    const Frame& frame_;
    uint32_t index_;
    Round round_;
    const Step& step_;
    Parameters p_;
    Contents& contents_;
    std::vector<Output> outputs_;
};

// The plane whose encoding the step's own values have.
Encoding encoding_of_values(const Frame& frame, const Step& step) {
    const auto* draw = step.as<Draw>();
    const auto written = std::ranges::find_if(step.accesses, [&](const PlaneAccess& access) {
        return access.writes && (draw == nullptr || resource_of(access.plane) != draw->save_counter_buffer);
    });
    return written == step.accesses.end() ? Encoding::plain : frame.resources[resource_of(written->plane)].encoding;
}

} // namespace

Parameters parameters_of(const Program& program, uint32_t index, Round round) {
    const Frame& frame = program.frame();
    const Step& step = program.steps()[index];
    const VkRect2D area =
        step.pass != nullptr ? frame.render_area() : VkRect2D{.extent = {frame.size.width, frame.size.height}};
    Parameters p = {.key = key_for(round, index, step.tag),
                    .encoding = static_cast<uint32_t>(encoding_of_values(frame, step)),
                    .width = frame.size.width,
                    .height = frame.size.height,
                    .layers = frame.layers,
                    .area_x = static_cast<uint32_t>(area.offset.x),
                    .area_y = static_cast<uint32_t>(area.offset.y),
                    .area_width = area.extent.width,
                    .area_height = area.extent.height};
    const Shader* shader = step.shader();
    if (shader == nullptr)
        return p;
    p.mirrored = shader->mirrored;
    p.layer_shift = shader->layer_shift;
    p.mixes = shader->mixes;
    const auto* draw = step.as<Draw>();
    const uint32_t images = shader->access->takes_image() ? 1 : draw != nullptr ? draw->inputs.count : 0;
    for (uint32_t image = 0; image < images; ++image) {
        const uint32_t plane = step.accesses[image].plane;
        p.forms[image] = format_of(frame, plane).input_form(frame.image_of(resource_of(plane)).samples);
    }
    if (draw != nullptr) {
        p.depth_bias = draw->depth_test && !draw->depth_write ? 0.0F : 0.5F;
        for (uint32_t output = 0; const PlaneAccess& access : std::span(step.accesses).last(draw->outputs.count))
            p.forms[output++] |= format_of(frame, access.plane).output_form() << 16;
    }
    return p;
}

Cells uploaded_cells(const Program& program, uint32_t step, Round round) {
    const Parameters parameters = parameters_of(program, step, round);
    const uint32_t mask = format_of(program.frame(), program.steps()[step].accesses.back().plane).mask();
    const bool repeats = parameters.encoding == values::encoding_plain;
    Cells cells(program.frame().cells());
    for (uint32_t cell = 0; cell < cells.size(); ++cell)
        cells[cell] = repeats && cell >= values::pattern_period ? cells[cell - values::pattern_period]
                                                                : cell_value(parameters, cell) & mask;
    return cells;
}

uint32_t uniform_cell(const Program& program, uint32_t step, Round round) {
    return cell_value(parameters_of(program, step, round), 0) &
           format_of(program.frame(), program.steps()[step].accesses.back().plane).mask();
}

Contents blank_contents(const Program& program) {
    Contents contents(program.plane_count());
    for (uint32_t resource = 0; resource < program.frame().resources.size(); ++resource) {
        for (const VkImageAspectFlags aspect : each_aspect(program.frame().resources[resource].aspects))
            contents[plane_of(resource, aspect)].resize(program.frame().cells());
    }
    return contents;
}

void apply_step(const Program& program, uint32_t step, Round round, Contents& contents) {
    if (program.steps()[step].writes())
        std::visit(Simulation(program, step, round, contents), program.steps()[step].command.action);
}

Contents final_contents(const Program& program, Round round) {
    Contents contents = blank_contents(program);
    for (uint32_t step = 0; step < program.steps().size(); ++step)
        apply_step(program, step, round, contents);
    return contents;
}

} // namespace vksubpass
