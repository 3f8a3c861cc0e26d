"""The kinds of machine that conda builds packages for, and what a plugin loses on some of them."""

import platform

from harness.workers.manifest import Algorithm

_ARM = ("arm64", "aarch64")


def host_platform() -> str:
    """conda's name for this machine, as this Python sees it. An Intel Python on Apple silicon installs for Intel."""
    if platform.system() != "Darwin":
        return linux_platform(platform.machine())
    return "osx-arm64" if platform.machine() in _ARM else "osx-64"


def linux_platform(processor: str) -> str:
    return "linux-aarch64" if processor in _ARM else "linux-64"


def why_unavailable(algorithm: Algorithm, conda_platform: str) -> str | None:
    missing = algorithm.plugin.missing_packages.get(conda_platform, [])
    lacked = [name for name in algorithm.packages if name in missing]
    return f"conda-forge has no {' or '.join(lacked)} for {conda_platform}" if lacked else None
