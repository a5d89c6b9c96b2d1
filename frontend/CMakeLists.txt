rtlcc_library(frontend rtlcc_rtl)
