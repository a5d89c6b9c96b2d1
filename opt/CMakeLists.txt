rtlcc_library(opt rtlcc_rtl)
