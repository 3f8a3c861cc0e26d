"""The store: immutable Parquet files in `<task key>/<split key>/`, each named by the hash of its bytes.

There is no database and no lock, so any number of runs can share it over a network file system.
"""

import contextlib
import json
import os
import socket
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from harness.digests import digest
from harness.engine.storing import parquet
from harness.engine.storing.entries import Entry, Key, precedence
from harness.errors import InputError, MachineError
from harness.progress import Progress

FORMAT_VERSION = 1
FLUSH_SECONDS = 15.0
_MARK = "store.json"


@dataclass
class _Additions:
    """What this process has added to a partition that is still in progress."""

    entries: list[Entry] = field(default_factory=list)
    saved: int = 0
    files: list[Path] = field(default_factory=list)


class Store:
    def __init__(self, folder: Path, progress: Progress, read_only: bool = False) -> None:
        self.folder, self._progress, self._read_only = folder, progress, read_only
        self._open: dict[str, _Additions] = {}
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._fault: MachineError | None = None
        self._check_format()
        if not read_only and not (folder / _MARK).exists():
            self._write(folder / _MARK, json.dumps({"format_version": FORMAT_VERSION}).encode())

    def has(self, partition: str) -> bool:
        return (self.folder / partition).exists()

    def read(self, partition: str, with_rankings: bool = True) -> dict[Key, Entry]:
        """The entries of one task and outer split. Rankings' orders are large, and can be left undecoded."""
        entries: dict[Key, Entry] = {}
        for path in sorted((self.folder / partition).glob("*")):
            if path.suffix == ".tmp":
                self._remove_if_abandoned(path)
            elif path.suffix == ".parquet":
                try:
                    content = self._intact(path)
                except FileNotFoundError:  # another run has just merged it into a new file
                    return self.read(partition, with_rankings)
                for entry in parquet.decode(content, with_rankings) if content else ():
                    if entry.key not in entries or precedence(entry) > precedence(entries[entry.key]):
                        entries[entry.key] = entry
        return entries

    def add(self, partition: str, entry: Entry) -> None:
        with self._lock:
            self._open.setdefault(partition, _Additions()).entries.append(entry)
        if self._fault:
            raise self._fault

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                due = [(name, added, added.entries[added.saved :]) for name, added in self._open.items()]
            for name, added, entries in due:
                if entries:
                    added.files.append(self._write_file(name, entries))
                    added.saved += len(entries)

    def finish(self, partition: str) -> None:
        """Put all that was added to a partition in one file, as a long study would otherwise make millions."""
        with self._flushing:
            with self._lock:
                added = self._open.pop(partition, None)
            if added:
                merged = self._write_file(partition, added.entries)
                for path in set(added.files) - {merged}:
                    path.unlink(missing_ok=True)

    @contextlib.contextmanager
    def saving(self) -> Iterator[None]:
        """Flush at intervals, and however the block ends."""
        done = threading.Event()

        def flush_at_intervals() -> None:
            try:
                while not done.wait(FLUSH_SECONDS):
                    self.flush()
            except MachineError as fault:
                self._fault = fault

        threading.Thread(target=flush_at_intervals, daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self.flush()

    def _check_format(self) -> None:
        mark = self.folder / _MARK
        try:
            # Listed first: a run that is making the store writes the mark before anything else.
            names = [path.name for path in self.folder.iterdir()] if self.folder.exists() else []
            if not mark.exists() and any(not name.startswith(".") for name in names):
                raise InputError(f"{self.folder} holds files, but is not a store.", "Choose another folder with -o.")
            version = json.loads(mark.read_bytes())["format_version"] if mark.exists() else FORMAT_VERSION
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"Cannot read {mark}: {error}.", f'It should hold {{"format_version": {FORMAT_VERSION}}}.'
            ) from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"The store {self.folder} has format {version}, and this release reads format {FORMAT_VERSION}.",
                "Upgrade omics-harness.",
            )

    def _intact(self, path: Path) -> bytes | None:
        try:
            content = path.read_bytes()
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not path.is_symlink():
                raise
            raise MachineError(f"Cannot read {path}: {error.strerror}.", "Mend that and run again.") from None
        if digest(content) == path.stem:
            return content
        if self._read_only:
            self._progress.warning(f"{path} is damaged. A run will compute its fits again.")
        else:
            self._progress.warning(f"{path} is damaged. It is renamed to .damaged, and its fits are computed again.")
            with contextlib.suppress(FileNotFoundError):
                path.rename(path.with_suffix(".damaged"))
        return None

    def _write_file(self, partition: str, entries: list[Entry]) -> Path:
        content = parquet.encode(entries)
        self._write(path := self.folder / partition / f"{digest(content)}.parquet", content)
        return path

    def _write(self, path: Path, content: bytes) -> None:
        temporary = path.with_name(f".{socket.gethostname()}.{os.getpid()}.{uuid.uuid4().hex}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        except OSError as error:
            with contextlib.suppress(OSError):
                temporary.unlink()
            raise MachineError(
                f"Cannot write to the store {self.folder}: {error.strerror}.",
                "Mend that, then run the same command to resume. What is stored is safe.",
            ) from None

    def _remove_if_abandoned(self, temporary: Path) -> None:
        host, _, pid = temporary.name.rsplit(".", 2)[0].rpartition(".")
        may_remove = not self._read_only and host == f".{socket.gethostname()}" and pid.isdigit()
        if may_remove and not psutil.pid_exists(int(pid)):
            temporary.unlink(missing_ok=True)
