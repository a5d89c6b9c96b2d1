find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
rtlcc_library(search rtlcc_opt rtlcc_sim)
target_link_libraries(rtlcc_search PRIVATE TBB::tbb tomlplusplus::tomlplusplus xxhash zstd)

file(GLOB strategies CONFIGURE_DEPENDS strategies/*.cpp)
list(TRANSFORM strategies REPLACE ".*/(.*)\\.cpp" "RTLCC_STRATEGY(\\1)\n")
string(JOIN "" strategy_list ${strategies})
file(CONFIGURE OUTPUT strategy_list.inc CONTENT "${strategy_list}")
target_include_directories(rtlcc_search PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# A report's style sheet and script become string literals.
find_package(nlohmann_json REQUIRED)
target_link_libraries(rtlcc_search PRIVATE nlohmann_json::nlohmann_json)
foreach(asset page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${asset})
  file(READ report/${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
endforeach()
