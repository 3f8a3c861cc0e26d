import numpy as np
import pytest

from harness.tasks.kinds import resolution, settle_kind, side_of_gaps


def matrices(seed):
    """For each kind, features x samples as real sources give them."""
    random = np.random.RandomState(seed)
    linear = random.lognormal(random.normal(3, 2, (400, 1)), 0.5, (400, 30))
    counts = random.poisson(linear).astype(float)
    estimated = np.where(random.rand(400, 30) < 0.15, counts, (counts * random.uniform(0.8, 1.2, (400, 30))).round(3))
    intensities = random.lognormal(random.normal(17, 1.3, (400, 1)), 0.5, (400, 30)).round()
    detected = intensities > np.quantile(intensities, 0.2)
    stray = counts.copy()
    stray[3, 0] = -1
    return {
        "counts": [counts, estimated, stray, random.poisson(30, (200, 30))],
        "linear": [linear, linear / 1e6, linear.round() - 10, linear[:22]],
        "intensity": [np.where(detected, intensities, 0), np.where(detected, intensities / 1e9, np.nan)],
        "composition": [linear / linear.sum(axis=0), (100 * linear / linear.sum(axis=0)).round(5)],
        "log": [
            np.log2(linear),
            np.log2(1 + linear / 100),  # most genes are near 0, as in log2(FPKM + 1)
            (linear - linear.mean(axis=1, keepdims=True)) / linear.std(axis=1, keepdims=True),
            random.beta(random.choice([1, 20], (400, 1), p=[0.8, 0.2]), 8, (400, 30)),
            random.uniform(0, 100, (400, 30)),
            random.randint(3, size=(400, 30)),
            random.rand(400, 30) < random.rand(400, 1) / 5,
        ],
    }


@pytest.mark.parametrize("seed", range(5))
def test_the_values_tell_their_kind(seed):
    for kind, examples in matrices(seed).items():
        assert [settle_kind(values * 1.0)[0].name for values in examples] == [kind] * len(examples)


def test_the_flag_overrules_the_source_and_the_source_the_values_that_bear_it_out():
    linear = matrices(0)["linear"][0]
    assert settle_kind(linear, "auto", "NumReads")[0].name == "counts"
    assert settle_kind(linear, "none", "NumReads")[0].name == "log"
    assert settle_kind(np.log2(linear), "auto", "LFQ intensity")[0].name == "log"


@pytest.mark.parametrize("unit", [0.001, 1, 10_000])
def test_counts_show_the_size_of_a_read_in_any_unit(unit):
    examples = matrices(0)
    assert [resolution(values * unit) for values in examples["counts"][:2]] == [unit, unit]
    assert resolution(examples["linear"][0] * unit) is None


def test_gaps_are_told_to_be_low_high_or_anywhere():
    logs = matrices(0)["log"][0]
    assert side_of_gaps(np.where(logs > 1, logs, np.nan)) == "low"
    assert side_of_gaps(np.where(logs > 1, 35 - logs, np.nan)) == "high"
    assert side_of_gaps(np.where(np.random.RandomState(0).rand(*logs.shape) < 0.9, logs, np.nan)) is None
