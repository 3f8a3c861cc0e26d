"""Splits, choices among candidates and stability, as pure functions."""
