"""The figures, the page and the methods text, made from a run's tables alone."""
