"""The charts that need scores: threshold, ROC, precision–recall, gains, calibration and top-k."""
