"""Making taggers: training and calibration."""
