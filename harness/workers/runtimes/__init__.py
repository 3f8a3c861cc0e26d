"""The built-in runtimes. Each is imported only when it is asked for."""

import pkgutil

from harness.workers.hooks import hookimpl
from harness.workers.runtime import Runtime

BUILT_IN = {
    "docker": "harness.workers.runtimes.docker:DockerRuntime",
    "podman": "harness.workers.runtimes.podman:PodmanRuntime",
    "apptainer": "harness.workers.runtimes.apptainer:ApptainerRuntime",
    "local": "harness.workers.runtimes.local:LocalRuntime",
}


@hookimpl
def harness_runtime(name: str) -> Runtime | None:
    return pkgutil.resolve_name(BUILT_IN[name])() if name in BUILT_IN else None
