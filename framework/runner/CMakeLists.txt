add_folder_library(runner STATIC gpu report CLI11::CLI11 GTest::gtest reproc ${RE2_LIBRARY} Threads::Threads)
target_include_directories(runner SYSTEM PRIVATE ${RE2_INCLUDE_DIR})
target_compile_definitions(runner PRIVATE VKSUBPASS_VERSION="${PROJECT_VERSION}")
# It runs once, and optimising CLI11's templates would be the slowest step of the build.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_executable(vksubpass main.cpp)
target_link_libraries(vksubpass PRIVATE suites)
