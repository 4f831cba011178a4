// Prints the table of unclear points in docs/model.md.
#include "spec/ambiguity.hpp"

#include <iostream>

int main() {
    std::cout << "| Point | Question | Passage |\n|---|---|---|\n";
    for (const vksubpass::spec::AmbiguityInfo& row : vksubpass::spec::ambiguity_table())
        std::cout << "| `" << row.name << "` | " << row.question << " | [" << row.anchor
                  << "](https://registry.khronos.org/vulkan/specs/latest/html/vkspec.html#" << row.anchor << ") |\n";
}
