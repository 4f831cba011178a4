// The little that the program needs from the operating system and the standard library lacks.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

namespace vksubpass {

bool is_terminal(std::FILE* stream);
// The processors that this process may use.
unsigned usable_cores();
// "signal 11 (Segmentation fault)" or "exit status 3", from the status that reproc gives.
std::string describe_exit(int status);

// Keeps a file or a pipe from taking the number of a standard stream that is closed.
void reserve_standard_streams();
// A driver shares the process's one libstdc++. Unless the bundled copy is newer than the machine's, this starts the
// program again with the machine's.
void prefer_system_libstdcxx(char* const* argv);

// In the parent, before it starts workers: ignores SIGPIPE, and lowers the limit on open files.
void prepare_to_spawn();
// In a worker: leaves interrupts to the parent and dies with it. Returns the descriptor of the real standard output,
// and sends whatever a driver prints there to standard error.
int become_worker();
// Returns whether all was written. Safe in a signal handler.
bool write_whole(int descriptor, std::string_view text);

// Excludes other processes for as long as it, or its process, lives. It makes the file if need be.
class FileLock {
public:
    // Throws where the file cannot be opened.
    explicit FileLock(const std::filesystem::path& file);
    ~FileLock();
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

    [[nodiscard]] bool is_held_elsewhere() const { return held_elsewhere_; }

private:
    int descriptor_ = -1;
    bool held_elsewhere_ = false;
};

} // namespace vksubpass
