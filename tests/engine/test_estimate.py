"""How long will it take? The learner here sleeps, so its time has a known lower bound on any machine."""

import pytest

import harness
from harness.api import job
from harness.engine.executing import sampling
from harness.engine.executing.estimate import in_words
from harness.progress import Progress
from tests.support import command, flags, make_data, save_data, tables

SLEEPING = {"algorithms": ["debug/centroid", "debug/other"], "param": "debug/other:seconds=0.4", "jobs": 1}


@pytest.fixture
def dry_run(tmp_path, debug_plugin):
    def call(**options):
        data = dict(zip(("data", "clinical"), make_data(), strict=True))
        return harness.dry_run(
            **data, plugin=debug_plugin, runtime="local", output_dir=tmp_path / "out", estimate=True, **options
        )

    return call


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (7, "10 seconds"),
        (89, "90 seconds"),
        (250, "4 minutes"),
        (5399, "90 minutes"),
        (54_000, "15 hours"),
        (4e7, "460 days"),
    ],
)
def test_a_duration_in_words(seconds, words):
    assert in_words(seconds) == words


@pytest.mark.parametrize("seconds", [lambda part: 50 * part, lambda part: 2 + 48 * part, lambda part: 50 * part**2])
def test_a_slow_fit_is_extrapolated_from_two_on_fewer_features(seconds):
    assert sampling.extrapolate(1 / 16, seconds(1 / 16), seconds(1 / 64)) == pytest.approx(50)


def test_the_command_says_the_time_what_dominates_and_how_to_shorten_it(tmp_path, debug_plugin):
    options = {**save_data(tmp_path, *make_data()), "plugin": debug_plugin, "param": SLEEPING["param"], "jobs": 1}
    options |= {"runtime": "local", "iterations": 2000}
    done = command("run", "--dry-run", "-a", "debug/centroid", "-a", "debug/other", *flags(options), cwd=tmp_path)
    assert "To compute: 5,996." in done.stdout, done.stderr
    for words in ("minutes with 1 job", "GB of memory", "goes to debug/other", "fewer --iterations (now 2000)"):
        assert words in done.stdout


def test_a_learner_is_timed_apart_on_genes_and_on_covariates(dry_run):
    options = {"algorithms": "debug/centroid", "covariates": "age", "predictors": "genes,clinical", "jobs": 1}
    count = dry_run(**options, iterations=10)
    assert count.stored == 2 * 2  # in two splits each
    assert not any(share.guessed_seconds for share in count.estimate.shares)


def test_timed_fits_are_kept_and_change_no_table(dry_run, run, tmp_path):
    options = {"algorithms": "debug/centroid", "tune": True, "rankers": "debug/difference", "num_features": "2,5"}
    options |= {"iterations": 2, "inner_iterations": 3, "jobs": 1}
    first = dry_run(**options)
    assert 0 < first.stored < first.total / 2
    assert not any(share.guessed_seconds for share in first.estimate.shares)
    assert dry_run(**options).stored == first.stored  # the store's timings suffice

    fits = run(**options).record["fits"]
    assert (fits["reused"], fits["computed"]) == (first.stored, first.to_compute)
    run(**options, out="plain")
    assert tables(tmp_path / "out") == tables(tmp_path / "plain")
    assert dry_run(**options).estimate is None


def test_a_fit_too_slow_for_a_dry_run_is_stopped_and_not_stored_as_failed(dry_run, monkeypatch):
    monkeypatch.setattr(sampling, "_BUDGET_SECONDS", 0.5)
    monkeypatch.setattr(sampling, "_LEAST_TIME_LIMIT", 0.5)
    count = dry_run(algorithms="debug/centroid", param="debug/centroid:seconds=1000", iterations=100, jobs=1)
    assert count.stored == 0
    assert "take at least" in str(count.estimate)


class StopAtLongRun(Progress):
    text = ""

    def notice(self, text):
        if "long run" in text:
            self.text = text

    def advance(self, fits):
        if self.text:
            raise InterruptedError


def test_a_long_run_says_so_at_the_start(run, monkeypatch):
    monkeypatch.setattr(job, "_SECONDS_BETWEEN_ESTIMATES", 0.1)
    progress = StopAtLongRun()
    with pytest.raises(InterruptedError):
        run(**SLEEPING, iterations=2000, progress=progress)
    assert "--iterations" in progress.text
