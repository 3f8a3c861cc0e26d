"""The dry run's estimate against the wall time of the run that follows it, on studies of different shape."""

import argparse
import tempfile
import time
from pathlib import Path

from measuring import made_up_data, report

import harness

# Samples, genes and outcome of made-up data, or None for the bundled example; then the options.
STUDIES: dict[str, tuple[tuple[int, int, str] | None, dict[str, object]]] = {
    "example": (None, {}),
    "tuned": ((240, 7399, "class"), {"algorithms": ["sklearn/svm", "sklearn/knn"], "tune": True}),
    "selection": (
        (150, 5000, "survival"),
        {"algorithms": "native/ridge_cox", "rankers": ["native/cox.score", "native/jmi"], "iterations": 20},
    ),
    "tall": ((2000, 500, "regression"), {"iterations": 15}),
    "wide": ((100, 60_000, "class"), {"iterations": 15}),
    "families": (None, {"algorithms": ["weka/SMO", "mlr/ranger", "keras/dnn"], "iterations": 20}),
}


def compare(name: str, jobs: int) -> None:
    shape, options = STUDIES[name]
    with tempfile.TemporaryDirectory() as folder:
        flags = made_up_data(Path(folder), *shape) if shape else []
        options = options | {str(flag).lstrip("-"): value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
        options |= {"output_dir": Path(folder, "out"), "runtime": "local", "jobs": jobs}
        started = time.perf_counter()
        estimate = harness.dry_run(estimate=True, **options).estimate
        estimated = time.perf_counter()
        harness.run(**options)
        taken = time.perf_counter() - estimated
    assert estimate is not None
    ratio = estimate.seconds / taken
    measured = f"{estimate.seconds:.0f} s for {taken:.0f} s, a ratio of {ratio:.2f}, in {estimated - started:.0f} s"
    report(f"the estimate for '{name}'", measured, "within a factor of 2", 0.5 <= ratio <= 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES), help=", ".join(STUDIES))
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.studies:
        compare(name, arguments.jobs)


if __name__ == "__main__":
    main()
