"""How the stages after the fits grow: CPU time and peak memory at ten times the genes, samples or models."""

import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import report

from harness.evaluation.stability import sma_counts
from harness.results.scores import metrics_table, summary_table
from harness.results.uncertainty import Uncertainty

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.results.simulation import made_up, noise, simulated_task, statistics

MOST_TIME, MOST_MEMORY = 15, 12

Stage = Callable[[], object]


def stability(genes: int) -> Stage:
    """Ten splits' inner selections of 1,000 genes, of which a twentieth come in correlated clusters."""
    random = np.random.default_rng(1)
    values = random.normal(size=(genes, 100)).astype(np.float32)
    values[::20] = values[1:51][np.arange(len(values[::20])) % 50] + 0.2 * values[::20]
    selections = [[random.choice(genes, 1000, replace=False) for _ in range(5)] for _ in range(10)]
    return lambda: sma_counts(selections, values)


def tables(kind: str, samples: int, models: int, splits: int) -> Stage:
    """Every score with its interval, the comparisons and the winner."""
    random = np.random.default_rng(1)
    outcome = made_up(kind, random, samples)[0]
    task = simulated_task(outcome, {"main": (splits, noise(random, models, samples, 3))}, next(iter(outcome.metrics)))
    return lambda: (summary_table(Uncertainty(task)), metrics_table(task), statistics(task))


def cost(stage: Stage) -> tuple[float, float]:
    """CPU seconds and peak megabytes. Tracing slows a stage, so it runs once for each."""
    tracemalloc.start()
    stage()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    started = time.process_time()
    stage()
    return time.process_time() - started, megabytes


def growth(what: str, stage: Callable[[int], Stage], size: int) -> float:
    """Reports the ratios, and gives the larger size's megabytes."""
    (seconds, megabytes), (more_seconds, more_megabytes) = cost(stage(size)), cost(stage(10 * size))
    slower, larger = more_seconds / seconds, more_megabytes / megabytes
    report(
        f"{what}, {size:,} to {10 * size:,}",
        f"{slower:.1f} x the time ({more_seconds:.2f} s), {larger:.1f} x the memory ({more_megabytes:.0f} MB)",
        f"{MOST_TIME} x and {MOST_MEMORY} x",
        slower <= MOST_TIME and larger <= MOST_MEMORY,
    )
    return more_megabytes


def main() -> None:
    for genes in (4_500, 13_500):
        growth("stability, genes", stability, genes)
    for kind in ("class", "regression", "survival"):
        growth(f"{kind} statistics, models", lambda models, kind=kind: tables(kind, 150, models, 5), 30)
        for size in (200, 2_000):
            peak = growth(f"{kind} statistics, samples", lambda samples, kind=kind: tables(kind, samples, 2, 3), size)
        report(f"{kind} statistics of 20,000 samples", f"{peak:.0f} MB", "under 1 GB", peak < 1000)


if __name__ == "__main__":
    main()
