// Runs the selected cases in this process.
#include "gpu/session.hpp"
#include "runner/catalog.hpp"

#include <algorithm>
#include <fnmatch.h>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

using namespace vksubpass;

int main(int argc, char** argv) try {
    Settings settings;
    std::vector<std::string> patterns;
    std::string target, output;
    bool list = false, explain = false;
    for (int i = 1; i < argc; ++i) {
        const std::string word = argv[i];
        const auto value = [&] {
            return std::string(i + 1 < argc ? argv[++i] : throw SetupError(word + " needs a value"));
        };
        if (word == "--list")
            list = true;
        else if (word == "--explain")
            explain = true;
        else if (word == "--target")
            target = value();
        else if (word == "--output")
            output = value();
        else if (word == "--device")
            settings.device = value();
        else if (word == "--validation")
            settings.validation = value() == "on" ? Validation::on : Validation::off;
        else if (word == "--repeat")
            settings.repeat = std::stoul(value());
        else if (word == "--seed")
            settings.seed = std::stoull(value());
        else if (word == "--api-version")
            settings.api_version = VK_MAKE_API_VERSION(0, 1, value().back() - '0', 0);
        else if (word == "--control")
            settings.control = true;
        else if (word == "--adversary")
            settings.adversary = true;
        else if (word == "--fault")
            settings.fault = value();
        else if (word.starts_with("-"))
            throw SetupError("unknown option " + word);
        else
            patterns.push_back(word);
    }
    if (target.empty())
        target = patterns.empty() ? "driver" : "all";
    gpu::Session session(settings);
    const char* statuses[] = {"Pass", "Fail", "Skip", "Warn", "Crash"};
    const char* kinds[] = {"wrong_data", "missed", "false_positive", "wrong_id", "error"};
    std::map<std::string, std::map<std::string, int>> totals;
    nlohmann::json cases;
    bool failed = false;
    for (const Suite& suite : suites()) {
        const std::string subject = suite.target == Target::driver ? "driver" : "layer";
        if (target != "all" && target != subject)
            continue;
        for (const Case& item : suite.cases()) {
            if (!patterns.empty() &&
                std::ranges::none_of(patterns, [&](auto& p) { return !fnmatch(p.c_str(), item.name.c_str(), 0); }))
                continue;
            if (list || explain) {
                std::cout << item.name << '\n' << (explain ? item.build()->explain() + "\n" : "");
                continue;
            }
            Result result;
            try {
                result = item.build()->run(session);
            } catch (const Unsupported& lack) {
                result = {.status = Status::skip, .reason = lack.what()};
            } catch (const VulkanError& error) {
                result = {.status = Status::crash, .reason = error.what()};
            }
            const std::string status = statuses[static_cast<int>(result.status)];
            auto& total = totals[std::string(suite.name)];
            ++total[result.status == Status::skip ? "Skip (" + result.reason + ")" : status];
            nlohmann::json control, findings = nlohmann::json::array();
            if (result.control != Control::none) {
                control = result.control == Control::shown ? "shown" : "hidden";
                ++total[control];
            }
            failed |= result.status == Status::fail || result.status == Status::crash;
            if (result.status != Status::pass && result.status != Status::skip)
                std::cout << status << ' ' << item.name << "  " << result.reason << std::endl;
            for (const Finding& finding : result.findings) {
                std::cout << finding.message << std::endl;
                findings.push_back({{"kind", kinds[static_cast<int>(finding.kind)]},
                                    {"id", finding.id},
                                    {"message", finding.message}});
            }
            if (!output.empty())
                cases.push_back({{"name", item.name},
                                 {"target", subject},
                                 {"status", status},
                                 {"reason", result.reason},
                                 {"control", control},
                                 {"findings", findings}});
        }
    }
    for (const auto& [suite, total] : totals)
        for (const auto& [status, count] : total)
            std::cout << suite << ": " << count << ' ' << status << '\n';
    if (!output.empty()) {
        std::filesystem::create_directories(output);
        std::ofstream(output + "/results.json") << nlohmann::json{{"format", 1}, {"cases", cases}};
    }
    return failed;
} catch (const std::exception& error) {
    std::cerr << "vksubpass: " << error.what() << '\n';
    return 2;
}
