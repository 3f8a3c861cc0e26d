"""A package's executor needs only the protocol, and no class of ours."""

import pytest

import harness
from harness.engine.executing.executors.local import LocalExecutor
from harness.errors import InputError
from harness.workers import registry


class OnlyRuns:
    def run(self, workload, progress):
        return LocalExecutor().run(workload, progress)


class Elsewhere(OnlyRuns):
    runs_here = False

    def check(self, settings, memory_bytes):
        raise InputError(f"checked with {memory_bytes} bytes")


class Package:
    @harness.hookimpl
    def harness_executor(self, name):
        return {"only_runs": OnlyRuns(), "elsewhere": Elsewhere()}.get(name)


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    plugin_manager = registry.plugin_manager

    def with_package(folders):
        manager = plugin_manager(folders)
        manager.register(Package())
        return manager

    monkeypatch.setattr(registry, "plugin_manager", with_package)


def test_one_that_only_runs_works_on_this_machine(run):
    record = run(algorithms="debug/centroid", iterations=1, executor="only_runs").record
    assert (record["executor"], record["fits"]["computed"]) == ("only_runs", 2)


def test_one_that_works_elsewhere_is_checked_and_gets_no_share_of_this_machines_memory(run):
    with pytest.raises(InputError, match="checked with 0 bytes"):
        run(algorithms="debug/centroid", iterations=1, executor="elsewhere", runtime="auto")
