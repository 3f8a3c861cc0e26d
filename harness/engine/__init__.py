"""From a study to stored fits: planning, nested selection, the store and the executors."""
