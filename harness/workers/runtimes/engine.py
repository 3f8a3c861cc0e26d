"""What Docker and Podman share: a trial container proves that the engine can run a worker.

An engine that answers may still be unable to. One in a snap or a virtual machine sees only some of the user's folders,
SELinux denies mounts, and a snap cannot start any program under `no-new-privileges`.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from harness import resources
from harness.digests import digest
from harness.workers.runtime import Runtime, Sandbox
from harness.workers.runtimes.images import INPUT_DIR, OUTPUT_DIR
from harness.workers.scratch import scratch_folder

# The values of --security-opt to try, the strictest first. The alternative to `label=disable` is to relabel the
# user's folders. Without `no-new-privileges` a worker still has no capability to gain, as all are dropped.
_SECURITY = (("no-new-privileges",), ("no-new-privileges", "label=disable"), (), ("label=disable",))
_TRIAL_SECONDS = 120
_TRIAL_MEMORY_BYTES = 256 << 20


@dataclass(frozen=True)
class Adaptation:
    """How containers are started on this machine."""

    scratch: Path
    security: tuple[str, ...] = _SECURITY[0]


class ContainerEngine(Runtime, ABC):
    def __init__(self) -> None:
        self.adaptation = Adaptation(Path(tempfile.gettempdir()))
        self._proven_for: list[Path] = []

    @abstractmethod
    def problem(self) -> str | None:
        """Why the engine does not answer; None if it does."""

    @abstractmethod
    def capacity(self) -> tuple[int, int]:
        """The engine's cores and bytes of memory, which in a virtual machine are not the user's."""

    @abstractmethod
    def processor(self) -> str:
        """The engine's kind of processor. An Intel Python on Apple silicon takes the machine for another."""

    @abstractmethod
    def _identity(self) -> object:
        """The facts about the engine that decide whether an earlier trial still holds."""

    @abstractmethod
    def _trial_image(self) -> str | None:
        """An image with a shell, or None if the trial must wait until one is built."""

    @abstractmethod
    def _run_command(self, container: str, sandbox: Sandbox, security: tuple[str, ...]) -> list[str]:
        """The command that starts a worker's container, up to the image's name."""

    @abstractmethod
    def _remove(self, container: str) -> None: ...

    def prove(self, scratch: Path | None = None, afresh: bool = False) -> str | None:
        """Find an adaptation that works, or say why none does. It is remembered, so that later runs start no trial."""
        folders = [scratch.absolute()] if scratch else [Path(tempfile.gettempdir()), Path.home()]
        if folders == self._proven_for and not afresh:
            return None
        key = digest(self._identity(), shutil.which(self.name), os.getuid(), [str(folder) for folder in folders])
        adaptation = None if afresh else self._remembered(key)
        if adaptation is None:
            try:
                if (image := self._trial_image()) is None:
                    return None
                adaptation = self._search(image, folders)
            except Refusal as refusal:
                self._forget()
                return str(refusal)
            self._remember(key, adaptation)
        self.adaptation, self._proven_for = adaptation, folders
        return None

    def recheck(self) -> str | None:
        """Repeat the trial when a worker fails, since the engine may have changed since it was proven."""
        try:
            image = self._trial_image()
            problem = self._try(image, self.adaptation) if image else None
        except Refusal as refusal:
            problem = str(refusal)
        if problem:
            self._forget()
        return problem

    def state(self) -> str:
        """What the trial showed, in words for `harness doctor`."""
        if not self._proven_for:
            return "answers, though it has no image to try yet"
        security = self.adaptation.security
        changes = []
        if "no-new-privileges" not in security:
            changes.append("without no-new-privileges")
        if "label=disable" in security:
            changes.append("without SELinux labels")
        return " ".join(["works", " and ".join(changes)]).strip()

    def _search(self, image: str, folders: list[Path]) -> Adaptation:
        """The first folder that works, with the strictest options that do."""
        refusals: list[str] = []
        for folder in folders:
            if refusals and not os.access(folder, os.W_OK):
                continue
            strictest, *between, laxest = (Adaptation(folder, security) for security in _SECURITY)
            if self._try(image, strictest) is None:
                return strictest
            if (refusal := self._try(image, laxest)) is None:
                return next((laxer for laxer in between if self._try(image, laxer) is None), laxest)
            refusals.append(refusal)
        raise Refusal(refusals[0])

    def _try(self, image: str, adaptation: Adaptation) -> str | None:
        """Copy a file from a worker's input folder to its output folder. Gives the engine's reason if that fails."""
        container = f"harness-trial-{uuid.uuid4().hex[:12]}"
        with scratch_folder(adaptation.scratch) as folder:
            sandbox = Sandbox(folder / "inputs", folder / "outputs", folder, _TRIAL_MEMORY_BYTES)
            sandbox.inputs.mkdir()
            sandbox.outputs.mkdir()
            (sandbox.inputs / "trial").touch()
            command = self._run_command(container, sandbox, adaptation.security)
            command += ["--rm", "--entrypoint", "/bin/sh", image, "-c", f"cat {INPUT_DIR}/trial > {OUTPUT_DIR}/trial"]
            try:
                done = subprocess.run(
                    command, input="", capture_output=True, text=True, errors="replace", timeout=_TRIAL_SECONDS
                )
            except subprocess.TimeoutExpired:
                self._remove(container)
                raise Refusal(f"a trial container did not end in {_TRIAL_SECONDS} seconds.") from None
            if done.returncode or not (sandbox.outputs / "trial").exists():
                message = _without_warnings(done.stderr) or "what it wrote did not arrive"
                return f"a trial container with a folder in {adaptation.scratch} failed: {message}"
        return None

    @property
    def _memory_file(self) -> Path:
        return resources.cache_dir() / "engines" / f"{self.name}-{socket.gethostname()}.json"

    def _remembered(self, key: str) -> Adaptation | None:
        with contextlib.suppress(OSError, ValueError, KeyError):
            scratch, *security = json.loads(self._memory_file.read_bytes())[key]
            return Adaptation(Path(scratch), tuple(security))
        return None

    def _remember(self, key: str, adaptation: Adaptation) -> None:
        with contextlib.suppress(OSError):
            self._memory_file.parent.mkdir(parents=True, exist_ok=True)
            self._memory_file.write_text(json.dumps({key: [str(adaptation.scratch), *adaptation.security]}))

    def _forget(self) -> None:
        with contextlib.suppress(OSError):
            self._memory_file.unlink()


def _without_warnings(log: str) -> str:
    return " ".join(line.strip() for line in log.splitlines() if not line.startswith("WARNING")).strip()[-400:]


class Refusal(Exception):
    """The engine cannot run a container in any way. The message says why."""
