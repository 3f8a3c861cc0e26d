"""`harness plugin check`: the checks that follow from what a manifest declares."""
