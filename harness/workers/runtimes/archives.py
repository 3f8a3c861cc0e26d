"""Images as files, for machines that can neither build nor pull them."""

import os
import platform
import shlex
import tempfile
from pathlib import Path

from harness import resources
from harness.digests import digest
from harness.workers.manifest import Plugin
from harness.workers.runtime import Report
from harness.workers.runtimes import images
from harness.workers.runtimes.building import run_build_step
from harness.workers.runtimes.engine import ContainerEngine


def file_stem(plugin: Plugin, processor: str | None = None) -> str:
    """The name changes with the plugin's code and the processor, so a wrong image is never taken for the right one."""
    return f"{plugin.name}-{digest(images.image_name(plugin))[:16]}-{_processor(processor)}"


def cached_images() -> Path:
    return resources.cache_dir() / "images"


def find(plugin: Plugin, *suffixes: str) -> Path | None:
    given = os.environ.get("HARNESS_IMAGES")
    folders = [Path(given).absolute(), cached_images()] if given else [cached_images()]
    paths = (folder / f"{file_stem(plugin)}{suffix}" for suffix in suffixes for folder in folders)
    return next((path for path in paths if os.access(path, os.R_OK)), None)


def linked(archive: Path, folder: Path) -> Path:
    """Link the archive into a folder with a plain name, because Apptainer and Podman cut a path at a colon."""
    link = folder / archive.name
    link.symlink_to(archive)
    return link


def save(engine: ContainerEngine, plugin: Plugin, folder: Path, report: Report) -> Path:
    """Write an image that `docker` or `podman` holds. The file appears whole or not at all."""
    archive = folder / f"{file_stem(plugin, engine.processor())}.tar"
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as temporary:
        partial = Path(temporary, "image.tar")
        run_build_step(plugin, [engine.name, "save", "--output", str(partial), images.image_name(plugin)], report)
        partial.chmod(0o644)  # so that a group can share one copy
        partial.replace(archive)
    return archive


def how_to_export(plugin: Plugin) -> str:
    name = plugin.name if plugin.folder.is_relative_to(resources.PLUGINS) else shlex.quote(str(plugin.folder))
    return (
        f"On an {_processor()} machine with Docker or Podman, and the same release of omics-harness, run "
        f"`harness plugin build {name} --export DIR`. Copy DIR here and name it in HARNESS_IMAGES, or put "
        f"{file_stem(plugin)}.tar in {cached_images()}."
    )


def _processor(name: str | None = None) -> str:
    """One name for each kind, which Linux, macOS and Podman call differently. The default is this machine's."""
    name = name or platform.machine()
    return {"aarch64": "arm64", "amd64": "x86_64"}.get(name, name)
