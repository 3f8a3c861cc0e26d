"""`python -m harness.workers.runtimes.install_environment ENVIRONMENT_YML PREFIX` installs a conda environment.

It is a process of its own so that an interrupt stops the downloads at once.
"""

import asyncio
import os
import re
import sys
from pathlib import Path

import rattler

from harness.documents import read_yaml


async def install(description: Path, prefix: Path) -> None:
    environment = read_yaml(description)
    specs = [_for_rattler(spec) for spec in environment["dependencies"]]
    channels = [name for name in environment["channels"] if name != "nodefaults"]
    print("solving the environment", flush=True)
    # Workers run on one CPU. Hiding the GPU keeps the solver from choosing gigabytes of CUDA builds.
    machine = [package.into_generic() for package in rattler.VirtualPackage.detect()]
    without_gpu = [package for package in machine if package.name.normalized != "__cuda"]
    records = await rattler.solve(channels, specs, virtual_packages=without_gpu)
    print(f"installing {len(records)} packages ({sum(r.size or 0 for r in records) >> 20} MB)", flush=True)
    await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)


def _for_rattler(spec: str) -> str:
    """rattler does not take conda's form `name=version=build`, in which the version is exact unless it has a `*`."""
    match = re.fullmatch(r"([\w.-]+)=([^=]+)=([^=]+)", spec)
    return f"{match[1]} {'' if '*' in match[2] else '=='}{match[2]} {match[3]}" if match else spec


if __name__ == "__main__":
    status = 0
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2])))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", flush=True)
        status = 1
    os._exit(status)  # rattler's threads can crash an orderly shutdown of the interpreter
