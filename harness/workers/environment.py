"""A plugin's `environment.yml`: the conda and pip packages that it asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness.documents import read_yaml
from harness.errors import InputError

DESCRIPTION = "environment.yml"
_JARS = "pom.xml"
_PIP_REQUIREMENTS = "pip-section.txt"  # containers/finish_environment.py installs these
_ARCHIVES = (".whl", ".tar.gz", ".zip")


@dataclass(frozen=True)
class Environment:
    channels: list[str]
    conda: list[str]
    pip: list[str]

    def as_yaml(self) -> str:
        dependencies = [*self.conda, *([{"pip": self.pip}] if self.pip else [])]
        return yaml.safe_dump({"channels": self.channels, "dependencies": dependencies})


def read_environment(folder: Path) -> Environment:
    path = folder / DESCRIPTION
    document = read_yaml(path)
    entries = document.get("dependencies") if isinstance(document, dict) else None
    conda, pip = [], []
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and entry.keys() == {"pip"} and isinstance(entry["pip"], list):
            pip += entry["pip"]
        else:
            conda.append(entry)
    if not conda or not all(isinstance(package, str) for package in (*conda, *pip)):
        raise InputError(
            f"{path} must list conda packages under `dependencies`, one on each line.",
            "Packages from PyPI go in a list of their own among them, under `- pip:`.",
        )
    _files_for_pip(folder, pip)
    return Environment(document.get("channels") or ["conda-forge"], conda, pip)


def environment_files(folder: Path) -> list[Path]:
    """The files that decide what is installed."""
    if not (folder / DESCRIPTION).exists():
        return []
    jars = [folder / _JARS] if (folder / _JARS).exists() else []
    return [folder / DESCRIPTION, *jars, *_files_for_pip(folder, read_environment(folder).pip)]


def build_files(folder: Path, missing: Sequence[str] = ()) -> dict[str, bytes]:
    """What a build reads, by file name. The pip section stands apart, so that every runtime installs it in one way."""
    environment = read_environment(folder)
    files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in environment_files(folder)}
    conda = [line for line in environment.conda if re.split(r"[ =<>!~]", line)[0] not in missing]
    conda += ["pip"] if environment.pip else []
    files[DESCRIPTION] = Environment(environment.channels, conda, []).as_yaml().encode()
    if environment.pip:
        files[_PIP_REQUIREMENTS] = "\n".join(environment.pip).encode()
    return files


def _files_for_pip(folder: Path, lines: list[str]) -> list[Path]:
    """The requirements files and wheels that the pip section names. A build sees no other file."""
    files = []
    for line in lines:
        *options, name = line.split() or [""]
        is_path = options in (["-r"], ["-c"], ["-e"]) or name.startswith((".", "/")) or name.endswith(_ARCHIVES)
        if not is_path or "://" in name:
            continue
        if Path(name).is_absolute() or ".." in Path(name).parts or not (folder / name).is_file():
            raise InputError(
                f"{folder / DESCRIPTION}: '{line}' under `pip:` names no file inside the plugin's folder.",
                "Name a package, or put its wheel or a requirements file in that folder and give the relative path.",
            )
        files.append(folder / name)
    return files
