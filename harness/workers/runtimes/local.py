"""Workers in a private conda-forge environment, for machines without containers."""

import os
import shutil
import sys
from pathlib import Path

from harness import resources
from harness.errors import InputError
from harness.workers.environment import DESCRIPTION, build_files
from harness.workers.manifest import Plugin
from harness.workers.platforms import host_platform
from harness.workers.runtime import Launch, Report, Sandbox, worker_variables
from harness.workers.runtimes.building import build_lock, folder_of, run_build_step

# A conda environment cannot be moved into place, so this file, written last, is what makes it count as built.
_COMPLETE = ".complete"


class LocalRuntime:
    name = "local"

    def problem(self) -> str | None:
        return None

    def enforced(self) -> list[str]:
        return ["one_cpu", "memory"] if hasattr(os, "sched_setaffinity") else ["memory"]

    def prefix(self, plugin: Plugin) -> Path:
        return resources.cache_dir() / "environments" / plugin.environment_digest[:16]

    def is_built(self, plugin: Plugin) -> bool:
        if plugin.needs_container:
            raise InputError(
                f"The plugin '{plugin.name}' ({plugin.folder}) brings its own image, so it cannot run locally.",
                "Start Docker, or use --runtime podman or --runtime apptainer.",
            )
        return (self.prefix(plugin) / _COMPLETE).exists()

    def build(self, plugin: Plugin, report: Report) -> None:
        prefix = self.prefix(plugin)
        with build_lock(prefix.name, report):
            if self.is_built(plugin):
                return
            shutil.rmtree(prefix, ignore_errors=True)
            installer = [sys.executable, "-P", "-m", "harness.workers.runtimes.install_environment"]
            finisher = [str(prefix / "bin" / "python"), "-I", str(resources.CONTAINERS / "finish_environment.py")]
            missing = plugin.missing_packages.get(host_platform(), [])
            try:
                with folder_of(build_files(plugin.folder, missing)) as folder:
                    run_build_step(plugin, [*installer, str(folder / DESCRIPTION), str(prefix)], report)
                    run_build_step(plugin, [*finisher, str(folder)], report)
            except BaseException:
                shutil.rmtree(prefix, ignore_errors=True)
                raise
            (prefix / _COMPLETE).touch()

    def launch(self, plugin: Plugin, sandbox: Sandbox) -> Launch:
        prefix = self.prefix(plugin)
        # Nothing else is inherited: the user's own PYTHONPATH, R libraries or JAVA_HOME must not change a result.
        environment = {
            **worker_variables(sandbox),
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "CONDA_PREFIX": str(prefix),
            "PYTHONPATH": str(resources.SDK),
            "HOME": str(sandbox.temporary),
            "TMPDIR": str(sandbox.temporary),
        }
        command = [str(prefix / "bin" / "python"), "-m", "harness_worker", str(plugin.folder)]
        return Launch(command, environment, str(sandbox.inputs), str(sandbox.outputs), limit_from_outside=True)
