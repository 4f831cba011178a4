// Device choice, the pool, and the null driver under the installed validation layer.
#include "gpu/session.hpp"

#include <gtest/gtest.h>

namespace vksubpass::gpu {
namespace {

const DeviceIdentity devices[] = {{"NVIDIA GeForce RTX 4090", "NVIDIA 580"},
                                  {"NVIDIA GeForce RTX 4090", "NVK Mesa 26"},
                                  {"llvmpipe (256 bits)", "llvmpipe Mesa 26"},
                                  {"llvmpipe (256 bits)", "llvmpipe Mesa 26"}};

TEST(DeviceChoice, GoesByIndexOrByText) {
    EXPECT_EQ(choose_device(devices, ""), 0U);
    EXPECT_EQ(choose_device(devices, "3"), 3U);
    EXPECT_EQ(choose_device(devices, "nvk"), 1U);
    EXPECT_EQ(choose_device(devices, "LLVM"), 2U);
    EXPECT_EQ(choose_device(devices, "580"), 0U);
}

TEST(DeviceChoice, NeverGuesses) {
    for (const char* wanted : {"4", "56", "radv", "4090", "99999999999999999999"})
        EXPECT_THROW(choose_device(devices, wanted), SetupError) << wanted;
}

TEST(NullDriver, OffersEveryFeatureWithoutAMessage) {
    Session session({});
    Instance& checker = session.hazard_checker();
    for (const Feature feature : all_features().list()) {
        const Features wanted{feature, Feature::multiview};
        const Device& device = checker.device(wanted);
        EXPECT_EQ(extensions_for(device.features, device.api_version), extensions_for(wanted, device.api_version));
        EXPECT_TRUE(device.features.has(feature) || info_of(feature).size == 0);
        EXPECT_EQ(&checker.device(wanted), &device);
        for (const Message& message : checker.take_messages())
            ADD_FAILURE() << name_of(feature) << ": " << message.text;
    }
}

} // namespace
} // namespace vksubpass::gpu
