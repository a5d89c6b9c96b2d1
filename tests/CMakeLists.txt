find_package(Catch2 2 REQUIRED)
add_library(rtlcc_test_main STATIC support/main.cpp)
target_link_libraries(rtlcc_test_main PUBLIC Catch2::Catch2)
add_compile_options(-O0)  # The tests' own code is not hot, and Catch2's macros optimize slowly.
target_compile_options(rtlcc_test_main PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
