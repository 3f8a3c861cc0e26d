"""Workers in Docker containers. The docker package builds and inspects; the command carries the pipes."""

import contextlib
import os
import shutil
import sys
import time
import uuid
from collections import deque
from functools import cached_property
from typing import Any

from harness.workers.manifest import Plugin
from harness.workers.runtime import Launch, Report, Sandbox
from harness.workers.runtimes import images
from harness.workers.runtimes.building import build_failure, build_lock
from harness.workers.runtimes.engine import ContainerEngine, Refusal

# The errors of the docker package and of the requests package below it have no narrower class in common.
_ENGINE_ERRORS = Exception
_BUILD_ADVICE = " If the base image cannot be pulled, name another with HARNESS_BASE_IMAGE, or use --runtime local."


class DockerRuntime(ContainerEngine):
    name = "docker"

    @cached_property
    def _api(self) -> Any:
        import docker

        from harness.workers.runtimes.logins import WorkingLogins

        api = docker.from_env(timeout=10).api
        api._auth_configs = WorkingLogins(api._auth_configs)  # the package has no public way to set this
        return api

    @cached_property
    def _engine(self) -> dict[str, Any]:
        return self._api.info()

    def problem(self) -> str | None:
        if shutil.which("docker") is None:
            return "the `docker` command is not installed."
        if os.environ.get("DOCKER_HOST", "").startswith("ssh://"):
            return "DOCKER_HOST names another machine, which cannot see this one's files."
        try:
            self._api.ping()
        except _ENGINE_ERRORS as error:
            if "Permission denied" in str(error):
                return "you may not use the Docker engine. Ask to join the `docker` group."
            return "no Docker engine answers. Start Docker, or set DOCKER_HOST."
        return None

    def capacity(self) -> tuple[int, int]:
        return self._engine.get("NCPU", 0), self._engine.get("MemTotal", 0)

    def processor(self) -> str:
        return self._engine["Architecture"]

    def enforced(self) -> list[str]:
        supported = {"one_cpu": self._engine.get("CpuCfsQuota"), "memory": self._engine.get("MemoryLimit")}
        return [*(limit for limit, works in supported.items() if works), "no_network", "isolated_files"]

    def is_built(self, plugin: Plugin) -> bool:
        try:
            self._api.inspect_image(images.image_name(plugin))
        except _ENGINE_ERRORS:
            return False
        return True

    def build(self, plugin: Plugin, report: Report) -> None:
        with build_lock(f"docker-{plugin.name}", report):
            if self.is_built(plugin):
                return
            log: deque[str] = deque(maxlen=25)
            try:
                for event in self._build_events(plugin):
                    for line in (event.get("stream") or event.get("status") or event.get("error") or "").splitlines():
                        if line.strip():
                            log.append(line)
                            report(line.strip())
            except _ENGINE_ERRORS as error:
                log.append(str(error))
            if not self.is_built(plugin):
                raise build_failure(plugin, log, _BUILD_ADVICE)

    def _build_events(self, plugin: Plugin) -> Any:
        if plugin.image:
            return self._api.pull(plugin.image, stream=True, decode=True)
        in_virtual_machine = sys.platform == "darwin" or self._engine.get("OperatingSystem") == "Docker Desktop"
        return self._api.build(
            fileobj=images.build_context(plugin, self.processor()),
            custom_context=True,
            tag=images.image_name(plugin),
            buildargs=images.build_arguments() | images.proxy_arguments(in_virtual_machine),
            # On the host's network its proxies and mirrors work. An engine that remaps users refuses that network.
            network_mode=None if self._has("userns") else "host",
            forcerm=True,
            rm=True,
            decode=True,
        )

    def launch(self, plugin: Plugin, sandbox: Sandbox) -> Launch:
        name, started = f"harness-{plugin.name}-{uuid.uuid4().hex[:12]}", time.time()
        return Launch(
            [*self._run_command(name, sandbox, self.adaptation.security), "--rm", images.image_name(plugin)],
            dict(os.environ),
            images.INPUT_DIR,
            images.OUTPUT_DIR,
            limit_from_outside=False,
            stop=lambda: self._remove(name),
            ran_out_of_memory=lambda: self._was_oom_killed(name, started),
        )

    def _run_command(self, container: str, sandbox: Sandbox, security: tuple[str, ...]) -> list[str]:
        flags = ["--ulimit", "core=0", *images.confinement_flags(container, sandbox, security)]
        # A rootless engine maps the caller to the container's root.
        flags += ["--user", "0:0" if self._has("rootless") else f"{os.getuid()}:{os.getgid()}"]
        if self._has("userns"):  # a remapped user could not read the caller's scratch folder
            flags += ["--userns", "host"]
        if "one_cpu" in self.enforced():
            flags += ["--cpus", "1"]
        if "memory" in self.enforced():
            flags += ["--memory", str(sandbox.memory_bytes), "--memory-swap", str(sandbox.memory_bytes)]
        return ["docker", "run", "--pull", "never", *flags]

    def _has(self, security_option: str) -> bool:
        return any(f"name={security_option}" in option for option in self._engine.get("SecurityOptions") or ())

    def _identity(self) -> object:
        facts = ("ID", "ServerVersion", "KernelVersion", "SecurityOptions")
        return [os.environ.get("DOCKER_HOST"), *(self._engine.get(fact) for fact in facts)]

    def _trial_image(self) -> str:
        """The base image or one built on it. An engine that has neither and cannot pull could build no plugin."""
        base = images.base_image()
        try:
            if built := self._api.images(quiet=True, filters={"label": images.ENVIRONMENT_LABEL}):
                return built[0]
            with contextlib.suppress(_ENGINE_ERRORS):
                return self._api.inspect_image(base)["Id"]
            reason = " ".join(event.get("error", "") for event in self._api.pull(base, stream=True, decode=True))
        except _ENGINE_ERRORS as error:
            reason = getattr(error, "explanation", None) or str(error)
        if reason.strip():
            raise Refusal(f"it cannot pull {base}: {reason.strip()}. HARNESS_BASE_IMAGE can name another image.")
        return base

    def _remove(self, container: str) -> None:
        with contextlib.suppress(_ENGINE_ERRORS):  # it has usually removed itself
            self._api.remove_container(container, force=True)

    def _was_oom_killed(self, name: str, started: float) -> bool:
        """The container is gone by now, but the engine remembers its events."""
        filters = {"container": name, "event": "oom"}
        with contextlib.suppress(_ENGINE_ERRORS):
            return any(True for _ in self._api.events(int(started), f"{time.time():.6f}", filters, decode=True))
        return False
