// Cells in texels.
#include "base/random.hpp"
#include "frame/formats.hpp"

#include <cstring>
#include <gtest/gtest.h>

namespace vksubpass {
namespace {

TEST(Formats, KeepEveryValueThatAWriterMaySet) {
    Random random(1, 0);
    for (const Format& format : formats()) {
        std::vector<uint32_t> cells = {0, format.mask()}, unpacked(500);
        while (cells.size() < unpacked.size())
            cells.push_back(static_cast<uint32_t>(random.next()) & format.mask());
        std::vector<std::byte> texels(cells.size() * format.bytes);
        format.pack(cells, texels.data());
        format.unpack(texels.data(), unpacked);
        EXPECT_EQ(unpacked, cells) << spec::name_of(format.vulkan);
    }
}

// The exported program compares those bits alone, so it must agree with the suite.
TEST(Formats, HoldACellInTheirSignificantBitsAndInNoOthers) {
    for (const Format& format : formats()) {
        for (uint32_t bit = 0; bit < 8 * format.bytes && !format.is_float_depth(); ++bit) {
            const uint32_t cell = 0x15151515 & format.mask();
            std::array<uint32_t, 4> texel = {};
            format.pack({&cell, 1}, reinterpret_cast<std::byte*>(texel.data()));
            texel[bit / 32] ^= 1U << bit % 32;
            uint32_t found = 0;
            format.unpack(reinterpret_cast<const std::byte*>(texel.data()), {&found, 1});
            EXPECT_EQ(found != cell, (format.significant_bits()[bit / 32] >> bit % 32 & 1) != 0)
                << spec::name_of(format.vulkan) << ", bit " << bit;
        }
    }
}

TEST(Formats, TakeANormalisedValueThatIsRoundedEitherWay) {
    for (const Format& format : formats()) {
        const auto [offset, width] = format.channels[0];
        if (format.number != Format::Number::normalized || format.is_float_depth() || width == format.data_bits)
            continue;
        for (uint32_t data = 0; data < 1U << format.data_bits; ++data) {
            const auto below =
                static_cast<uint32_t>(double{format.clear_value(data).color.float32[0]} * ((1U << width) - 1));
            for (const uint32_t texel : {below << offset, (below + 1) << offset}) {
                uint32_t found = 0;
                format.unpack(reinterpret_cast<const std::byte*>(&texel), {&found, 1});
                ASSERT_EQ(found, data) << spec::name_of(format.vulkan);
            }
        }
    }
}

TEST(Formats, PutRedFirstInACellWhateverTheirOrder) {
    const uint32_t red = 0x3f;
    std::array<std::byte, 4> texel = {};
    find_format(VK_FORMAT_B8G8R8A8_UNORM, VK_IMAGE_ASPECT_COLOR_BIT)->pack({&red, 1}, texel.data());
    EXPECT_EQ(texel, (std::array{std::byte{2}, std::byte{2}, std::byte{0xfe}, std::byte{2}}));
}

} // namespace
} // namespace vksubpass
