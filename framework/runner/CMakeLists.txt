file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp protocols/*.cpp workers/*.cpp)
list(FILTER sources EXCLUDE REGEX "/backtrace\\.cpp$")
add_folder_library(runner STATIC export gpu report CLI11::CLI11 GTest::gtest reproc ${RE2_LIBRARY} Threads::Threads)
target_sources(runner PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
target_include_directories(runner SYSTEM PRIVATE ${RE2_INCLUDE_DIR})
embed_text(runner ${PROJECT_SOURCE_DIR}/suites/quick.txt)
embed_text(runner ${PROJECT_SOURCE_DIR}/suites/expectations/quarantine.json)
# It runs once, and optimising CLI11's templates would be the slowest step of the build.
set_source_files_properties(cli/options.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_custom_target(version BYPRODUCTS version.cpp VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/version.cpp -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake)

# The one file that needs C++23, for std::stacktrace. That brings no shared library, which a driver would have to share.
add_library(backtrace STATIC workers/backtrace.cpp)
target_compile_features(backtrace PRIVATE cxx_std_23)
target_link_libraries(backtrace PRIVATE base $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:stdc++exp>)
target_link_libraries(runner PRIVATE backtrace)

add_executable(vksubpass main.cpp)
target_link_libraries(vksubpass PRIVATE suites)
bundle_libraries(vksubpass)
