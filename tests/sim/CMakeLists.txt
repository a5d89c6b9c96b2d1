rtlcc_tests(sim rtlcc_sim rtlcc_targets)
