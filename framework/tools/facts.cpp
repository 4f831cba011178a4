// Prints JSON: what each driver case is about, as "spelling: rp1" and the like, for scripts/choose-quick.
#include "frame/describe.hpp"
#include "judges/scenario_suite.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

int main() { // NOLINT(bugprone-exception-escape): a flawed suite should end it loudly
    nlohmann::json json;
    vksubpass::each_driver_case([&](const std::string& name, const vksubpass::Program& program) {
        for (const auto& [fact, value] : facts_of(program))
            json[name].push_back(fact + ": " + value);
    });
    std::cout << json << '\n';
}
