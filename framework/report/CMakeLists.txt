# The page of report.html, with its style and script inside it.
file(GLOB page_parts page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_parts})
file(READ page/report.css STYLE)
file(READ page/figures.js FIGURES)
file(READ page/filters.js FILTERS)
file(READ page/report.js SCRIPT)
configure_file(page/report.html report.html @ONLY)

add_folder_library(report STATIC cases pugixml::pugixml)
embed_text(report ${CMAKE_CURRENT_BINARY_DIR}/report.html)
