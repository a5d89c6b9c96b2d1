rtlcc_library(targets rtlcc_rtl)
