import contextlib
import os
import shutil
from pathlib import Path

import pytest

import harness
from harness import resources
from harness.conformance.bench import open_bench
from harness.options import TaskSpec
from harness.tasks.load import load_task
from harness.workers.registry import Registry
from tests.support import make_data


def pytest_runtest_setup(item):
    if item.get_closest_marker("docker") and (problem := Registry().unchecked_runtime("docker").problem()):
        if os.environ.get("CI"):
            pytest.fail(f"CI must run the Docker tests, but {problem}")
        pytest.skip(problem)


class Benches:
    """`bench.predict("sklearn/svm", ...)`: the calls of `Bench` by id, with one warm worker for each plugin."""

    def __init__(self, stack):
        self.registry, self._stack, self._open = Registry(), stack, {}

    def predict(self, algorithm, *arguments, **options):
        return self._call("predict", "learner", algorithm, *arguments, **options)

    def predict_after_saving(self, algorithm, *arguments, **options):
        return self._call("predict_after_saving", "learner", algorithm, *arguments, **options)

    def save(self, algorithm, *arguments, **options):
        return self._call("save", "learner", algorithm, *arguments, **options)

    def rank(self, algorithm, *arguments, **options):
        return self._call("rank", "ranker", algorithm, *arguments, **options)

    def _call(self, method, role, algorithm, *arguments, **options):
        if isinstance(algorithm, str):
            [algorithm] = self.registry.matching(algorithm, role)
        plugin = algorithm.plugin
        if plugin not in self._open:
            own = [a for a in self.registry.algorithms if a.plugin == plugin] or [algorithm]
            self._open[plugin] = self._stack.enter_context(open_bench(self.registry.runtime("local"), own))
        return getattr(self._open[plugin], method)(algorithm, *arguments, **options)


@pytest.fixture(scope="module")
def bench():
    with contextlib.ExitStack() as stack:
        yield Benches(stack)


@pytest.fixture(scope="session")
def debug_plugin(tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("debug_plugin"), tmp_path_factory.mktemp("plugins") / "debug")
    shutil.copy(resources.PLUGINS / "sklearn" / "environment.yml", folder)
    return folder


@pytest.fixture
def run(tmp_path, debug_plugin):
    """`harness.run` on DataFrames, locally and without a report, into `tmp_path / out`."""

    def call(data=None, out="out", study=None, **options):
        given = {} if study else dict(zip(("data", "clinical"), data or make_data(), strict=True))
        defaults = {"runtime": "local", "plugin": debug_plugin, "report": False, "output_dir": tmp_path / out}
        return harness.run(study, **{**given, **defaults, **options})

    return call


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
