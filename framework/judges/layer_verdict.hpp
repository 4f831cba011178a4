// What the two judges of the validation layer share.
#pragma once

#include "cases/catalog.hpp"
#include "gpu/instance.hpp"

namespace vksubpass {

// A result, and for a failure the facts of each thing that the layer got wrong.
struct LayerVerdict {
    Result result;
    std::vector<Facts> mistakes;
};

// The result, with the layer's messages as its details. It names a known defect if each mistake has the signs of one
// whose own input fails on this layer. That is a label, and excuses nothing.
Result conclude(LayerVerdict verdict, std::span<const gpu::Message> messages, gpu::Session& session);

// "VUID-...: text", without the quotation from the specification that ends it.
std::string shown(const gpu::Message& message);
std::string shown_id(const gpu::Message& message);
// The number of a VUID, or the word that ends an implicit one; any other ID whole.
std::string rule_of(const std::string& id);

} // namespace vksubpass
