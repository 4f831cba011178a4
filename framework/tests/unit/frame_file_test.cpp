// Frames as people write them: what is accepted, and what each refusal says.
#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cases/saved_case.hpp"
#include "frame/json.hpp"
#include "frame/validity.hpp"
#include "judges/frame_check.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using Json = nlohmann::json;
const std::filesystem::path source = SOURCE_DIR;

Json gbuffer() {
    return parse_json(read_file(source / "suites/render/applications/transient_gbuffer.json", mebibyte)).at("case");
}

// A null value removes what is at the pointer.
Json changed(const std::string& pointer, const Json& value, Json frame = gbuffer()) {
    if (value.is_null())
        return frame.patch(Json::array({{{"op", "remove"}, {"path", pointer}}}));
    frame[Json::json_pointer(pointer)] = value;
    return frame;
}

std::string refusal(const Json& frame, Target target = Target::driver) {
    try {
        FrameCheck::accept(frame_from_json(frame), target);
        return "";
    } catch (const SetupError& error) {
        return error.what();
    }
}

TEST(FrameFile, TakesEverySpellingOfAName) {
    const std::string mask = "/render_passes/0/dependencies/0/dst_stage_mask";
    for (const char* name :
         {"fragment_shader", "VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT", "VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT"})
        EXPECT_EQ(frame_from_json(changed(mask, name)), frame_from_json(gbuffer())) << name;
    EXPECT_EQ(refusal(gbuffer()), "");
}

TEST(FrameFile, ARaceIsRefusedWithItsRemedyButShownToTheLayer) {
    const Json racy = changed("/render_passes/0/dependencies/0/src_access_mask", nullptr);
    for (const char* words : {"geometry", "lighting", "COLOR_ATTACHMENT_WRITE", "INPUT_ATTACHMENT_READ"})
        EXPECT_NE(refusal(racy).find(words), std::string::npos) << refusal(racy);
    EXPECT_EQ(refusal(racy, Target::layer), "");
    EXPECT_NE(refusal(changed("/render_passes/0/dependencies", nullptr)).find("INPUT_ATTACHMENT_READ"),
              std::string::npos);
}

struct Mistake {
    std::string pointer;
    Json value;
    std::vector<std::string> words; // that the refusal must have
};

TEST(FrameFile, ARefusalGivesItsPlaceAndCause) {
    const std::string pass = "/render_passes/0", dependency = pass + "/dependencies/0";
    const Mistake mistakes[] = {
        {dependency + "/dst_stage_mask", "FRAGMENT_SHADR", {"dependencies[0].dst_stage_mask", "FRAGMENT_SHADER"}},
        {dependency + "/flag", "BY_REGION", {"dependencies[0]", "flags"}},
        {dependency + "/dst_subpass", 7, {"render_passes[0]", "subpass 7"}},
        {dependency + "/dst_access_mask", "INDEX_READ", {"VUID-VkSubpassDependency2-dstAccessMask-03089"}},
        {"/commands/0/attachments/1", "normal", {"commands[0].attachments[1]", "normals"}},
        {"/commands/1/command", "drew", {"commands[1].command", "draw"}},
        {"/commands/1/outputs", {0, 1, 2}, {"commands[1]"}},
        {"/commands/2", nullptr, {"commands["}},
        {"/commands/4", nullptr, {"end"}},
        {"/resources/1/name", "albedo", {"resources[1]", "another resource"}},
        {"/resources/2/format", "B8G8R8A8_UNORM", {"commands[0]", "B8G8R8A8_UNORM"}},
        {"/resources/2/format", "BC1_RGB_UNORM_BLOCK", {"resources[2]", "format"}},
        {"/resources/2/checked", false, {"checked"}},
        {"/resources/2/layout", "COLOR_ATTACHMENT_OPTIMAL", {"commands[0]", "LAYOUT_GENERAL"}},
        {"/commands/1/blend", true, {"commands[1]", "R16G16_SFLOAT"}},
        {"/commands/5", {{"command", "clear"}, {"resource", "albedo"}}, {"commands[5]", "transient"}},
        {"/width", -1, {"width"}},
        {"/width", 0, {"8192"}},
        {"/height", 1 << 30, {"8192"}},
        {"/layers", 33, {"32"}}};
    for (const Mistake& mistake : mistakes) {
        const std::string said = refusal(changed(mistake.pointer, mistake.value));
        for (const std::string& words : mistake.words)
            EXPECT_NE(said.find(words), std::string::npos) << mistake.pointer << ": " << said;
    }
    EXPECT_NE(refusal(changed("/width", 8192, changed("/height", 8192))).find("MiB"), std::string::npos);
    const Json discarded = changed(pass + "/attachments/0/load_op", "DONT_CARE", changed("/commands/1/outputs", {1}));
    EXPECT_NE(refusal(discarded).find("undefined"), std::string::npos) << refusal(discarded);
}

