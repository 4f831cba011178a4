#include "report/report.hpp"

namespace vksubpass {
namespace {

constexpr unsigned char page_bytes[] = {
#include "report.html.inc"
};

} // namespace

std::string report_html(const Report& report) {
    // In JSON a '<' can only stand inside a string, where its escape keeps the script element from ending.
    std::string data;
    for (const char letter : results_json(report)) {
        if (letter == '<')
            data += "\\u003c";
        else
            data += letter;
    }
    std::string page(std::begin(page_bytes), std::end(page_bytes));
    constexpr std::string_view slot = "%RESULTS%";
    return page.replace(page.find(slot), slot.size(), data);
}

} // namespace vksubpass
