# find_package(rtlcc) gives the program as rtlcc::rtlcc, and a library for each source folder:
# rtlcc::rtl, frontend, opt, targets, sim, search and driver. The last brings all the others.
include(CMakeFindDependencyMacro)
foreach(dependency fmt Threads Boost TBB tomlplusplus nlohmann_json)
  find_dependency(${dependency})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/rtlcc-targets.cmake)
