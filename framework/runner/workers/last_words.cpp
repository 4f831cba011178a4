#include "runner/workers/last_words.hpp"

#include "base/current_call.hpp"
#include "base/json.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace vksubpass {

// NOLINTNEXTLINE(misc-use-internal-linkage): the JSON library finds these in the namespace of their type.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StackFrame, function, library, offset, source)

namespace {

int replies = -1;
std::atomic<bool> dying = false;
thread_local bool runs_cases = false;

// Allocates nothing, since the heap may be what is broken.
void say_activity() {
    std::array<char, 256> line{};
    const char* call = current_call;
    const auto written = fmt::format_to_n(
        line.data(), line.size(), "\n{{\"call\":\"{}\",\"foreign\":{},\"setting_up\":{},\"tearing_down\":{}}}\n",
        call != nullptr ? call : "", !runs_cases, is_setting_up.load(), is_tearing_down.load());
    write_whole(replies, {line.data(), written.out});
}

// A driver may call exit().
void on_exit() {
    if (!dying.exchange(true))
        say_activity();
}

#ifndef _WIN32

constexpr int hang_signal = SIGUSR2;
std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<int> first_signal = 0;

void die_of_first_signal(int /*alarm*/ = 0) {
    std::signal(first_signal, SIG_DFL);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
    std::raise(first_signal);
}

// A call through a null or wild pointer leaves no frame to unwind from. This goes back
// to the caller, and returns whether it had to.
bool undo_wild_call([[maybe_unused]] void* context, [[maybe_unused]] void* fault_address) {
#if defined(__linux__) && defined(__x86_64__)
    greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    if (registers[REG_RIP] == reinterpret_cast<greg_t>(fault_address)) {
        registers[REG_RIP] = *reinterpret_cast<greg_t*>(registers[REG_RSP]);
        registers[REG_RSP] += sizeof(greg_t);
        return true;
    }
#elif defined(__linux__) && defined(__aarch64__)
    mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
    if (registers.pc == reinterpret_cast<uintptr_t>(fault_address)) {
        registers.pc = registers.regs[30];
        return true;
    }
#endif
    return false;
}

// NOLINTNEXTLINE(bugprone-exception-escape)
void on_signal(int number, siginfo_t* info, void* context) {
    static thread_local bool is_reporting = false;
    if (is_reporting)
        die_of_first_signal();
    if (int none = 0; !first_signal.compare_exchange_strong(none, number))
        for (;;)
            pause(); // the thread that reports ends the process
    is_reporting = true;
    dying = true;
    say_activity();
    // Finding the frames is not safe here: it may crash again, or wait for a lock that this thread holds.
    std::signal(SIGALRM, die_of_first_signal);
    alarm(10);
    const bool undone = number == SIGSEGV && undo_wild_call(context, info->si_addr);
    write_whole(replies, "\n" + json_text({{"frames", interrupted_frames()}}) + "\n");
    // A fault happens again on return, and then reaches a sanitizer's handler or leaves a true core file.
    sigaction(number, &earlier_actions[number], nullptr);
    if (info->si_code <= 0 || number == SIGTRAP || undone)
        die_of_first_signal();
}

#endif

// Code that a driver has compiled is in no library, and at another address in each run.
std::string place_of(const StackFrame& frame) {
    return frame.library.empty() ? "generated code" : frame.library + "+" + frame.offset;
}

// Without its parameters.
std::string short_name(const StackFrame& frame) {
    std::string name = frame.function;
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    for (size_t at = 0; (at = name.find(unnamed)) != std::string::npos;)
        name.erase(at, unnamed.size());
    return name.empty() ? place_of(frame) : name.substr(0, name.find('('));
}

} // namespace

void report_deaths_to(int descriptor) {
    replies = descriptor;
    runs_cases = true;
    std::atexit(on_exit);
#ifndef _WIN32
    // For a crash that is a stack overflow.
    static std::array<char, mebibyte> memory;
    const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
    if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0)
        sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, hang_signal})
        sigaction(number, &action, &earlier_actions[number]);
#endif
}

void expect_exit() {
    dying = true;
}

void ask_for_last_words([[maybe_unused]] int process_id) {
#ifndef _WIN32
    kill(process_id, hang_signal);
#endif
}

bool read_last_words(const nlohmann::json& line, LastWords& words) {
    if (line.contains("frames"))
        words.frames = line["frames"];
    else if (line.contains("call"))
        words = {.call = line["call"],
                 .on_drivers_thread = line["foreign"],
                 .setting_up = line["setting_up"],
                 .tearing_down = line["tearing_down"]};
    else
        return false;
    return true;
}

std::string top_frames(const LastWords& words) {
    constexpr size_t wanted = 2;
    std::vector<std::string> names;
    for (const StackFrame& frame : words.frames) {
        const bool is_runtime = std::ranges::any_of(std::array{"libc.", "libpthread.", "libstdc++.", "libgcc_s."},
                                                    [&](const char* name) { return frame.library.starts_with(name); });
        if (!is_runtime && names.size() < wanted)
            names.push_back(short_name(frame));
    }
    return joined(names, " < ");
}

std::string backtrace_text(const LastWords& words) {
    std::string text;
    for (const StackFrame& frame : words.frames) {
        const std::string line =
            fmt::format("{}  {}  {}", place_of(frame), frame.function.empty() ? "" : short_name(frame), frame.source);
        text.append(trimmed(line)).append("\n");
    }
    return text;
}

} // namespace vksubpass
