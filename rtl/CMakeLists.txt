find_package(Boost REQUIRED)
rtlcc_library(rtl fmt::fmt Threads::Threads)
target_link_libraries(rtlcc_rtl PRIVATE Boost::headers)
