"""A model's verdicts on search runs, and the calibration that says whether to believe them."""
