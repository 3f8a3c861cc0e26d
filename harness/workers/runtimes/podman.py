"""Workers in Podman containers, with or without root."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import uuid
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.errors import MachineError
from harness.workers.manifest import Plugin
from harness.workers.runtime import Launch, Report, Sandbox
from harness.workers.runtimes import archives, images
from harness.workers.runtimes.building import build_lock, run_build_step
from harness.workers.runtimes.engine import ContainerEngine


class PodmanRuntime(ContainerEngine):
    name = "podman"

    @cached_property
    def _info(self) -> subprocess.CompletedProcess[str]:
        """Podman has no daemon that could stop, so it is asked only once."""
        return _podman("info", "--format", "json")

    @cached_property
    def _host(self) -> dict[str, Any]:
        return json.loads(self._info.stdout)["host"]

    @property
    def _cgroups(self) -> set[str]:
        """The cgroup controllers that this user may use. Under cgroups version 1, only root may use any."""
        if self._host["security"]["rootless"] and self._host["cgroupVersion"] == "v1":
            return set()
        return {"cpu", "memory"}.intersection(self._host.get("cgroupControllers") or ())

    def problem(self) -> str | None:
        if shutil.which("podman") is None:
            return "the `podman` command is not installed."
        return f"`podman info` fails: {self._info.stderr.strip()[-300:]}" if self._info.returncode else None

    def capacity(self) -> tuple[int, int]:
        return self._host.get("cpus", 0), self._host.get("memTotal", 0)

    def processor(self) -> str:
        return self._host["arch"]

    def enforced(self) -> list[str]:
        # Without a quota the worker is pinned from outside, but some container runtimes undo that as they start it.
        return [*(["one_cpu"] if "cpu" in self._cgroups else []), "memory", "no_network", "isolated_files"]

    def is_built(self, plugin: Plugin) -> bool:
        return _podman("image", "exists", images.image_name(plugin)).returncode == 0

    def build(self, plugin: Plugin, report: Report) -> None:
        with build_lock(f"podman-{plugin.name}", report):
            if self.is_built(plugin):
                return
            if archive := archives.find(plugin, ".tar"):
                with tempfile.TemporaryDirectory() as folder:
                    link = archives.linked(archive, Path(folder))
                    run_build_step(plugin, ["podman", "load", "--input", str(link)], report)
                return
            try:
                self._build_or_pull(plugin, report)
            except MachineError as error:
                remedy = f"Without a network, use an exported image. {archives.how_to_export(plugin)}"
                raise MachineError(str(error), remedy) from None

    def _build_or_pull(self, plugin: Plugin, report: Report) -> None:
        if plugin.image:
            run_build_step(plugin, ["podman", "pull", plugin.image], report)
            return
        archive = images.build_context(plugin, self.processor())
        with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=archive) as context:
            context.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has no filters
            context.extractall(folder)
            arguments = [f"--build-arg={name}={value}" for name, value in images.build_arguments().items()]
            flags = ["--network", "host", "--layers", "--force-rm", "--format", "docker", *arguments]
            run_build_step(plugin, ["podman", "build", *flags, "--tag", images.image_name(plugin), folder], report)

    def launch(self, plugin: Plugin, sandbox: Sandbox) -> Launch:
        name, from_outside = f"harness-{plugin.name}-{uuid.uuid4().hex[:12]}", self._cgroups != {"cpu", "memory"}
        parent = [sys.executable, "-I", str(Path(__file__).with_name("podman_parent.py")), name]
        # There is no --rm, since a container that is gone cannot say whether memory ran out.
        command = [*self._run_command(name, sandbox, self.adaptation.security), images.image_name(plugin)]
        return Launch(
            [*parent, "adopt" if from_outside else "detach", *command],
            dict(os.environ),
            images.INPUT_DIR,
            images.OUTPUT_DIR,
            limit_from_outside=from_outside,
            stop=lambda: self._remove(name),
            ran_out_of_memory=(sandbox.temporary / "oom").exists,
        )

    def _run_command(self, container: str, sandbox: Sandbox, security: tuple[str, ...]) -> list[str]:
        flags = [*images.confinement_flags(container, sandbox, security), "--read-only-tmpfs=false"]
        flags += ["--http-proxy=false", "--stop-timeout", "0"]  # Podman 3 has no `rm --time`
        # Without root, the caller is the container's root.
        flags += ["--user", "0:0" if self._host["security"]["rootless"] else f"{os.getuid()}:{os.getgid()}"]
        if "cpu" in self._cgroups:
            flags += ["--cpus", "1"]
        if "memory" in self._cgroups:
            flags += ["--memory", str(sandbox.memory_bytes), "--memory-swap", str(sandbox.memory_bytes)]
        return ["podman", "run", "--pull", "never", *flags]

    def _identity(self) -> object:
        return [self._host.get(fact) for fact in ("kernel", "security", "ociRuntime")]

    def _trial_image(self) -> str | None:
        """None is pulled, because Podman often runs on nodes that have no network."""
        built = _podman("images", "--quiet", "--filter", f"label={images.ENVIRONMENT_LABEL}").stdout.split()
        return built[0] if built else None

    def _remove(self, container: str) -> None:
        with contextlib.suppress(OSError):
            for _ in range(2):  # the first attempt fails if the container's monitor was killed with it
                if _podman("rm", "--force", "--ignore", container).returncode == 0:
                    return


def _podman(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["podman", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
