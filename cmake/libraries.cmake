# One library a source folder: rtlcc_library(opt rtlcc_rtl) builds rtlcc_opt from all of opt/.
function(rtlcc_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rtlcc_${name} STATIC ${sources})
  target_include_directories(rtlcc_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(rtlcc_${name} PUBLIC ${ARGN})
endfunction()

# One Catch2 program a test folder: rtlcc_tests(opt rtlcc_opt) builds test_opt from tests/opt/.
# It runs in that folder, so that tests name their data files by relative paths.
function(rtlcc_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE rtlcc_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
