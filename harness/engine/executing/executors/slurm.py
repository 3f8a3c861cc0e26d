"""`--executor slurm`: a Parsl configuration made from the study file's `cluster` settings."""

import math
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from harness.engine.executing.executors.kernel import controller_address
from harness.engine.executing.executors.remote import RemoteExecutor
from harness.engine.executing.sharding import Piece
from harness.engine.executor import Workload
from harness.errors import InputError, MachineError

if TYPE_CHECKING:
    from parsl import Config

DEFAULTS = {"nodes": 1, "cores": 8, "walltime": "04:00:00"}
_COMMAND_SECONDS = 120
_HARNESS_BYTES = 512 << 20  # beside each worker, for the process that prepares its data
# If this run is itself in a job, the jobs that it submits must not take that job's size for their own.
_INHERITED = ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_PER_TASK")


class SlurmExecutor(RemoteExecutor):
    def check(self, settings: Mapping[str, Any], memory_bytes: int) -> None:
        super().check(settings, memory_bytes)
        if "config" in settings:
            raise InputError("`config` under `cluster:` is for --executor parsl.", "Use that, or remove the key.")
        controller_address(settings)
        settings = {**DEFAULTS, **settings}
        if not _minutes(settings["walltime"]):
            raise InputError("The walltime under `cluster:` is zero.", "Give one such as 04:00:00.")
        if "," in (cluster := _cluster(settings) or "") or cluster == "all":
            raise InputError(
                f"--clusters={cluster} under `cluster:` names several clusters, whose job numbers can be the same.",
                "Name one of them.",
            )
        if shutil.which("sbatch") is None:
            raise InputError(
                "--executor slurm needs the `sbatch` command, which is not on PATH.",
                "Run this on the cluster's login node, or use --executor local.",
            )
        flags = [f"--time={_minutes(settings['walltime'])}", "--nodes=1", *_flags(settings, memory_bytes)]
        trial = ["sbatch", "--test-only", *flags, "--wrap=true"]
        try:
            answer = subprocess.run(trial, capture_output=True, text=True, errors="replace", timeout=_COMMAND_SECONDS)
        except subprocess.TimeoutExpired:
            raise MachineError("SLURM does not answer.", "Try again when `sinfo` works.") from None
        if answer.returncode:
            raise InputError(
                f"SLURM refuses a job with {' '.join(flags)}:\n  {answer.stderr.strip()}",
                "Correct the settings under `cluster:` in the study file, or --memory. `sinfo` lists the partitions.",
            )

    def cores(self, workload: Workload) -> int:
        settings = {**DEFAULTS, **workload.settings}
        return settings["nodes"] * settings["cores"]

    def config(self, workload: Workload, pieces: Sequence[Piece]) -> "Config":
        from parsl import Config, HighThroughputExecutor
        from parsl.launchers import SimpleLauncher
        from parsl.providers import SlurmProvider

        for name in _INHERITED:
            os.environ.pop(name, None)
        settings = {**DEFAULTS, **workload.settings}
        cores, width = settings["cores"], batch_cores(pieces, settings["nodes"], settings["cores"])
        # A job is one node, so that each starts as soon as there is room for it.
        provider = SlurmProvider(
            clusters=_cluster(settings),  # Parsl needs it to watch and to cancel the jobs
            init_blocks=0,
            max_blocks=settings["nodes"],
            walltime=f"0:{_minutes(settings['walltime'])}:0",
            scheduler_options="".join(f"#SBATCH {flag}\n" for flag in _flags(settings, workload.limits.memory_bytes)),
            worker_init=f"export PARSL_CORES={cores}",
            exclusive=False,
            launcher=SimpleLauncher(),
            cmd_timeout=_COMMAND_SECONDS,
        )
        executor = HighThroughputExecutor(
            label="harness",
            provider=provider,
            address=controller_address(settings),
            cores_per_worker=width,
            max_workers_per_node=cores // width,
            heartbeat_period=10,
            heartbeat_threshold=60,
        )
        # This strategy gives idle jobs back while the last batches finish.
        return Config([executor], strategy="htex_auto_scale", max_idletime=60)


def batch_cores(pieces: Sequence[Piece], nodes: int, cores: int) -> int:
    """The cores for each batch: the fewest with which the heaviest batch does not hold up the whole study."""
    needed = max(piece.weight for piece in pieces) * nodes * cores / sum(piece.weight for piece in pieces)
    return next((width for width in range(1, cores) if width >= needed and cores % width == 0), cores)


def _flags(settings: Mapping[str, Any], memory_bytes: int) -> list[str]:
    """The flags for sbatch. They need no quoting, as the study's schema allows no space, quote or line break."""
    flags = [f"--{key}={settings[key]}" for key in ("partition", "account") if key in settings]
    flags.append(f"--cpus-per-task={settings['cores']}")
    options = settings.get("options", [])
    if memory_bytes and not any(option.partition("=")[0] in ("--mem", "--mem-per-cpu") for option in options):
        flags.append(f"--mem={settings['cores'] * (memory_bytes + _HARNESS_BYTES) >> 20}M")
    return [*flags, *options]


def _cluster(settings: Mapping[str, Any]) -> str | None:
    """The cluster that the options send jobs to, at a site that has several."""
    options = dict(option.partition("=")[::2] for option in settings.get("options", []))
    return options.get("--clusters") or options.get("--cluster")


def _minutes(walltime: str) -> int:
    days, _, clock = walltime.rpartition("-")
    hours, minutes, seconds = map(int, clock.split(":"))
    return (int(days or 0) * 24 + hours) * 60 + minutes + math.ceil(seconds / 60)
