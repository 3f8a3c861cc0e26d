"""A plugin's container image: its name, its build context, and the flags that confine it."""

import io
import os
import tarfile
from pathlib import Path

from harness import resources
from harness.digests import digest
from harness.workers.manifest import ENVIRONMENT_FILES, Plugin, source_files
from harness.workers.runtime import Sandbox, worker_variables

INPUT_DIR = "/exchange/inputs"
OUTPUT_DIR = "/exchange/outputs"
LABEL = "omics-harness.inputs"
_RECIPE = ("Dockerfile", "finish_environment.py")


def image_name(plugin: Plugin) -> str:
    if plugin.image:
        return plugin.image
    recipe = [(resources.CONTAINERS / name).read_bytes() for name in _RECIPE]
    return f"omics-harness/{plugin.name}:{digest(plugin.code_digest, *recipe)[:16]}"


def build_arguments() -> dict[str, str]:
    base = os.environ.get("HARNESS_BASE_IMAGE")
    return {"BASE_IMAGE": base} if base else {}


def build_context(plugin: Plugin) -> io.BytesIO:
    """A tar file. The environment's files stand apart, so that editing code reuses the environment's layer."""
    code = {file.relative_to(plugin.folder).as_posix(): file for file in plugin.code_files()}
    members: dict[str, Path] = code
    if not plugin.needs_container:
        members = {
            **{name: resources.CONTAINERS / name for name in _RECIPE},
            **{f"environment/{name}": code[name] for name in ENVIRONMENT_FILES if name in code},
            **{f"sdk/{file.relative_to(resources.SDK).as_posix()}": file for file in source_files(resources.SDK)},
            **{f"plugin/{name}": file for name, file in code.items()},
        }
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, file in members.items():
            content = file.read_bytes()
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755 if os.access(file, os.X_OK) else 0o644
            archive.addfile(member, io.BytesIO(content))
    context.seek(0)
    return context


def confinement_flags(name: str, sandbox: Sandbox) -> list[str]:
    """The flags of `docker run` and `podman run` that need no cgroup."""
    variables = {**worker_variables(sandbox), "HOME": "/tmp", "TMPDIR": "/tmp"}
    return [
        *("--interactive", "--name", name, "--label", f"{LABEL}={sandbox.inputs}", "--log-driver", "none"),
        *("--network", "none", "--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"),
        *("--tmpfs", "/tmp:exec,mode=1777"),
        *("--mount", f"type=bind,{quoted(f'source={sandbox.inputs}')},target={INPUT_DIR},readonly"),
        *("--mount", f"type=bind,{quoted(f'source={sandbox.outputs}')},target={OUTPUT_DIR}"),
        *(part for variable, value in variables.items() for part in ("--env", f"{variable}={value}")),
    ]


def quoted(field: str) -> str:
    """--mount is read as a line of CSV."""
    return '"' + field.replace('"', '""') + '"'
