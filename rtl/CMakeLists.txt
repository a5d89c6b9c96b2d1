find_package(Boost REQUIRED)
find_library(XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)
rtlcc_library(rtl fmt::fmt Threads::Threads ${XXHASH_LIBRARY})
target_link_libraries(rtlcc_rtl PRIVATE Boost::headers)
