"""`harness plugin build --export DIR`: images as files, for a cluster that has no Docker and no network."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

from harness.api.algorithms import find_plugins
from harness.errors import InputError, MachineError
from harness.progress import Progress
from harness.workers.registry import Registry
from harness.workers.runtimes import archives
from harness.workers.runtimes.engine import ContainerEngine
from harness.workers.startup import build_missing

_ENGINES = ("docker", "podman")


def export_images(
    folder: Path,
    names: Sequence[str] = (),
    runtime: str = "auto",
    plugin: Sequence[Path] = (),
    progress: Progress | None = None,
) -> list[Path]:
    """Build the images of the named plugins, or of all, and write those that the folder lacks."""
    progress = progress or Progress()
    registry, plugins = find_plugins(names, plugin)
    engine = _engine(registry, runtime)
    files = {found: folder / f"{archives.file_stem(found, engine.processor())}.tar" for found in plugins}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for found, file in files.items():
            if not file.exists():
                build_missing(engine, [found], progress)
                progress.notice(f"Writing {file}.")
                archives.save(engine, found, folder, partial(progress.building, found.name))
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.", "Choose another with --export.") from None
    finally:
        progress.pause()
    return list(files.values())


def _engine(registry: Registry, name: str) -> ContainerEngine:
    if name in _ENGINES:
        return cast(ContainerEngine, registry.runtime(name))
    if name not in ("auto", "apptainer"):  # Apptainer reads what either engine writes
        raise InputError(f"The {name} runtime has no images to export.", "Leave out --runtime.")
    for engine in map(registry.unchecked_runtime, _ENGINES):
        if engine.problem() is None:
            return cast(ContainerEngine, engine)
    raise MachineError(
        "Exporting needs Docker or Podman, and neither works here; `harness doctor` says why.",
        "Export on another machine, or use --runtime local on the cluster, which needs no images.",
    )
