"""The kinds of machine that conda builds packages for, and what a plugin loses on some of them."""

import platform

from harness.workers.manifest import Algorithm, Plugin

_ARM = ("arm64", "aarch64")


def conda_platform(in_container: bool) -> str:
    """conda's name for the machine that workers run on. A container is Linux, on the host's kind of processor."""
    on_macos = platform.system() == "Darwin" and not in_container
    if platform.machine() in _ARM:
        return "osx-arm64" if on_macos else "linux-aarch64"
    return "osx-64" if on_macos else "linux-64"


def missing_packages(plugin: Plugin, in_container: bool) -> list[str]:
    """The packages of environment.yml that cannot be had here. A build leaves them out."""
    return plugin.missing_packages.get(conda_platform(in_container), [])


def why_unavailable(algorithm: Algorithm, in_container: bool) -> str | None:
    lacked = [name for name in algorithm.packages if name in missing_packages(algorithm.plugin, in_container)]
    return f"conda-forge has no {' or '.join(lacked)} for {conda_platform(in_container)}" if lacked else None
