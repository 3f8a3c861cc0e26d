"""From files and options to a task that is ready to be split, with warnings about what would spoil its result."""
