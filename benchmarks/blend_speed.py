"""The speed and memory of the native linear learners.

    python benchmarks/blend_speed.py [PART ...]

The parts fits, survival_train and panel run by default, in about three minutes. The part largest runs one split of a
biobank and of a methylation array, and needs 16 GB of memory and 5 GB of disk.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
from measuring import HARNESS, ONE_CORE, RUN, build, made_up_data, measure, report, workspace
from pyarrow import csv, feather

import harness
from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.outcomes.base import Outcome
from harness.outcomes.classes.outcome import ClassOutcome
from harness.outcomes.regression.outcome import RegressionOutcome
from harness.outcomes.survival.outcome import SurvivalOutcome
from harness.workers.registry import Registry

BLEND, PANEL, RIDGE_COX = "native/blend", "native/panel", "native/ridge_cox"
# The third is an eighth of the time that release 0.2.0 took, and the last two are a fifth.
SECONDS_ALLOWED = {
    (BLEND, "class", 52, 12_625): 0.2,
    (BLEND, "regression", 20_000, 50): 10,
    (BLEND, "class", 5_000, 3_000): 10,
    (BLEND, "survival", 3_114, 1_538): 4,
    (RIDGE_COX, "survival", 3_114, 1_538): 5.4,
}
EXAMPLE_OUTCOMES = {
    ClassOutcome: ["--target", "mol.biol", "--keep", "lineage=B", "--keep", "mol.biol=BCR/ABL,NEG"],
    SurvivalOutcome: ["--time", "rfs_days", "--event", "relapse"],
    RegressionOutcome: ["--target", "age"],
}
FACTORS = 10


def made_up(samples: int, genes: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples x genes that share a few factors, as real ones do, and a signal."""
    random = np.random.default_rng(1)
    factors = random.standard_normal((samples, FACTORS), dtype=np.float32)
    x = random.standard_normal((samples, genes), dtype=np.float32)
    x += factors @ (0.3 * random.standard_normal((FACTORS, genes), dtype=np.float32))
    return x, factors[:, 0] + x[:, :5].sum(axis=1) / 2 + random.normal(size=samples)


def fits(folder: Path) -> None:
    registry = Registry()
    with open_bench(registry.runtime("local"), registry.matching("native/*", "learner")) as bench:

        def seconds(learner: str, kind: str, samples: int, genes: int, class_count: int = 2, levels: int = 0) -> float:
            x, signal = made_up(samples, genes)
            ranks = signal.argsort().argsort()
            outcomes: dict[str, Outcome] = {
                "class": classes(ranks * class_count // samples),
                "survival": SurvivalOutcome(np.exp(-signal), np.arange(samples) % 3 == 0),
                "regression": RegressionOutcome(signal),
            }
            x = np.c_[x, np.arange(samples)[:, None] % max(levels, 1) == np.arange(levels)].astype(np.float64)
            times = []
            for _ in range(2):  # the first fit of a size also pays for fresh memory
                bench.predict(registry.matching(learner)[0], x, outcomes[kind], x[:5], covariates=levels)
                times.append(bench.usage.cpu_seconds or np.inf)
            return min(times)

        for (learner, kind, samples, genes), allowed in SECONDS_ALLOWED.items():
            took = seconds(learner, kind, samples, genes)
            report(f"{learner}, {kind}, {samples} x {genes}", f"{took:.2f} s", f"under {allowed} s", took < allowed)
        times = seconds(BLEND, "class", 4_000, 2_500) / seconds(BLEND, "class", 400, 2_500)
        report("4,000 samples against 400, at 2,500 genes", f"{times:.1f} times as long", "at most 25", times <= 25)
        many, few = (seconds(BLEND, "class", 600, 200, class_count=count, levels=20) for count in (30, 3))
        report("30 classes against 3, with 20 sites", f"{many / few:.1f} times as long", "at most 20", many <= 20 * few)


def survival_train(folder: Path) -> None:
    data = made_up_data(folder, 600, 20_000, "survival")
    took = measure(*ONE_CORE, HARNESS, "train", *data, "--runtime", "local", "-o", folder / "model").cpu
    report("a survival train at 600 x 20,000", f"{took:.1f} s", "a third of release 0.2.0's 28 s", took < 28 / 3)


def panel(folder: Path) -> None:
    data = resources.EXAMPLE_DATA
    files = ["--data", data / "expression.tsv.gz", "--clinical", data / "clinical.tsv"]
    for outcome, flags in EXAMPLE_OUTCOMES.items():
        others = [flag for learner in outcome.default_learners if learner != PANEL for flag in ("-a", learner)]
        command = [*ONE_CORE, HARNESS, "run", *files, *flags, "--runtime", "local", "--jobs", 1, "-o"]
        with_panel = measure(*command, folder / f"{outcome.kind}-with").cpu
        share = with_panel / measure(*command, folder / f"{outcome.kind}-without", *others).cpu - 1
        report(f"what the panel adds to a default run, {outcome.kind}", f"{share:.0%}", "at most 40%", share <= 0.4)


def largest(folder: Path) -> None:
    for samples, genes in ((10_000, 20_000), (500, 450_000)):
        x, signal = made_up(samples, genes)
        ids = [f"s{number}" for number in range(samples)]
        columns = {"gene": [f"g{number}" for number in range(genes)]} | dict(zip(ids, x, strict=True))
        feather.write_feather(pa.table(columns), folder / "x.feather", compression="uncompressed")
        csv.write_csv(pa.table({"sample": ids, "class": np.where(signal > 0, "b", "a")}), folder / "clinical.csv")
        del x, columns
        files, out = ["--data", folder / "x.feather", "--clinical", folder / "clinical.csv"], folder / str(samples)
        cost = measure(*RUN, *files, "--target", "class", "-a", BLEND, "--iterations", 1, "--jobs", 1, "-o", out)
        fit = harness.Results(out).table("timings").query("algorithm == @BLEND").iloc[0]
        gigabytes = cost.megabytes / 1024 + fit["worker_peak_mb"] / 1024  # at most, if both peaks coincide
        measured = f"{fit['cpu_seconds']:.0f} s for the fit and {cost.cpu:.0f} s in all, in {gigabytes:.1f} GB"
        report(f"one split of {samples:,} x {genes:,}", measured, "16 GB", gigabytes < 16)


def main() -> None:
    known = {part.__name__: part for part in (fits, survival_train, panel, largest)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["fits", "survival_train", "panel"], help=", ".join(known))
    parts = parser.parse_args().parts
    build("sklearn", "native")
    with workspace() as folder:
        for part in parts:
            known[part](folder)


if __name__ == "__main__":
    main()
