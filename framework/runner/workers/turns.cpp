#include "runner/workers/turns.hpp"

#include "runner/workers/stop.hpp"

namespace vksubpass {

void Turns::run(Worker& worker, std::span<const Job> jobs, const std::function<void(size_t, Result)>& done) {
    worker.make_device(jobs.front());
    in_turn(worker, [&] { worker.run(jobs, done); });
}

void Turns::retire(Worker& worker) {
    in_turn(worker, [&] { worker.retire(); });
}

void Turns::in_turn(Worker& worker, const std::function<void()>& work) {
    const std::scoped_lock lock(mutex_);
    throw_if_stopped();
    // A reset loses the devices of every process, which is no fault of this worker's cases.
    if (known_to_[&worker] != spoiled_turns_)
        worker.abandon();
    // It counts as spoiled until the work returns, since that may throw.
    ++spoiled_turns_;
    const unsigned mishaps = worker.mishaps();
    work();
    if (worker.mishaps() == mishaps)
        --spoiled_turns_;
    known_to_[&worker] = spoiled_turns_;
}

} // namespace vksubpass
