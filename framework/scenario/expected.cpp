#include "scenario/expected.hpp"

#include "base/random.hpp"

namespace vksubpass {
namespace {

using values::cell_value;
using values::Parameters;

// The low bits differ among the writers of a resource and between rounds, and are odd for its first writer.
uint32_t key_for(Round round, uint32_t stream, uint32_t writer_number) {
    const auto bits = static_cast<uint32_t>(Random(round.seed, uint64_t{round.number} << 32 | stream).next());
    return (bits & ~15U) | ((writer_number + 2 * round.number) & 15U);
}

Parameters writing(const Plan& plan, const Store& store, uint32_t key) {
    return {.key = key,
            .encoding = store.encoding,
            .mask = store.format->mask,
            .width = plan.scenario.size.width,
            .height = plan.scenario.size.height,
            .layers = plan.layers};
}

Cells cells_for(const Parameters& parameters, uint32_t count) {
    Cells cells(count);
    for (uint32_t cell = 0; cell < count; ++cell)
        cells[cell] = cell_value(parameters, cell);
    return cells;
}

uint32_t subtract_channels(uint32_t value, uint32_t old) {
    return ((value - old) & 0xffff) | ((value & 0xffff0000) - (old & 0xffff0000));
}

class Simulation {
public:
    Simulation(const Plan& plan, uint32_t index, Round round, Contents& contents)
        : plan_(plan), step_(plan.steps[index]), p_(parameters_of(plan, index, round)),
          data_(contents[step_.operation.resource]),
          witness_(step_.witness == nowhere ? nullptr : &contents[step_.witness]) {}

    void run() {
        const Effect effect = step_.kind().effect;
        if (effect == Effect::write_counter) {
            data_[0] = 4 + 4 * (p_.key & 15);
            draw_vertices(data_[0] / 4);
        } else if (effect == Effect::read_count) {
            draw_vertices(data_[0] / 4);
        } else if (effect == Effect::read_offset) {
            (*witness_)[data_[0] / 4] = cell_value(p_, 0);
        } else if (effect != Effect::none) {
            for (uint32_t views = plan_.views(step_); views != 0; views &= views - 1)
                run_view(std::countr_zero(views));
        }
    }

private:
    void draw_vertices(uint32_t count) {
        for (uint32_t cell = 0; cell < count; ++cell)
            (*witness_)[cell] = cell_value(p_, cell);
    }

    void run_view(uint32_t view) {
        const uint32_t layer = plan_.layer_reached(step_, view);
        const uint32_t cells = plan_.cells_per_layer();
        for (uint32_t y = 0; y < p_.area_height; ++y) {
            const uint32_t row = (p_.area_y + y) * p_.width + p_.area_x;
            const uint32_t mirror = (p_.area_y + p_.area_height - 1 - y) * p_.width + p_.area_x + p_.area_width - 1;
            for (uint32_t x = 0; x < p_.area_width; ++x) {
                const uint32_t own = view * cells + row + x;
                const uint32_t reached = p_.mirrored != 0 ? mirror - x : row + x;
                const std::optional<uint32_t> found = layer == nowhere ? 0 : access(layer * cells, reached, own);
                if (witness_ != nullptr && found)
                    (*witness_)[own] = *found;
            }
        }
    }

