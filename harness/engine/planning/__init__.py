"""From a study to its tasks, splits, models and candidates, all checked before any fit."""
