"""Outcomes that are a number."""
