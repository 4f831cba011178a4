# The page of report.html, with its style and script inside it, as the bytes of an array.
file(GLOB page_parts page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_parts})
file(READ page/report.css STYLE)
file(READ page/figures.js FIGURES)
file(READ page/report.js SCRIPT)
configure_file(page/report.html report.html @ONLY)
file(READ ${CMAKE_CURRENT_BINARY_DIR}/report.html page HEX)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT report_page.inc CONTENT "${page}")

add_folder_library(report STATIC cases pugixml::pugixml)
target_include_directories(report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
