"""For `04_test_calibration`, which measures the level and power of the tests."""
