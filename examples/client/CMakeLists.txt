# A program that uses an installed rtlcc as a library:
#   cmake -S . -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out && out/phase_costs FILE.c skc
cmake_minimum_required(VERSION 3.25)
project(phase_costs LANGUAGES CXX)

find_package(rtlcc 0.1 REQUIRED)

add_executable(phase_costs phase_costs.cpp)
target_link_libraries(phase_costs PRIVATE rtlcc::driver)
