# One library a source folder: rtlcc_library(opt rtlcc_rtl) builds rtlcc_opt from all of opt/.
# It is installed with its headers, as rtlcc::opt.
function(rtlcc_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rtlcc_${name} STATIC ${sources})
  target_include_directories(rtlcc_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(rtlcc_${name} PUBLIC ${ARGN})
  target_compile_features(rtlcc_${name} INTERFACE cxx_std_20)

  set_target_properties(rtlcc_${name} PROPERTIES EXPORT_NAME ${name})
  set(headers ${CMAKE_INSTALL_INCLUDEDIR}/rtlcc)
  install(TARGETS rtlcc_${name} EXPORT rtlcc-targets INCLUDES DESTINATION ${headers})
  install(DIRECTORY ./ DESTINATION ${headers}/${name} FILES_MATCHING PATTERN *.h)
endfunction()

# One Catch2 program a test folder: rtlcc_tests(opt rtlcc_opt) builds test_opt from tests/opt/.
# It runs in that folder, so that tests name their data files by relative paths.
function(rtlcc_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE rtlcc_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
