"""What in a task would spoil its result."""

import numpy as np

from harness.data.task import Task


def find_spoilers(task: Task) -> list[str]:
    values = task.expression
    if values.size and np.nanmin(values) >= 0 and np.nanmax(values) > 1000:
        return ["The values look like counts on a linear scale; consider --log2."]
    return []
