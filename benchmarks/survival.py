"""The native filters and ridge Cox beside R, at 400 samples x 23,000 features on one thread.

    python benchmarks/survival.py [--without-r]

R takes about five minutes, and gets an environment of its own on first use. Times are CPU seconds, but for the whole
`harness run`. The exit status is 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from harness import resources
from harness.conformance.bench import Bench, open_bench
from harness.digests import digest
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers import calls, parameters
from harness.workers.manifest import Algorithm
from harness.workers.registry import Registry

SAMPLES, FEATURES, DEPTH, SEED = 400, 23_000, 100, 1
LOOPED = 1000  # features of the coxph loop, whose time is scaled up to all of them
INFORMATION_FILTERS = ("mim", "mrmr", "jmi", "jmim", "disr", "njmim", "cmim")
SPEEDUPS = {"cox.score": 200, "jmi": 4, "disr": 4, "ridge_cox": 30}
PROPORTIONS = np.arange(1, 101) ** 2 / 100**2
R_FOLDER = Path(__file__).parent / "survival_r"


@dataclass(frozen=True, eq=False)
class Timed:
    seconds: float
    result: np.ndarray


def simulate() -> tuple[np.ndarray, SurvivalOutcome]:
    """Samples x features with 20 latent factors, one of which sets the hazard. About a third have the event."""
    rng = np.random.default_rng(SEED)
    factors = rng.normal(size=(SAMPLES, 20))
    values = 8 + rng.normal(size=(SAMPLES, FEATURES)) + 0.2 * factors @ rng.normal(size=(20, FEATURES))
    event_time = rng.exponential(size=SAMPLES) / np.exp(0.7 * factors[:, 0])
    censoring_time = rng.exponential(0.45, size=SAMPLES)
    return values, SurvivalOutcome(np.minimum(event_time, censoring_time), event_time <= censoring_time)


def time_native(bench: Bench, native: dict[str, Algorithm], x: np.ndarray, y: SurvivalOutcome) -> dict[str, Timed]:
    timed = {}
    for name in ("cox.score", *INFORMATION_FILTERS):
        ranking = bench.rank(native[name], x, y, DEPTH)
        result = ranking.scores[ranking.order.argsort()[:LOOPED]] if name == "cox.score" else ranking.order[:DEPTH]
        timed[name] = Timed(bench.usage.cpu_seconds, result)
    risk = bench.predict(native["ridge_cox"], x, y, x, seed=SEED).risk
    return {**timed, "ridge_cox": Timed(bench.usage.cpu_seconds, risk)}


def time_r(folder: Path, x: np.ndarray, y: SurvivalOutcome) -> dict[str, Timed]:
    environment = R_FOLDER / "environment.yml"
    prefix = resources.cache_dir() / "benchmarks" / digest(environment.read_bytes())[:16]
    installer = [sys.executable, "-m", "harness.workers.runtimes.install_environment"]
    subprocess.run([*installer, environment, prefix], check=True, stdout=sys.stderr)

    x.T.tofile(folder / "values.bin")
    folds = np.random.RandomState(SEED).permutation(SAMPLES) % 10 + 1  # those of native/ridge_cox
    np.savetxt(folder / "outcome.txt", np.c_[y.time, y.event, folds])
    variables = {"PATH": f"{prefix}/bin{os.pathsep}{os.defpath}", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    script = [prefix / "bin" / "Rscript", "--vanilla", R_FOLDER / "reference.R"]
    subprocess.run([*script, folder, str(DEPTH), str(LOOPED)], check=True, env=variables)

    timed = {}
    for name in ("cox.score", *INFORMATION_FILTERS, "ridge_cox"):
        numbers = np.loadtxt(folder / f"{name}.txt")
        timed[name] = Timed(numbers[0] * (FEATURES / LOOPED if name == "cox.score" else 1), numbers[1:])
    return timed


def time_proportions(bench: Bench, native: dict[str, Algorithm], x: np.ndarray, y: SurvivalOutcome) -> float:
    """Every sample trains here, while an inner split of `harness run` trains on four ninths of them."""
    learner, seconds = native["ridge_cox"], 0.0
    [setting] = parameters.settings(learner)
    with bench.pool.exchange.files() as files:
        features, outcome = files.features(x.T), files.outcome(y.with_time_grid(np.arange(len(y))))
        index = files.index(bench.rank(native["variance"], x, y).order)
        query = files.features(x[:40].T)
        for count in np.round(PROPORTIONS * FEATURES).astype(int).tolist():
            training = calls.Training(learner, setting, SEED, features, outcome, index, count)
            seconds += calls.train_and_predict(bench.pool, training, query)[1].cpu_seconds
    return seconds


def time_run(folder: Path, x: np.ndarray, y: SurvivalOutcome) -> float:
    """The wall seconds of the whole command, reading the files included."""
    samples = pd.Index([f"s{row}" for row in range(SAMPLES)], name="sample")
    pd.DataFrame(x.round(4), samples).add_prefix("g").to_csv(folder / "expression.tsv", sep="\t")
    pd.DataFrame({"time": y.time, "event": y.event.astype(int)}, samples).to_csv(folder / "clinical.tsv", sep="\t")
    flags = (
        "--data expression.tsv --clinical clinical.tsv --time time --event event -a native/ridge_cox -o out "
        "--iterations 1 --inner-iterations 1 --jobs 1 --runtime local --no-report --ranker native/variance"
    )
    counts = ",".join(f"{100 * proportion:.2f}%" for proportion in PROPORTIONS)
    command = [Path(sys.executable).with_name("harness"), "run", *flags.split(), "--num-features", counts]
    started = perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
    return perf_counter() - started


def compare(name: str, ours: Timed, theirs: Timed) -> bool:
    """Print both times, and how well the results agree: speed at another result would mean nothing."""
    if name == "cox.score":
        gap = np.abs(ours.result - theirs.result).max()
        agrees, agreement = gap < 1e-8, f"scores within {gap:.0e}"
    elif name == "ridge_cox":
        # At its default tolerance glmnet stops well short of the optimum; the tests compare converged fits.
        correlation = np.corrcoef(ours.result, theirs.result)[0, 1]
        agrees, agreement = correlation > 0.99, f"risks correlate at {correlation:.6f}"
    else:
        same = np.sum(ours.result + 1 == theirs.result)
        agrees, agreement = same == DEPTH, f"{same} of {DEPTH} picks the same"
    if name in SPEEDUPS:
        limit, target = theirs.seconds / SPEEDUPS[name], f"{SPEEDUPS[name]} times faster"
    else:
        limit, target = max(2 * theirs.seconds, 0.5), "twice R's time, or 0.5 s"
    figures = f"{ours.seconds:.2f} s, R {theirs.seconds:.2f} s: {theirs.seconds / ours.seconds:.1f} x; {agreement}"
    return report(name, figures, target, bool(agrees and ours.seconds <= limit))


def report(name: str, figures: str, target: str, met: bool) -> bool:
    print(f"{name:<36}{figures:<66}target: {target:<26}{'ok' if met else 'MISSED'}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--without-r", action="store_true", help="time only this project's side")
    without_r = parser.parse_args().without_r
    x, y = simulate()
    print(f"{SAMPLES} x {FEATURES:,}, {y.event.sum()} events; {DEPTH} picks; coxph scaled up from {LOOPED:,} features")

    registry = Registry()
    native = {algorithm.id.removeprefix("native/"): algorithm for algorithm in registry.matching("native/*")}
    with open_bench(registry.runtime("local"), list(native.values())) as bench:
        ours = time_native(bench, native, x, y)
        proportions = time_proportions(bench, native, x, y)
        memory = bench.usage.peak_memory_bytes / 1e9

    met = []
    with tempfile.TemporaryDirectory() as temporary:
        if without_r:
            print("\n".join(f"{name:<36}{timed.seconds:.2f} s" for name, timed in ours.items()))
        else:
            met += [compare(name, ours[name], theirs) for name, theirs in time_r(Path(temporary), x, y).items()]
        met.append(report("worker's peak memory", f"{memory:.2f} GB", "under 2 GB", memory < 2))
        met.append(report("100 proportions, 400 training rows", f"{proportions:.1f} s", "under 60 s", proportions < 60))
        wall = time_run(Path(temporary), x, y)
        met.append(report("100 proportions, harness run", f"{wall:.1f} s", "under 60 s", wall < 60))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
