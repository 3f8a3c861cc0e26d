"""The input files of a finished run: where they are now, and whether they are still the same."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.engine.planning.study_file import Document
from harness.errors import InputError, listing
from harness.option_types import map_paths
from harness.options import TaskSpec


@dataclass
class RunInputs:
    folder: Path  # the run's
    hashes: Mapping[str, str]  # as the run recorded them, by path
    moves: dict[Path, Path] = field(default_factory=dict)  # the folders that have moved: old -> new

    def relocated(self, study: Document) -> Document:
        """The study with each path that leads nowhere replaced by the same path in the run's new surroundings."""
        return map_paths(study, self._find) | {"plugin": [str(self._find(Path(folder))) for folder in study["plugin"]]}

    def require_unchanged(self, now: Mapping[str, str], spec: TaskSpec, options: Mapping[str, Any]) -> None:
        """Refuse files that differ from the run's. Those that `options` name again are meant as they are now."""
        named: list[Path] = []
        map_paths([getattr(spec, key, None) for key, value in options.items() if value is not None], named.append)
        expected = {self._moved(Path(file)): sha for file, sha in self.hashes.items() if Path(file).is_absolute()}
        changed = [file for file, sha in expected.items() if now.get(str(file), sha) != sha]
        if changed := [file for file in changed if not any(_is_named_by(file, path) for path in named)]:
            raise InputError(
                f"The run's scores would not be this model's, as it read another version of {listing(changed, 3)}.",
                "Restore the file, or repeat the run. To train on it as it has changed, name it again with its flag.",
            )

    def _find(self, path: Path) -> Path:
        if _exists(path):
            return path
        # A project moves with its results, so the file lies as before in one of the folders around the run.
        surroundings = [*self.folder.absolute().parents, Path.cwd()]
        for old in reversed(path.parents):
            for new in surroundings:
                if _exists(found := new / path.relative_to(old)):
                    self.moves[old] = new
                    return found
        return path

    def _moved(self, file: Path) -> Path:
        places = (new / file.relative_to(old) for old, new in self.moves.items() if file.is_relative_to(old))
        return file if file.exists() else next(filter(Path.exists, places), file)


def _exists(path: Path) -> bool:
    """A path may be a pattern, or name a sheet after a `#`."""
    return path.exists() or _without_sheet(path).is_file() or any(glob.iglob(str(path)))  # noqa: PTH207


def _is_named_by(file: Path, path: Path) -> bool:
    return file.is_relative_to(_without_sheet(path)) or file.match(str(path))


def _without_sheet(path: Path) -> Path:
    return path.parent / path.name.partition("#")[0]
