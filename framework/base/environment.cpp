#include "base/environment.hpp"

#include <cstdlib>
#include <cstring>
#include <sstream>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <unistd.h>
#endif

namespace vksubpass {

#ifdef _WIN32

constexpr char path_separator = ';';

static void put_variable(const std::string& name, const std::optional<std::string>& value) {
    _putenv_s(name.c_str(), value.value_or("").c_str());
}

std::filesystem::path library_of(void (*function)()) {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<LPCWSTR>(function), &module);
    std::wstring name(UNICODE_STRING_MAX_CHARS, L'\0');
    name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
    return name;
}

bool load_library(const std::filesystem::path& file) {
    return LoadLibraryW(file.c_str()) != nullptr;
}

std::filesystem::path executable_path() {
    return library_of([] {});
}

#else

constexpr char path_separator = ':';

static void put_variable(const std::string& name, const std::optional<std::string>& value) {
    if (value)
        setenv(name.c_str(), value->c_str(), 1);
    else
        unsetenv(name.c_str());
}

std::filesystem::path library_of(void (*function)()) {
    Dl_info info{};
    if (dladdr(reinterpret_cast<void*>(function), &info) == 0)
        return {};
    return std::filesystem::weakly_canonical(info.dli_fname);
}

bool load_library(const std::filesystem::path& file) {
    return dlopen(file.c_str(), RTLD_NOW) != nullptr;
}

std::filesystem::path executable_path() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

#endif

std::filesystem::path library_folder() {
    return executable_path().parent_path().parent_path() / LAYER_SUBDIR;
}

std::optional<std::string> variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::vector<std::string> variable_names() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry)
        names.emplace_back(*entry, std::strcspn(*entry, "="));
    return names;
}

std::vector<std::filesystem::path> search_path(const std::string& name) {
    std::vector<std::filesystem::path> folders;
    std::istringstream list(variable(name).value_or(""));
    for (std::string entry; std::getline(list, entry, path_separator);)
        if (!entry.empty())
            folders.emplace_back(entry);
    return folders;
}

ScopedEnvironment::~ScopedEnvironment() {
    for (const auto& [name, value] : original_)
        put_variable(name, value);
}

void ScopedEnvironment::set(const std::string& name, const std::optional<std::string>& value) {
    original_.try_emplace(name, variable(name));
    put_variable(name, value);
}

void ScopedEnvironment::search_first(const std::string& name, const std::filesystem::path& folder) {
    const std::optional<std::string> others = variable(name);
    set(name, others ? folder.string() + path_separator + *others : folder.string());
}

void ScopedEnvironment::search_last(const std::string& name, const std::filesystem::path& folder) {
    const std::optional<std::string> others = variable(name);
    set(name, others ? *others + path_separator + folder.string() : folder.string());
}

} // namespace vksubpass
