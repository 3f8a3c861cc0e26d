"""How each stage grows: CPU time and peak memory at ten times the samples, genes, splits, models or tasks."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from measuring import HARNESS, RUN, Cost, build, fresh_run, made_up_data, measure, report, trivial, workspace

from harness.evaluation.stability import sma_counts

MOST_TIME, MOST_MEMORY = 15, 12
CENTROID = ["-a", "debug/centroid"]


def whole_run(folder: Path, size: int, of: str) -> Cost:
    """With a learner that does nothing."""
    sizes = {"samples": 100, "genes": 6_000, "splits": 20} | {of: size}
    data = made_up_data(folder, sizes["samples"], sizes["genes"])
    return fresh_run(*data, *trivial(folder, 1), "--iterations", sizes["splits"])


def stability(folder: Path, genes: int) -> Cost:
    """The stage alone: ten splits' inner selections of 1,000 genes, of which a twentieth are in correlated clusters."""
    random = np.random.default_rng(1)
    values = random.normal(size=(genes, 100)).astype(np.float32)
    values[::20] = values[1:51][np.arange(len(values[::20])) % 50] + 0.2 * values[::20]
    selections = [[random.choice(genes, 1000, replace=False) for _ in range(5)] for _ in range(10)]
    tracemalloc.start()
    cpu, wall = time.process_time(), time.perf_counter()
    sma_counts(selections, values)
    cost = Cost(time.process_time() - cpu, time.perf_counter() - wall, tracemalloc.get_traced_memory()[1] / 2**20)
    tracemalloc.stop()
    return cost


def survival_cohort(folder: Path, samples: int) -> Cost:
    """`harness predict` with every score and its interval."""
    model, local = folder / f"model{samples}", ["--runtime", "local"]
    measure(HARNESS, "train", *made_up_data(folder, 300, 20, "survival"), "-a", "native/ridge_cox", *local, "-o", model)
    cohort = made_up_data(folder, samples, 20, "survival", seed=2)[:2]
    return measure(HARNESS, "predict", model, *cohort, *local, "--no-report", "-o", folder / f"cohort{samples}")


def survival_samples(folder: Path, samples: int) -> Cost:
    """Two learners, 5 splits and two jobs."""
    flags = [*made_up_data(folder, samples, 20, "survival"), *CENTROID, "-a", "debug/other", "--iterations", 5]
    cost = measure(*RUN, "--plugin", folder / "debug", *flags, "--jobs", 2, "-o", folder / f"samples{samples}")
    report(f"survival with {samples:,} samples", f"{cost.megabytes:.0f} MB", "under 1 GB", cost.megabytes < 1024)
    return cost


def survival_models(folder: Path, models: int) -> Cost:
    """Proportional-hazards models on 20 splits of 500 samples."""
    with (folder / "debug" / "plugin.yaml").open("a") as manifest:
        for number in range(1, models + 1):  # each is different, as equal predictions would compress to nothing
            parameters = {"sharpness": {"type": "number", "default": number / models}}
            manifest.write(f"  - {{<<: *learner, id: of{models}/m{number}, parameters: {parameters}, grid: {{}}}}\n")
    flags = [*made_up_data(folder, 500, 20, "survival"), "-a", f"of{models}/*", "--iterations", 20]
    cost = fresh_run("--plugin", folder / "debug", *flags, "-o", out := folder / f"models{models}")
    stored = sum(file.stat().st_size for file in out.glob("store/**/*.parquet"))
    print(f"       the store of {models} survival models: {stored / 2**20:.0f} MB")
    return cost


def many_tasks(folder: Path, tasks: int) -> Cost:
    """Each task has its own table of 100 x 5,000. Four jobs work on several tasks at once."""
    files = {f"task{seed}": {"data": str(made_up_data(folder, 100, 5_000, seed=seed)[1])} for seed in range(tasks)}
    study = {"tasks": files, "analyses": {"main": {"algorithms": ["debug/centroid"], "iterations": 3}}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return measure(*RUN, folder / "study.yaml", "--plugin", folder / "debug", "--jobs", 4, "-o", folder / f"{tasks}")


STAGES: dict[str, tuple[Callable[[Path, int], Cost], int]] = {  # each with its smaller size
    "samples": (partial(whole_run, of="samples"), 100),
    "genes": (partial(whole_run, of="genes"), 6_000),
    "splits": (partial(whole_run, of="splits"), 20),
    "tasks": (many_tasks, 4),
    "stability": (stability, 13_500),
    "survival-cohort": (survival_cohort, 2_000),
    "survival-samples": (survival_samples, 2_000),
    "survival-models": (survival_models, 30),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=list(STAGES), help=", ".join(STAGES))
    names = parser.parse_args().stages
    with workspace() as folder:
        build("native", folder / "debug")
        for name in names:
            stage, size = STAGES[name]
            small, large = stage(folder, size), stage(folder, 10 * size)
            slower, larger = large.cpu / small.cpu, large.megabytes / small.megabytes
            report(
                f"{name}, {size:,} to {10 * size:,}",
                f"{small.cpu:.1f} to {large.cpu:.1f} s, {small.megabytes:.0f} to {large.megabytes:.0f} MB",
                f"{MOST_TIME} times the time and {MOST_MEMORY} times the memory",
                slower <= MOST_TIME and larger <= MOST_MEMORY,
            )


if __name__ == "__main__":
    main()
