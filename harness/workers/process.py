"""One running worker: its pipes, its log and its limits."""

import contextlib
import json
import os
import select
import signal
import subprocess
import time
from typing import Any

import psutil

from harness.documents import schema_problem
from harness.workers.failure import FitFailure, Killed
from harness.workers.process_tree import process_tree
from harness.workers.runtime import Launch, Sandbox

Message = dict[str, Any]

LOG_BYTES = 8000
MAX_REPLY_BYTES = 1 << 20
_WATCH_SECONDS = 0.2
_RELAY_SECONDS = 0.25
_EXIT_SECONDS = 10


class WorkerProcess:
    def __init__(self, launch: Launch, sandbox: Sandbox) -> None:
        self.launch, self.sandbox = launch, sandbox
        self.core: int | None = None
        self.peak_memory_bytes = 0
        self._log = b""
        self._process = subprocess.Popen(
            launch.command,
            env=launch.environment,
            cwd=sandbox.temporary,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C, and a group that can be ended whole
        )
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._pipes = [pipe for pipe in pipes if pipe]
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        os.set_blocking(self._stderr, False)
        self._poller = select.poll()
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)

    @property
    def log(self) -> str:
        """The end of what the worker has printed since `clear_log`."""
        return self._log.decode(errors="replace").strip()

    def clear_log(self) -> None:
        self._read_log()
        self._log = b""

    def pin(self, core: int | None) -> None:
        """Confine every thread to one core. Threads and children that start later inherit that."""
        if core is None or core == self.core or not self.launch.limit_from_outside:
            return
        for process in process_tree(self._process.pid):
            with contextlib.suppress(psutil.Error):
                for thread in process.threads():
                    with contextlib.suppress(OSError):
                        os.sched_setaffinity(thread.id, {core})
        self.core = core

    def ask(self, request: Message, deadline: float) -> Message:
        """Send a request and wait for its reply, until `deadline` on the monotonic clock."""
        if problem := schema_problem(request, f"{request['type']}.request"):
            raise RuntimeError(f"the harness made a request that breaks the contract: {problem}")
        with contextlib.suppress(BrokenPipeError):  # reading will say how it died
            os.write(self._stdin, json.dumps(request).encode() + b"\n")
        line = self._read_line(deadline)
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            raise self._failure("invalid_output", f"the reply is not one line of JSON: {line[:80]!r}") from None
        if problem := schema_problem(reply, f"{request['type']}.reply"):
            raise self._failure("invalid_output", f"the reply breaks the contract: {problem}")
        self.peak_memory_bytes = max(self.peak_memory_bytes, reply.get("peak_memory_bytes", 0))
        if reply["status"] != "ok":
            raise self._failure(reply["status"], reply.get("message", "the worker gave no reason"))
        return reply

    def kill(self) -> None:
        """End the worker and all that it started. Any thread may call this."""
        if self._process.returncode is None:
            for process in process_tree(self._process.pid):
                with contextlib.suppress(psutil.Error):
                    process.kill()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self.launch.stop()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in self._pipes:
            pipe.close()

    def _read_line(self, deadline: float) -> bytes:
        line = b""
        next_watch = time.monotonic() + _WATCH_SECONDS
        while b"\n" not in line:
            for descriptor, _ in self._poller.poll(max(min(deadline, next_watch) - time.monotonic(), 0) * 1000):
                if descriptor == self._stderr:
                    self._read_log()
                elif chunk := os.read(self._stdout, 1 << 16):
                    line += chunk
                else:
                    raise self._death()
            if len(line) > MAX_REPLY_BYTES:
                raise self._failure("invalid_output", "the worker flooded its standard output")
            now = time.monotonic()
            if b"\n" not in line and now >= deadline:
                raise self._failure("timeout", "the time limit passed; raise it with --timeout")
            if b"\n" not in line and now >= next_watch:
                self._watch()
                next_watch = now + _WATCH_SECONDS
        return line

    def _watch(self) -> None:
        if self._process.poll() is not None:  # a child of the worker can keep the pipes open after it has died
            raise self._death()
        if self.launch.limit_from_outside:
            held = 0
            for process in process_tree(self._process.pid):
                with contextlib.suppress(psutil.Error):
                    held += process.memory_info().rss
            self.peak_memory_bytes = max(self.peak_memory_bytes, held)
            if held > self.sandbox.memory_bytes:
                raise self._out_of_memory()

    def _read_log(self) -> None:
        with contextlib.suppress(BlockingIOError, KeyError):
            if chunk := os.read(self._stderr, 1 << 16):
                self._log = (self._log + chunk)[-LOG_BYTES:]
            else:
                self._poller.unregister(self._stderr)

    def _death(self) -> FitFailure:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return self._failure("crashed", "the worker closed its standard output")
        if self.launch.ran_out_of_memory():
            return self._out_of_memory()
        number = -status if status < 0 else status - 128
        if number in signal.valid_signals():
            message = f"the worker died of signal {number} ({signal.strsignal(number)})"
            return self._failure("crashed", message, Killed if number == signal.SIGKILL else FitFailure)
        return self._failure("crashed", f"the worker exited with status {status}")

    def _out_of_memory(self) -> FitFailure:
        return self._failure(
            "out_of_memory",
            f"it needed more than {self.sandbox.memory_bytes / (1 << 30):.2g} GB; "
            "raise --memory if there is more, or select fewer features with --ranker",
        )

    def _failure(self, status: str, message: str, kind: type[FitFailure] = FitFailure) -> FitFailure:
        if not self.launch.limit_from_outside:
            self._await_relayed_log()
        self._read_log()
        return kind(status, message, self.log)

    def _await_relayed_log(self) -> None:
        """Wait for the rest of the log. A container engine relays it separately, so the reply can arrive first."""
        poller, deadline = select.poll(), time.monotonic() + 4 * _RELAY_SECONDS
        poller.register(self._stderr, select.POLLIN)
        while time.monotonic() < deadline and poller.poll(1000 * _RELAY_SECONDS) == [(self._stderr, select.POLLIN)]:
            self._read_log()
