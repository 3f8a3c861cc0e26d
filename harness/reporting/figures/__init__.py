"""Each function here takes a task, or a group of tasks, and yields those of its figures that apply."""
