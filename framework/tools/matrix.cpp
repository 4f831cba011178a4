// Prints docs/matrix.md, the driver suites; or suites/render/matrix.txt, every operation against every other.
#include "judges/scenario_suite.hpp"

#include <fmt/format.h>
#include <set>

namespace vksubpass {
namespace {

void print_suites() {
    fmt::print(R"(# The driver suites

`build/bin/vksubpass_matrix` prints this page. [matrix.txt](../suites/render/matrix.txt) names every operation, and says
which pairs of them have cases and why the others have none.

| Suite | Cases | Purpose |
|---|--:|---|
)");
    size_t total = 0;
    for (const Suite& suite : suites()) {
        if (suite.target != Target::driver)
            continue;
        const size_t count = suite.cases().size();
        total += count;
        fmt::print("| `{}` | {} | {} |\n", suite.name, count, suite.purpose);
    }
    std::set<std::tuple<uint64_t, uint64_t, uint64_t, uint64_t, uint32_t>> combinations;
    each_driver_case([&](const std::string& /*name*/, const Program& program) {
        for (const spec::Dependency& dependency : program.frame().render_passes.front().dependencies) {
            const auto [src, dst] = dependency.effective();
            combinations.emplace(src.stages, src.accesses, dst.stages, dst.accesses, dependency.flags);
        }
    });
    fmt::print("\nThat is {} cases, with {} distinct combinations of the four masks and the flags.\n", total,
               combinations.size());
}

class Matrix {
public:
    Matrix() {
        for (const auto& [boundary, mark, otherwise] : places) {
            for (const Hazard& pair : boundary == Boundary::barrier ? each_operation(boundary) : hazards(boundary))
                covered_.emplace(pair.first.type, pair.second.type, boundary);
        }
    }

    void print(Medium medium, std::string_view title) {
        std::vector<const OperationType*> operations;
        for (const OperationType& type : operation_types()) {
            if (type.medium == medium)
                operations.push_back(&type);
        }
        fmt::print("\n{}\n\n{:27}", title, "");
        for (size_t column = 1; column <= operations.size(); ++column)
            fmt::print("{:5}", column);
        for (size_t row = 0; const OperationType* first : operations) {
            fmt::print("\n{:2} {:24}", ++row, first->name);
            for (const OperationType* second : operations)
                fmt::print(" {}", cell(first, second));
        }
        fmt::print("\n");
    }

    void print_reasons() const {
        fmt::print("\nThere is no case, because\n\n");
        for (char letter = 'a'; const std::string_view reason : reasons_)
            fmt::print(" {}  {}\n", letter++, reason);
    }

private:
    struct Place {
        Boundary boundary;
        char mark;
        std::string_view otherwise; // why a possible pair is left out
    };
    static constexpr std::string_view elsewhere = "the draw is covered in a subpass, and adds nothing in another pass";
    static constexpr Place places[] = {
        {Boundary::subpasses, 'S'},
        {Boundary::incoming, 'I', elsewhere},
        {Boundary::outgoing, 'O', elsewhere},
        {Boundary::barrier, 'B', "across a barrier each operation meets a few plain partners only"}};

    std::string cell(const OperationType* first, const OperationType* second) {
        std::string text;
        for (const auto& [boundary, mark, otherwise] : places) {
            const std::string_view reason = obstacle({{first}, {second}, boundary});
            text +=
                covered_.contains({first, second, boundary}) ? mark : letter_for(reason.empty() ? otherwise : reason);
        }
        return text;
    }

    char letter_for(std::string_view reason) {
        const auto index = std::ranges::find(reasons_, reason) - reasons_.begin();
        if (index == std::ssize(reasons_))
            reasons_.push_back(reason);
        return static_cast<char>('a' + index);
    }

    std::set<std::tuple<const OperationType*, const OperationType*, Boundary>> covered_;
    std::vector<std::string_view> reasons_;
};

void print_pairs() {
    fmt::print(R"(Every operation against every other. `build/bin/vksubpass_matrix pairs` prints this file.

A row is the first operation, and a column the second, by its row's number. A cell has four places: between Subpasses,
Into the pass, Out of it, and across a Barrier in a subpass. A capital stands for cases in each spelling, and a small
letter for a reason, listed at the end, why there are none. Operations in different tables use different kinds of
resource, and never meet.
)");
    Matrix matrix;
    matrix.print(Medium::buffer, "Buffers");
    matrix.print(Medium::color, "Colour images");
    matrix.print(Medium::depth, "Depth");
    matrix.print(Medium::stencil, "Stencil");
    matrix.print(Medium::structure, "Acceleration structures");
    matrix.print_reasons();
}

} // namespace
} // namespace vksubpass

int main(int count, char** arguments) { // NOLINT(bugprone-exception-escape): a flawed suite should end it loudly
    if (count == 1) {
        vksubpass::print_suites();
    } else if (count == 2 && std::string_view(arguments[1]) == "pairs") {
        vksubpass::print_pairs();
    } else {
        fmt::print(stderr, "usage: vksubpass_matrix [pairs]\n");
        return 2;
    }
}
