#include "base/errors.hpp"
#include "base/text.hpp"
#include "runner/case_run.hpp"
#include "runner/commands.hpp"
#include "runner/protocols/protocols.hpp"
#include "runner/workers/stop.hpp"

#include <algorithm>
#include <gtest/gtest.h>
#include <iostream>

namespace vksubpass {
namespace {

// gtest-runner takes any "[word] " for a status, and messages are full of "pDependencies[0] ".
std::string without_brackets(std::string text) {
    std::ranges::replace(text, '[', '(');
    std::ranges::replace(text, ']', ')');
    return text;
}

void initialise(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "vksubpass");
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments)
        pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    int count = static_cast<int>(arguments.size());
    testing::InitGoogleTest(&count, pointers.data());
    if (count > 1)
        throw SetupError(std::string("unknown option ") + pointers[1]);
    // An interrupt or an unusable device ends the run, and not just the test.
    GTEST_FLAG_SET(catch_exceptions, false);
}

// GoogleTest applies its filter again; this spares listing and registering the rest.
void narrow_to_filter(Options& options) {
    const std::string filter = GTEST_FLAG_GET(filter);
    const auto is_filter = [](const std::string& argument) { return argument.starts_with("--gtest_filter"); };
    if (filter == "*" && !GTEST_FLAG_GET(list_tests) && std::ranges::none_of(options.gtest.arguments, is_filter))
        return;
    const size_t dash = std::min(filter.find('-'), filter.size());
    options.criteria.included = split(dash == 0 ? "*" : filter.substr(0, dash), ':');
    options.criteria.excluded = split(filter.substr(std::min(dash + 1, filter.size())), ':');
    // To GoogleTest a bare suite name matches nothing.
    std::erase_if(options.criteria.excluded,
                  [](const std::string& word) { return word.find_first_of(".*?") == std::string::npos; });
    options.chosen_outside = true;
}

// gtest-runner calls a test that starts and has no status a crash, so a run must stop before the next is announced.
void stop_between_tests() {
    struct Listener : testing::EmptyTestEventListener {
        void OnTestStart(const testing::TestInfo&) override { throw_if_stopped(); }
    };
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    testing::TestEventListener* printer = listeners.Release(listeners.default_result_printer());
    listeners.Append(new Listener);
    listeners.Append(printer);
}

// The registered cases, of which GoogleTest's filter and shard variables choose those that run.
class Registry {
public:
    Registry(const Options& options, OutputFolder* output, Selection selection)
        : options_(options), output_(output), cases_(std::move(selection.cases)), part_(std::move(selection.part)) {
        for (size_t index = 0; index < cases_.size(); ++index) {
            const std::string& name = cases_[index].item->name;
            tests_.push_back(testing::RegisterTest(std::string(suite_of(name)).c_str(),
                                                   name.c_str() + name.find('.') + 1, nullptr, nullptr, __FILE__,
                                                   __LINE__, [this, index] { return new Test(*this, index); }));
        }
        testing::AddGlobalTestEnvironment(new Environment(*this));
    }

    int run(bool may_be_empty) {
        int status = 0;
        std::exception_ptr problem;
        try {
            status = RUN_ALL_TESTS();
        } catch (...) {
            if (!run_)
                throw;
            problem = std::current_exception();
        }
        if (!run_ && !GTEST_FLAG_GET(list_tests) && !may_be_empty)
            throw SetupError("--gtest_filter or --gtest_repeat leaves no case to run; to GoogleTest a whole suite is "
                             "'suite.*', and [...] is no glob");
        if (!run_)
            return status;
        if (problem)
            run_->guard([&] { std::rethrow_exception(problem); });
        status = std::max(status, run_->conclude());
        for (const std::string& note : run_->report.notes)
            complain(note);
        return status;
    }

private:
    struct Test : testing::Test {
        Test(Registry& owner, size_t which) : registry(owner), index(which) {}
        void TestBody() override { registry.run_case(index); }

        Registry& registry;
        size_t index;
    };

    struct Environment : testing::Environment {
        explicit Environment(Registry& owner) : registry(owner) {}
        void SetUp() override { registry.start(); }
        void TearDown() override { registry.end(); }

        Registry& registry;
    };

    void start() {
        if (run_)
            return;
        std::vector<PlannedCase> chosen;
        for (size_t index = 0; index < cases_.size(); ++index) {
            positions_.push_back(chosen.size());
            if (tests_[index]->should_run())
                chosen.push_back(std::move(cases_[index]));
        }
        run_.emplace(options_, output_, Selection{.cases = std::move(chosen), .part = part_});
        std::cout << without_brackets(describe(run_->report)) << std::flush;
    }

    void end() {
        for (const Result& teardown : run_ ? run_->end_work() : std::vector<Result>()) {
            if (!fails_run(teardown.status))
                continue;
            // gtest-runner heeds neither exit status 1 nor a failure outside a test, so this is made to look like one.
            std::cout << "[ RUN      ] " << teardown.name << "\n" << std::flush;
            ADD_FAILURE_AT(nullptr, -1) << without_brackets(in_full(teardown));
            std::cout << "[  FAILED  ] " << teardown.name << "\n" << std::flush;
        }
    }

    void run_case(size_t index) {
        const Result result = run_->run_one(positions_[index]);
        if (options_.settings.record_only)
            testing::Test::RecordProperty("mode", std::string(record_only_notice));
        const std::string text = without_brackets(std::string(name_of(result.status)) + ": " + one_line(result.reason) +
                                                  "\n" + indented(details(result), "  "));
        if (fails_run(result.status))
            ADD_FAILURE_AT(nullptr, -1) << text;
        else if (result.status != Status::pass) // GoogleTest has no other word for a case that did not pass
            GTEST_SKIP() << text;
    }

    const Options& options_;
    OutputFolder* output_;
    std::vector<PlannedCase> cases_;
    Part part_;
    std::vector<const testing::TestInfo*> tests_;
    std::vector<size_t> positions_; // of each registered case in the run
    std::optional<CaseRun> run_;
};

} // namespace

int run_as_gtest(Options options) {
    const bool lists = std::ranges::count(options.gtest.arguments, "--gtest_list_tests") != 0;
    const std::unique_ptr<OutputFolder> output = lists ? nullptr : claim_output(options);
    initialise(options.gtest.arguments);
    stop_between_tests();
    // GoogleTest itself obeys its shard variables, which is all that can have made an outside choice so far.
    const Shard shard = options.chosen_outside ? Shard() : options.shard;
    narrow_to_filter(options);
    std::vector<PlannedCase> cases = select_cases(options.criteria);
    const bool is_spare_shard = cases.size() < options.shard.index;
    Selection selection = take_shard(std::move(cases), options.criteria, shard);
    selection.part.shard = options.shard;
    return Registry(options, output.get(), std::move(selection)).run(is_spare_shard);
}

} // namespace vksubpass
