"""Splits, preprocessing and metrics, as pure functions."""
