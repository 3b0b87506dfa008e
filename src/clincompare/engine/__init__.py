"""Fitting every method on every resample, and keeping the predictions."""
