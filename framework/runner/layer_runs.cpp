#include "runner/layer_runs.hpp"

#include "base/environment.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/saved_case.hpp"
#include "report/defects.hpp"
#include "runner/expectations.hpp"
#include "spec/releases.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass {
namespace {

bool is_failing_layer_case(const Result& result) {
    return result.target == Target::layer && is_defect(result.status);
}

// Whether the file excuses every layer case that failed.
bool covers(const std::filesystem::path& baseline, const Report& report) {
    Expectations expectations({.baselines = {baseline.string()}});
    return std::ranges::all_of(report.cases, [&](const Result& result) {
        if (!is_failing_layer_case(result))
            return true;
        Result excused = result;
        expectations.apply(excused);
        return !fails_run(excused.status);
    });
}

} // namespace

std::vector<std::string> notes_on_layer(const Report& report) {
    if (!report.subjects.layer ||
        (report.generated.empty() && std::ranges::count(report.cases, Target::layer, &Result::target) == 0))
        return {};
    const std::string& version = report.subjects.layer->version;
    std::vector<std::string> notes = notes_on_defects(report);
    if (std::stoul(version.substr(version.rfind('.') + 1)) > spec::modelled_release)
        notes.push_back(fmt::format("the layer is newer than the model, which follows release {} of the specification; "
                                    "scripts/layer-rules names the rules that have changed since",
                                    spec::modelled_release));
    const std::filesystem::path baseline =
        (executable_path().parent_path() / "../share/vksubpass/expectations" / ("validation-layer-" + version + ".txt"))
            .lexically_normal();
    if (std::ranges::any_of(report.cases, is_failing_layer_case) && exists(baseline) && covers(baseline, report))
        notes.push_back("each failure of the layer is a known one of this release; to excuse them, add --baseline " +
                        shell_word(baseline.string()));
    return notes;
}

LayerTriage::LayerTriage(Worker& worker, Settings settings, const std::string& reference) : worker_(worker) {
    if (reference.empty())
        return;
    settings.layer_path = std::filesystem::absolute(reference).string();
    const std::optional<Subjects::Layer> own = worker.identify(Target::layer).layer;
    const std::optional<Subjects::Layer> other =
        reference_.emplace(WorkerSetup{.settings = settings}, false).identify(Target::layer).layer;
    if (own->digest == other->digest)
        throw SetupError("--reference-layer leads to the layer under test, " + other->library);
}

void LayerTriage::examine(const Job& job, Failure& failure) {
    Result& result = failure.result;
    if (reference_) {
        const Result theirs = reference_->run(job);
        result.defect.clear();
        if (theirs.status == result.status && theirs.signature == result.signature &&
            std::ranges::equal(theirs.findings, result.findings, {}, &Finding::id, &Finding::id))
            result.status = Status::expected_fail;
    } else if (!result.defect.empty()) {
        const Generator& generator = generator_of(job.source);
        shrink(
            failure, [&](const Specimen& simpler) { return worker_.run(job_for(generator, simpler)); },
            longest_shrink_in_fuzzing);
    }
}

bool LayerTriage::is_shared(const Job& job) {
    return reference_ && reference_->run(job).status == Status::fail;
}

} // namespace vksubpass
