rtlcc_tests(targets rtlcc_targets rtlcc_opt rtlcc_sim)
