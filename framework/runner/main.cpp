#include "runner/program.hpp"

int main(int argc, char** argv) {
    return vksubpass::run_program(argc, argv);
}
