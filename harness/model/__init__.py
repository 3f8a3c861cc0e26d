"""A final model: its folder, and how a new cohort becomes its features and scores."""
