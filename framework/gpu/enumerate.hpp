// Vulkan's count-then-fill calls as one call.
#pragma once

#include <cstdint>
#include <vector>

namespace vksubpass::gpu {

// Empty where the call fails.
template <class Item, class Call, class... Arguments>
std::vector<Item> enumerate_as(const Item& blank, Call call, Arguments... arguments) {
    uint32_t count = 0;
    call(arguments..., &count, nullptr);
    std::vector<Item> items(count, blank);
    if (count != 0)
        call(arguments..., &count, items.data());
    items.resize(count);
    return items;
}

template <class Item, class Call, class... Arguments>
std::vector<Item> enumerate(Call call, Arguments... arguments) {
    return enumerate_as(Item{}, call, arguments...);
}

} // namespace vksubpass::gpu
