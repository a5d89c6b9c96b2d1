rtlcc_tests(driver rtlcc_driver)
