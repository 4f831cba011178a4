// Lets several workers share a GPU, so that one makes its next device while another runs cases.
//
// Only one has work on the GPU at a time. So a hang belongs to one case, and no other case disturbs a race. They are
// processes and not threads, because a driver may make every call wait for a vkCreateDevice in the same process.
#pragma once

#include "runner/workers/worker.hpp"

#include <mutex>

namespace vksubpass {

class Turns {
public:
    // As Worker::run, for jobs that use one device.
    void run(Worker& worker, std::span<const Job> jobs, const std::function<void(size_t, Result)>& done);
    void retire(Worker& worker);

private:
    void in_turn(Worker& worker, const std::function<void()>& work);

    std::mutex mutex_;
    unsigned spoiled_turns_ = 0; // those in which a process was lost, and perhaps the GPU was reset
    std::map<const Worker*, unsigned> known_to_;
};

} // namespace vksubpass
