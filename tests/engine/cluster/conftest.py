import pytest

from tests.engine.cluster.support import run, write_study


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The results of the small study from the local pool."""
    folder = tmp_path_factory.mktemp("reference")
    run(write_study(folder), folder / "out", "--jobs", "1")
    return folder / "out"
