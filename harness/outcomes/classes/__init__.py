"""Outcomes that are one of several classes."""
