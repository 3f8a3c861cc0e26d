"""The output folder. Only what the harness wrote, unchanged since, is ever replaced; all else is kept."""

import contextlib
import hashlib
import itertools
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.errors import InputError, MachineError, listing
from harness.option_types import as_path
from harness.progress import Progress

_PRIVATE_FOLDER = ".harness"
_MARKS = {"run": "run.json", "model": "model.json", "prediction": "prediction.json", "ranking": "ranking.tsv"}
# These say when and how a run went, so they may differ between two runs with the same results.
_INCIDENTAL = ("run.json", "methods.md", "report.html")


class OutputFolder:
    def __init__(self, folder: str | Path, kind: str = "run") -> None:
        """Refuses a folder of someone else's files, or of another kind of output. Makes nothing."""
        self.path = path = as_path(folder, "output_dir")
        self.private = path / _PRIVATE_FOLDER
        self._record = self.private / "files.json"
        try:
            names = [entry.name for entry in path.iterdir()] if path.exists() else []
        except OSError as error:
            raise InputError(f"Cannot use {path} for output: {error.strerror}.", "Choose another with -o.") from None
        others = sorted(name for name in names if name != ".DS_Store")
        if others and _PRIVATE_FOLDER not in names:
            raise InputError(
                f"The output folder {path} holds files that the harness did not write: {listing(others, 4)}.",
                "Choose a new or empty folder with -o.",
            )
        if taken := [other for other, mark in _MARKS.items() if other != kind and mark in names]:
            raise InputError(f"{path} holds a {taken[0]}, so it cannot hold a {kind} too.", "Choose another with -o.")

    def make(self) -> None:
        try:
            self.private.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {self.path}: {error.strerror}.", "Choose another folder with -o.") from None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.make()
        lock = FileLock(self.private / "lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.path}.", "Wait for it, or choose another folder with -o."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}.", "Choose another with -o.") from None
        try:
            yield
        finally:
            lock.release()

    @contextlib.contextmanager
    def publishing(self, progress: Progress, whole: bool = True) -> Iterator[Path]:
        """A folder to write into, whose files take their places when the block ends well. Needs the lock.

        `whole` says that they are a run's full results: if they differ from the earlier ones, those go to history.
        """
        staging = self.private / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir()
            yield staging
            self._publish(staging, whole, progress)
        except OSError as error:
            raise MachineError(
                f"Cannot write the results to {self.path}: {error.strerror or error}.",
                "Mend that and run the same command. What is stored is safe.",
            ) from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _publish(self, staging: Path, whole: bool, progress: Progress) -> None:
        new = {
            path.relative_to(staging).as_posix(): _sha(path) for path in sorted(staging.rglob("*")) if path.is_file()
        }
        written = self._written()
        current = {name: _sha(self.path / name) for name in {**written, **new} if (self.path / name).is_file()}
        changed = [name for name in new if name in current and current[name] != new[name]]
        edited = [name for name in changed if current[name] not in written.get(name, ())]
        superseded = whole and any(name not in _INCIDENTAL for name in changed)
        earlier = [name for name in current if name in written or name in edited] if superseded else edited
        if earlier:
            numbered = (self.path / "history" / str(number) for number in itertools.count(1))
            kept = next(folder for folder in numbered if not folder.exists())
            for name in earlier:
                _move(self.path / name, kept / name)
                written.pop(name, None)
                with contextlib.suppress(OSError):
                    (self.path / name).parent.rmdir()
            progress.notice(f"The earlier {'results are' if superseded else 'files, edited since, are'} in {kept}.")
        # Both versions count as ours until all are in place, in case this is interrupted.
        self._save({**written, **{name: [sha, *written.get(name, ())] for name, sha in new.items()}})
        for name in new:
            _move(staging / name, self.path / name)
        self._save({**written, **{name: [sha] for name, sha in new.items()}})

    def _written(self) -> dict[str, list[str]]:
        try:
            return json.loads(self._record.read_bytes())
        except (FileNotFoundError, ValueError):  # then nothing counts as ours, and nothing is overwritten
            return {}

    def _save(self, written: dict[str, list[str]]) -> None:
        temporary = self._record.with_suffix(".tmp")
        temporary.write_text(json.dumps(written))
        temporary.replace(self._record)


def _sha(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
