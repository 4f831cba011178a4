#include "base/platform.hpp"

#include "base/environment.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <span>
#include <thread>

#ifdef _WIN32
#include <io.h>
#include <share.h>
#include <sys/stat.h>
#else
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif
#ifdef __GLIBC__
#include <dlfcn.h>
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

void reserve_standard_streams() {
#ifndef _WIN32
    // Read-only, so that writing to a closed stream still fails.
    for (int stream = 0; stream <= 2; ++stream)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
#endif
}

void prefer_system_libstdcxx([[maybe_unused]] char* const* argv) {
#ifdef __GLIBC__
    namespace fs = std::filesystem;
    const fs::path bundled = library_of(std::terminate);
    if (bundled.parent_path() != library_folder())
        return;
    // Where the dynamic linker would have looked next.
    void* program = dlopen(nullptr, RTLD_LAZY);
    Dl_serinfo size{};
    dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
    std::vector<Dl_serinfo> storage(size.dls_size / sizeof size + 1, size);
    dlinfo(program, RTLD_DI_SERINFO, storage.data());
    for (const Dl_serpath& folder : std::span(&storage[0].dls_serpath[0], size.dls_cnt)) {
        std::error_code absent;
        const fs::path other = canonical(fs::path(folder.dls_name) / "libstdc++.so.6", absent);
        if (absent || other == bundled)
            continue;
        // The files are named by version: libstdc++.so.6.0.34.
        const std::string preloaded = variable("LD_PRELOAD").value_or("");
        if (strverscmp(other.filename().c_str(), bundled.filename().c_str()) < 0 || preloaded.ends_with(other.string()))
            return;
        const fs::path unwinder = other.parent_path() / "libgcc_s.so.1";
        const std::string both = fmt::format("{} {}", exists(unwinder) ? unwinder.string() : "", other.string());
        setenv("LD_PRELOAD", (preloaded + " " + both).c_str(), 1);
        execv(executable_path().c_str(), argv);
        return;
    }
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

int become_worker() {
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
#ifdef __linux__
    std::signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
#ifdef __GLIBC__
    // Otherwise the driver's compiler gives its memory back to the kernel after each case, and faults it in again.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    const int replies = dup(fileno(stdout));
    dup2(fileno(stderr), fileno(stdout));
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    return replies;
}

bool write_whole(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const auto written = write(descriptor, text.data(), text.size());
        if (written < 0 && errno != EINTR)
            return false;
        text.remove_prefix(written < 0 ? 0 : written);
    }
    return true;
}

FileLock::FileLock(const std::filesystem::path& file) {
#ifdef _WIN32
    descriptor_ = _wsopen(file.c_str(), O_RDWR | O_CREAT | O_NOINHERIT, SH_DENYRW, S_IREAD | S_IWRITE);
    held_elsewhere_ = descriptor_ < 0 && errno == EACCES;
#else
    descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    held_elsewhere_ = descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
#endif
    if (descriptor_ < 0 && !held_elsewhere_)
        throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

FileLock::~FileLock() {
    if (descriptor_ >= 0)
        close(descriptor_);
}

} // namespace vksubpass
