"""What normalising counts adds to one training set, at 1,000 samples and 60,000 genes."""

import time
import tracemalloc

import numpy as np
from measuring import report

from harness.conformance.bench import classes
from harness.preprocessing.normalizing import DropAbsent, Normalize
from harness.preprocessing.pipeline import Predictors, apply_step, fit_step

GENES, SAMPLES, TRAINING_SAMPLES = 60_000, 1000, 667


def main() -> None:
    random = np.random.default_rng(1)
    # As in human RNA-seq, about a third of the annotated genes are expressed.
    means, depths = np.exp(random.normal(0.5, 3.5, GENES)).clip(max=1e6), random.lognormal(0, 0.4, SAMPLES)
    data = Predictors(random.poisson(np.outer(means, depths)).astype(float), np.arange(GENES), np.zeros(GENES, bool))
    train, test = map(data.take, np.split(np.arange(SAMPLES), [TRAINING_SAMPLES]))
    steps, outcome = (DropAbsent(), Normalize()), classes(np.arange(TRAINING_SAMPLES) % 2)

    def normalize() -> tuple[Predictors, Predictors]:
        fitted, applied = train, test
        for step in steps:
            state, fitted = fit_step(step, fitted, outcome)
            applied = apply_step(step, state, applied)
        return fitted, applied

    started = time.process_time()
    kept = len(normalize()[0].genes)
    seconds = time.process_time() - started
    report(f"normalising, with {kept:,} genes expressed", f"{seconds:.2f} s", "under 1 s", seconds < 1)
    tracemalloc.start()
    normalize()
    copies = tracemalloc.get_traced_memory()[1] / data.values.nbytes
    report("its memory", f"{copies:.2f} of the matrix", "at most one copy", copies <= 1)


if __name__ == "__main__":
    main()