// Two passes that clear the depth of one image, whose stencil holds no values, and a barrier between them.
Json depth_cleared_twice(const char* stencil_load_op, Json barrier) {
    Json frame = Json::parse(R"({
        "resources": [{"name": "depth", "format": "D32_SFLOAT_S8_UINT", "aspects": "DEPTH"}],
        "render_passes": [{"attachments": [{"format": "D32_SFLOAT_S8_UINT", "load_op": "CLEAR"}],
                           "subpasses": [{"depth_stencil": {"attachment": 0}}]}]})");
    frame["render_passes"][0]["attachments"][0]["stencil_load_op"] = stencil_load_op;
    barrier["command"] = "pipeline_barrier";
    barrier["src_stage_mask"] = barrier["dst_stage_mask"] = "EARLY_FRAGMENT_TESTS|LATE_FRAGMENT_TESTS";
    barrier["src_access_mask"] = barrier["dst_access_mask"] = "DEPTH_STENCIL_ATTACHMENT_WRITE";
    const Json begin = Json::parse(R"({"command": "begin_render_pass", "attachments": ["depth"]})");
    const Json end = Json::parse(R"({"command": "end_render_pass"})");
    frame["commands"] = Json::array({begin, end, barrier, begin, end});
    return frame;
}

TEST(FrameFile, AnAspectWithoutValuesIsSynchronizedToo) {
    const Json on_image = Json::parse(R"({"memory_barrier": false, "image_barriers": [{"resource": "depth"}]})");
    EXPECT_EQ(refusal(depth_cleared_twice("CLEAR", on_image)), "");
    EXPECT_NE(refusal(depth_cleared_twice("LOAD", Json::object())).find("ATTACHMENT_READ"), std::string::npos);
    const Json to_general = changed("/image_barriers/0/old_layout", "UNDEFINED", on_image);
    Json loads = depth_cleared_twice("LOAD", to_general);
    loads["commands"].erase(0);
    loads["commands"].erase(0);
    EXPECT_NE(refusal(loads).find("ATTACHMENT_READ"), std::string::npos) << refusal(loads);
    const Json on_stencil = changed("/image_barriers/0/aspects", "STENCIL", on_image);
    EXPECT_NE(refusal(depth_cleared_twice("CLEAR", on_stencil)).find("covers both"), std::string::npos);
    Json apart = changed("/render_passes/0/attachments/0/stencil_initial_layout", "UNDEFINED",
                         depth_cleared_twice("CLEAR", on_image));
    apart = changed("/render_passes/0/attachments/0/stencil_final_layout", "GENERAL", apart);
    EXPECT_NE(refusal(apart).find("by itself"), std::string::npos) << refusal(apart);
}

TEST(FrameFile, DensityMapsAndShadingRatesNeverShareADevice) {
    Json frame = gbuffer();
    for (const char* stage : {"FRAGMENT_DENSITY_PROCESS", "FRAGMENT_SHADING_RATE_ATTACHMENT"}) {
        EXPECT_EQ(refusal(frame), "");
        frame["commands"].push_back(
            {{"command", "pipeline_barrier"}, {"src_stage_mask", stage}, {"dst_stage_mask", "FRAGMENT_SHADER"}});
    }
    EXPECT_NE(refusal(frame).find("no device has both"), std::string::npos) << refusal(frame);
}

TEST(FrameFile, ALegacyBarrierOnAShadersReadOfAnAccelerationStructureNeedsRayQueries) {
    const Json barrier = Json::parse(R"({"command": "pipeline_barrier", "src_stage_mask": "FRAGMENT_SHADER",
        "src_access_mask": "ACCELERATION_STRUCTURE_READ", "dst_stage_mask": "FRAGMENT_SHADER"})");
    EXPECT_TRUE(features_of(valid_program(frame_from_json(changed("/commands/5", barrier)))).has(Feature::rayQuery));
}

// Any other exception, or a crash, fails this.
TEST(FrameFile, AnyValueInAnyPlaceIsAcceptedOrRefused) {
    const Json frame = gbuffer(), leaves = frame.flatten();
    std::vector<std::string> places;
    for (const auto& leaf : leaves.items())
        places.push_back(leaf.key());
    const Json values[] = {nullptr,       0,    1,  2,        3,     63,          -1,     4294967295U,
                           1.5,           true, "", "UNUSED", "lit", "D16_UNORM", "NONE", Json::array(),
                           Json::object()};
    Random random(1, 0);
    int refused = 0;
    for (int round = 0; round < 1500; ++round)
        refused += refusal(changed(random.pick(places), random.pick(values))).empty() ? 0 : 1;
    EXPECT_GT(refused, 1000);
    EXPECT_LT(refused, 1500);
}

TEST(FrameFile, EverySavedCaseInTheTreeOpens) {
    size_t count = 0;
    for (const char* folder : {"suites/expectations", "framework/tests/fixtures/released/cases"}) {
        for (const auto& file : std::filesystem::recursive_directory_iterator(source / folder)) {
            if (file.path().extension() != ".json" || file.path().parent_path().filename() == "expectations")
                continue;
            EXPECT_NO_THROW(read_saved_case(file.path())) << file.path();
            ++count;
        }
    }
    EXPECT_GE(count, 20U);
}

} // namespace
} // namespace vksubpass
