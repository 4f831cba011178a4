// What is true of the call of a usage case, whatever a layer says of it.
#pragma once

#include "cases/catalog.hpp"
#include "spec/usage.hpp"

namespace vksubpass {

Facts facts_of(const spec::Usage& usage);

} // namespace vksubpass
