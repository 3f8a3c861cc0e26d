"""Workers in Apptainer containers, made from the same images as Docker's. It needs no root and no cgroups."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from harness.errors import MachineError
from harness.workers.manifest import Plugin
from harness.workers.runtime import Launch, Report, Sandbox, worker_variables
from harness.workers.runtimes import archives, images
from harness.workers.runtimes.building import build_lock, run_build_step
from harness.workers.runtimes.docker import DockerRuntime
from harness.workers.runtimes.podman import PodmanRuntime

_CONFINED = ("--containall", "--no-privs", "--no-eval", "--no-mount", "bind-paths,cwd,home,hostfs", "--pwd", "/tmp")
_NO_NETWORK = ("--net", "--network", "none")
_SYSTEM_FOLDERS = ("bin", "lib", "lib64", "usr")


class ApptainerRuntime:
    name = "apptainer"

    @cached_property
    def _trial(self) -> tuple[tuple[str, ...], str | None]:
        """The network flags that work here, or the reason why no container starts. Sites may forbid `--net`."""
        with _empty_image() as image:
            for flags in (_NO_NETWORK, ()):
                if (trial := _run_true(image, *flags)).returncode == 0:
                    return flags, None
        return (), f"it cannot start a container: {trial.stderr.strip()[-300:]}"

    def problem(self) -> str | None:
        if shutil.which("apptainer") is None:
            return "the `apptainer` command is not installed. On a cluster, try `module load apptainer`."
        return self._trial[1]

    def enforced(self) -> list[str]:
        return ["one_cpu", "memory", *(["no_network"] if self._trial[0] else []), "isolated_files"]

    def is_built(self, plugin: Plugin) -> bool:
        return _image(plugin) is not None

    def build(self, plugin: Plugin, report: Report) -> None:
        with build_lock(f"apptainer-{plugin.name}", report):
            if self.is_built(plugin):
                return
            folder = archives.cached_images()
            folder.mkdir(exist_ok=True)
            prefix = f".building-{archives.file_stem(plugin)}-"
            for abandoned in folder.glob(f"{prefix}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            # Unpacking takes gigabytes, which a login node's /tmp may not have.
            with tempfile.TemporaryDirectory(prefix=prefix, dir=folder, ignore_cleanup_errors=True) as temporary:
                source = _source(plugin, Path(temporary), report)
                suffix, flags = (".sif", _sif_flags()) if _mounts_sif() else (".sandbox", ["--sandbox", "--fix-perms"])
                image = Path(temporary, archives.file_stem(plugin) + suffix)
                command = ["apptainer", "build", "--disable-cache", *flags, str(image), source]
                run_build_step(plugin, command, report, {"APPTAINER_TMPDIR": temporary, **os.environ})
                image.rename(folder / image.name)

    def launch(self, plugin: Plugin, sandbox: Sandbox) -> Launch:
        flags = [*_CONFINED, *self._trial[0], "--workdir", str(sandbox.temporary)]  # or /tmp would hold 64 MB
        flags += ["--mount", f"type=bind,{images.quoted(f'source={sandbox.inputs}')},target={images.INPUT_DIR},ro"]
        flags += ["--mount", f"type=bind,{images.quoted(f'source={sandbox.outputs}')},target={images.OUTPUT_DIR}"]
        flags += ["--home", "/tmp"]
        variables = {**worker_variables(sandbox), "TMPDIR": "/tmp"}
        return Launch(
            ["apptainer", "--silent", "run", *flags, str(_image(plugin))],
            {**_environment(), **{f"APPTAINERENV_{name}": value for name, value in variables.items()}},
            images.INPUT_DIR,
            images.OUTPUT_DIR,
            limit_from_outside=True,  # Apptainer's own limits need cgroups, which a batch job seldom lets it make
        )


def _image(plugin: Plugin) -> Path | None:
    return archives.find(plugin, ".sandbox", ".sif")


def _source(plugin: Plugin, temporary: Path, report: Report) -> str:
    """Where to convert the image from: an exported file, an engine on this machine, or the image's registry."""
    if archive := archives.find(plugin, ".tar"):
        return f"docker-archive:{archives.linked(archive, temporary)}"
    for engine in (DockerRuntime(), PodmanRuntime()):
        if engine.problem() is None:
            engine.build(plugin, report)
            return f"docker-archive:{archives.save(engine, plugin, temporary, report)}"
    if plugin.image:
        return f"docker://{plugin.image}"
    raise MachineError(
        f"There is no image of the plugin '{plugin.name}' here, and neither Docker nor Podman to build one.",
        archives.how_to_export(plugin),
    )


def _sif_flags() -> list[str]:
    """Ask for light compression, which saves minutes. Apptainer has this flag from version 1.4."""
    known = "--mksquashfs-args" in _apptainer("build", "--help").stdout
    return ["--mksquashfs-args", "-comp gzip -Xcompression-level 1"] if known else []


def _mounts_sif() -> bool:
    """Whether this user can mount a SIF file. If not, Apptainer fails or unpacks the image for every worker."""
    with _empty_image() as image:
        _apptainer("build", str(sif := image.with_suffix(".sif")), str(image))
        trial = _run_true(sif)
    return trial.returncode == 0 and "temporary sandbox" not in trial.stderr


@contextmanager
def _empty_image() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary:
        for name in (*_SYSTEM_FOLDERS, "dev", "etc", "proc", "sys", "tmp", "var/tmp"):
            Path(temporary, "image", name).mkdir(parents=True)
        yield Path(temporary, "image")


def _run_true(image: Path, *flags: str) -> subprocess.CompletedProcess[str]:
    """Run `true` in an empty image, with this machine's programs mounted into it."""
    borrowed = ",".join(f"/{name}" for name in _SYSTEM_FOLDERS if Path("/", name).exists())
    return _apptainer("exec", *_CONFINED, *flags, "--bind", borrowed, str(image), "/bin/true")


def _apptainer(*arguments: str) -> subprocess.CompletedProcess[str]:
    command, environment = ["apptainer", *arguments], _environment()
    return subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )


def _environment() -> dict[str, str]:
    """The variables without Apptainer's own. A site's APPTAINER_BIND would show the worker the user's files."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("APPTAINER", "SINGULARITY"))}
