// dEQP's case lists.
#pragma once

#include <string>
#include <vector>

namespace vksubpass {

// The names or globs of a list: one on each line, with or without "TEST: ", or a trie such as "{suite{one,two}}".
// Throws SetupError for a malformed trie.
std::vector<std::string> names_in_case_list(std::string_view text);

} // namespace vksubpass
