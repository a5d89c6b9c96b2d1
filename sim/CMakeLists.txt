rtlcc_library(sim rtlcc_rtl)
