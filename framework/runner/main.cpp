#include "runner/program.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only copying the arguments can throw
int main(int argc, char** argv) {
    return vksubpass::run_program({argv + 1, argv + argc});
}
