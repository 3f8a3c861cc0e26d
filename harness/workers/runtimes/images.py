"""A plugin's container image: its name, its build context, and the flags that confine it."""

import io
import os
import re
import tarfile
from pathlib import Path

from harness import resources
from harness.digests import digest
from harness.workers.environment import build_files
from harness.workers.manifest import Plugin, source_files
from harness.workers.platforms import linux_platform
from harness.workers.runtime import Sandbox, worker_variables

INPUT_DIR = "/exchange/inputs"
OUTPUT_DIR = "/exchange/outputs"
LABEL = "omics-harness.inputs"
ENVIRONMENT_LABEL = "omics-harness.environment"  # containers/Dockerfile gives it to its images
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_RECIPE = ("Dockerfile", "finish_environment.py")


def image_name(plugin: Plugin) -> str:
    if plugin.image:
        return plugin.image
    recipe = [(resources.CONTAINERS / name).read_bytes() for name in _RECIPE]
    return f"omics-harness/{plugin.name}:{digest(plugin.code_digest, *recipe)[:16]}"


def base_image() -> str:
    """The image that containers/Dockerfile starts from."""
    [default] = re.findall(r"^ARG BASE_IMAGE=(.+)", (resources.CONTAINERS / "Dockerfile").read_text(), re.MULTILINE)
    return os.environ.get("HARNESS_BASE_IMAGE") or default


def build_arguments() -> dict[str, str]:
    """A plugin's own Dockerfile keeps its base image unless the user names one."""
    return {"BASE_IMAGE": base_image()} if os.environ.get("HARNESS_BASE_IMAGE") else {}


def proxy_arguments(in_virtual_machine: bool) -> dict[str, str]:
    """The user's proxy variables. Docker gives these to every step of a build, and keeps them out of the image."""
    arguments = {}
    for name in _PROXY_VARIABLES:
        if value := os.environ.get(name) or os.environ.get(name.upper()):
            if in_virtual_machine and name != "no_proxy":  # whose loopback is not the user's
                value = re.sub(r"(^|//|@)(localhost|127\.0\.0\.1)(?=[:/]|$)", r"\1host.docker.internal", value)
            arguments[name] = arguments[name.upper()] = value
    return arguments


def build_context(plugin: Plugin, processor: str) -> io.BytesIO:
    """A tar file. The environment's files stand apart, so that editing code reuses the environment's layer."""
    files = {file.relative_to(plugin.folder).as_posix(): file for file in plugin.code_files()}
    generated = {}
    if not plugin.needs_container:
        files = {
            **{name: resources.CONTAINERS / name for name in _RECIPE},
            **{f"sdk/{file.relative_to(resources.SDK).as_posix()}": file for file in source_files(resources.SDK)},
            **{f"plugin/{name}": file for name, file in files.items()},
        }
        described = build_files(plugin.folder, plugin.missing_packages.get(linux_platform(processor), []))
        generated = {f"environment/{name}": content for name, content in described.items()}
        authorities = Path(os.environ.get("SSL_CERT_FILE", ""))
        generated["authorities.pem"] = authorities.read_bytes() if authorities.is_file() else b""
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, content in {**{name: file.read_bytes() for name, file in files.items()}, **generated}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.mode = 0o755 if name in files and os.access(files[name], os.X_OK) else 0o644
            archive.addfile(member, io.BytesIO(content))
    context.seek(0)
    return context


def confinement_flags(name: str, sandbox: Sandbox, security: tuple[str, ...]) -> list[str]:
    """The flags of `docker run` and `podman run` that work on every engine."""
    variables = {**worker_variables(sandbox), "HOME": "/tmp", "TMPDIR": "/tmp"}
    return [
        *("--interactive", "--name", name, "--label", f"{LABEL}={sandbox.inputs}", "--log-driver", "none"),
        *("--network", "none", "--read-only", "--cap-drop", "ALL", "--tmpfs", "/tmp:exec,mode=1777"),
        *(part for option in security for part in ("--security-opt", option)),
        *("--mount", f"type=bind,{quoted(f'source={sandbox.inputs}')},target={INPUT_DIR},readonly"),
        *("--mount", f"type=bind,{quoted(f'source={sandbox.outputs}')},target={OUTPUT_DIR}"),
        *(part for variable, value in variables.items() for part in ("--env", f"{variable}={value}")),
    ]


def quoted(field: str) -> str:
    """Quote a field of --mount, which engines read as a line of CSV."""
    return '"' + field.replace('"', '""') + '"'
