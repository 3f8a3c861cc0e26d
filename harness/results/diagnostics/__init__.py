"""Statistics of a table of predictions, with one module for each outcome kind.

They need nothing but that table, so they serve a run of any release and a validation alike.
"""
