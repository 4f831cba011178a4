// What differs between operating systems: where files are, and the environment.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vksubpass {

std::filesystem::path executable_path();
// The folder of the project's own layers and null driver.
std::filesystem::path library_folder();
// The loaded library that holds a function.
std::filesystem::path library_of(void (*function)());
// It stays loaded. Returns whether that worked.
bool load_library(const std::filesystem::path& file);

std::optional<std::string> variable(const std::string& name);
std::vector<std::string> variable_names();
// The entries of a variable that lists folders.
std::vector<std::filesystem::path> search_path(const std::string& name);

// Changes to the environment that last as long as this object.
class ScopedEnvironment {
public:
    ScopedEnvironment() = default;
    ScopedEnvironment(const ScopedEnvironment&) = delete;
    ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
    ~ScopedEnvironment();

    // No value removes the variable.
    void set(const std::string& name, const std::optional<std::string>& value);
    // Puts a folder at the head, or the end, of a variable that lists folders.
    void search_first(const std::string& name, const std::filesystem::path& folder);
    void search_last(const std::string& name, const std::filesystem::path& folder);

private:
    std::map<std::string, std::optional<std::string>> original_;
};

} // namespace vksubpass
