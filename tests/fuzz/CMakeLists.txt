# libFuzzer programs, one for each NAME_fuzzer.cpp. `make fuzz-parsers` builds them with clang.
option(RTLCC_FUZZERS "Build the fuzzers; the flags must include -fsanitize=fuzzer-no-link" OFF)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(RTLCC_FUZZERS)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})  # So that it keeps compiling.
  endif()
  target_link_libraries(${name} PRIVATE rtlcc_frontend rtlcc_targets)
endforeach()
