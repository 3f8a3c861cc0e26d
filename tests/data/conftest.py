import pytest

from harness.options import TaskSpec
from harness.tasks.load import load_task


@pytest.fixture
def write(tmp_path):
    """Write text, or rows of cells, to a file."""

    def write(name, content, separator="\t"):
        if not isinstance(content, str):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def load():
    """`load_task`, with one source standing for a tuple of one."""

    def load(data=(), clinical=(), **flags):
        data, clinical = (sources if isinstance(sources, tuple) else (sources,) for sources in (data, clinical))
        return load_task(TaskSpec(data=data, clinical=clinical, **flags))

    return load
