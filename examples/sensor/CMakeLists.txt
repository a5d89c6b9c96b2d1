# A program that is cross-built by rtlcc, with a plan:
#   cmake -S . -B out --toolchain toolchain.cmake && cmake --build out --target run
cmake_minimum_required(VERSION 3.25)
project(sensor LANGUAGES C)

set(sources main.c filters.c)
set(plan ${PROJECT_SOURCE_DIR}/plan.toml)

add_executable(sensor ${sources})
target_compile_options(sensor PRIVATE -fplan=${plan})
set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${plan})

add_custom_target(run COMMAND sensor)

# Writes the plan anew. It must see the code that the build sees, so give it any -D and -I too.
separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
add_custom_target(
  tune
  COMMAND ${CMAKE_C_COMPILER} tune --budget 100 -o ${plan} ${flags} ${sources} -- 4
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  USES_TERMINAL VERBATIM)
