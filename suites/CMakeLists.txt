# Objects, not an archive: nothing refers to a suite, which registers itself.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(suites OBJECT ${sources})
target_include_directories(suites PUBLIC .)
target_link_libraries(suites PUBLIC judges runner)
