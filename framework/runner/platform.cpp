#include "runner/platform.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fmt/format.h>
#include <thread>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace vksubpass {

bool is_terminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

unsigned usable_cores() {
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

std::string describe_exit(int status) {
#ifdef _WIN32
    return fmt::format("exit status {:#x}", static_cast<unsigned>(status));
#else
    constexpr int signalled = 128;
    if (status > signalled && status - signalled < NSIG)
        return fmt::format("signal {} ({})", status - signalled, strsignal(status - signalled));
    return fmt::format("exit status {}", status);
#endif
}

void prepare_to_spawn() {
#ifndef _WIN32
    // Writing to a worker that has died must not end the run.
    std::signal(SIGPIPE, SIG_IGN);
    // reproc visits every possible descriptor in a new process, and containers allow up to a billion.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = std::min<rlim_t>(files.rlim_cur, 2048);
        setrlimit(RLIMIT_NOFILE, &files);
    }
#endif
}

std::FILE* become_worker() {
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
#ifdef __GLIBC__
    // Otherwise the driver's compiler gives its memory back to the kernel after each case, and faults it in again.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    std::FILE* replies = fdopen(dup(fileno(stdout)), "wb");
    dup2(fileno(stderr), fileno(stdout));
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    return replies;
}

} // namespace vksubpass
