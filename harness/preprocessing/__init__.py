"""Preprocessing as a list of steps. Whatever a step learns, it learns from training rows."""
