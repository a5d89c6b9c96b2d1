rtlcc_tests(rtl rtlcc_targets)
