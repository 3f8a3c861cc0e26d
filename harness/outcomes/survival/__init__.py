"""Outcomes that are a time to an event, which may be censored."""
