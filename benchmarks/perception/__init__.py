"""Accuracy, precision against coverage and calibration of the perceivers, on data held out from their fitting."""