    // Gives what goes to the witness, if anything does.
    std::optional<uint32_t> access(uint32_t layer_start, uint32_t within, uint32_t own) {
        const uint32_t cell = layer_start + within;
        uint32_t& stored = data_[cell];
        switch (step_.kind().effect) {
        case Effect::write:
            return ~(stored = cell_value(p_, cell));
        case Effect::fill:
            return stored = cell_value(p_, 0);
        case Effect::combine:
            stored |= cell_value(p_, cell);
            return ~cell_value(p_, cell);
        case Effect::subtract:
            return stored = subtract_channels(cell_value(p_, cell), stored);
        case Effect::read_first:
            return data_[0];
        case Effect::read_arguments:
            return data_[layer_start + last_group(plan_.cells_per_layer(), 4) + 2] + within;
        case Effect::read_predicates:
            return predicated_value(layer_start, own);
        case Effect::read_density:
            return data_[0] == 0xffff ? 0x0101 : 0x0404;
        case Effect::read_distance:
            return static_cast<uint32_t>(std::bit_cast<float>(data_[2]));
        case Effect::test_depth:
            return (cell_value(p_, cell) & 0xfff) <= stored ? std::optional(cell_value(p_, cell)) : std::nullopt;
        case Effect::test_stencil:
            return (stored & 0x80) != 0 ? std::optional(cell_value(p_, cell)) : std::nullopt;
        default:
            return stored;
        }
    }

    [[nodiscard]] std::optional<uint32_t> predicated_value(uint32_t layer_start, uint32_t own) const {
        const uint32_t first = layer_start + last_group(plan_.cells_per_layer(), 16);
        for (uint32_t draw = 16; draw-- > 0;) {
            if (data_[first + draw] != 0)
                return values::pattern(predicated_key(p_.key, draw), own);
        }
        return std::nullopt;
    }

    const Plan& plan_;
    const Step& step_;
    Parameters p_;
    Cells& data_;
    Cells* witness_;
};

} // namespace

Parameters parameters_of(const Plan& plan, uint32_t step_index, Round round) {
    const Step& step = plan.steps[step_index];
    const Kind& kind = step.kind();
    const Store& resource = plan.stores[step.operation.resource];
    const bool writes_witness = step.witness != nowhere && (!kind.writes() || kind.effect == Effect::write_counter);
    Parameters parameters = writing(plan, writes_witness ? plan.stores[step.witness] : resource,
                                    key_for(round, step_index, step.writer_number));
    const VkRect2D area = step.pass != nowhere ? plan.area : VkRect2D{{}, {parameters.width, parameters.height}};
    parameters.area_x = area.offset.x;
    parameters.area_y = area.offset.y;
    parameters.area_width = area.extent.width;
    parameters.area_height = area.extent.height;
    parameters.mirrored = step.operation.mirrored;
    parameters.shift = kind.is_linear() ? 0 : step.operation.shift;
    parameters.read_bits = resource.format->channel_bits;
    parameters.read_mask = ~0U >> (32 - 8 * resource.format->bytes);
    const uint32_t target = plan.color_target(step);
    parameters.write_bits = target == nowhere ? 32 : plan.stores[target].format->channel_bits;
    parameters.depth_bias = kind.effect == Effect::test_depth ? 0.0F : 0.5F;
    return parameters;
}

Contents initial_contents(const Plan& plan, Round round) {
    Contents contents;
    for (const Store& store : plan.stores) {
        // A witness starts unlike anything that its step can write to it.
        const uint32_t writer_number = store.owner == nowhere ? 0 : plan.steps[store.owner].writer_number + 8;
        const Parameters parameters =
            writing(plan, store, key_for(round, ~static_cast<uint32_t>(contents.size()), writer_number));
        // Nothing can be copied into these, so they are cleared or built.
        const bool uniform = store.multisampled || store.medium == Medium::structure;
        contents.push_back(uniform ? Cells(plan.cells(), cell_value(parameters, 0))
                                   : cells_for(parameters, plan.cells()));
    }
    return contents;
}

Cells source_cells(const Plan& plan, uint32_t step, Round round) {
    return cells_for(parameters_of(plan, step, round), plan.cells());
}

void apply_step(const Plan& plan, uint32_t step, Round round, Contents& contents) {
    Simulation(plan, step, round, contents).run();
}

Contents final_contents(const Plan& plan, Round round, Contents contents) {
    for (uint32_t step = 0; step < plan.steps.size(); ++step)
        apply_step(plan, step, round, contents);
    return contents;
}

} // namespace vksubpass
