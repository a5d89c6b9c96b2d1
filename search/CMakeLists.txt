find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
rtlcc_library(search rtlcc_opt rtlcc_sim)
target_link_libraries(rtlcc_search PRIVATE TBB::tbb tomlplusplus::tomlplusplus xxhash zstd csv)

file(GLOB strategies CONFIGURE_DEPENDS strategies/*.cpp)
list(TRANSFORM strategies REPLACE ".*/(.*)\\.cpp" "RTLCC_STRATEGY(\\1)\n")
string(JOIN "" strategy_list ${strategies})
file(CONFIGURE OUTPUT strategy_list.inc CONTENT "${strategy_list}")
target_include_directories(rtlcc_search PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_package(nlohmann_json REQUIRED)
target_link_libraries(rtlcc_search PRIVATE nlohmann_json::nlohmann_json)

# A report's style sheet and script, and the shipped portfolios and description, become literals.
foreach(asset report/page.css report/page.js portfolio/speed.toml portfolio/size.toml
              ../compilers/llvm.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} text)
  cmake_path(GET asset FILENAME name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
endforeach()
