"""Clinical columns that could be misread as an outcome."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError

RNG = np.random.default_rng(0)
IDS = pd.Index([f"S{at:02}" for at in range(77)], name="sample")
GENES = pd.DataFrame(RNG.normal(8, 1, (77, 5)), IDS, list("ABCDE"))
DIED = np.arange(77) % 2
YEARS = RNG.uniform(0.5, 9, 77).round(2)


@pytest.mark.parametrize("entry", [RNG.uniform(40, 80, 77).round(1), np.zeros(77)])
@pytest.mark.parametrize("time", [("entry", "exit"), ("exit", "entry")])
def test_entry_and_exit_are_refused(entry, time, load):
    clinical = pd.DataFrame({"entry": entry, "exit": entry + YEARS, "died": DIED}, IDS)
    with pytest.raises(InputError, match=r"start and the end of follow-up.*\n.*'exit' minus 'entry'"):
        load(GENES, clinical, time=time, event="died")


@pytest.mark.parametrize("filler", [np.nan, 0, YEARS])
def test_a_relapse_before_the_last_contact_is_no_entry(filler, load):
    clinical = pd.DataFrame({"until": np.where(DIED, YEARS / 2, filler), "contact": YEARS, "relapse": DIED}, IDS)
    task = load(GENES, clinical, time=("until", "contact"), event="relapse")
    assert task.outcome.time.tolist() == np.where(DIED, YEARS / 2, YEARS).tolist()


def test_who_died_of_another_cause_had_no_event_by_the_horizon(load):
    status = np.resize(["Died of Disease", "Died of Other Causes", "Living", "Died of unknown cause"], 77)
    clinical = pd.DataFrame({"years": YEARS, "status": status}, IDS)
    task = load(GENES, clinical, time=("years",), event="status", event_value=("Died of Disease",), horizon=5)
    early = clinical[clinical.years < 5].groupby("status").groups
    assert set(task.left_out[0].names) == {*early["Living"], *early["Died of unknown cause"]}
    classes = pd.Series(np.array(task.outcome.labels)[task.outcome.codes], task.samples)
    assert set(classes[early["Died of Other Causes"]]) == {"event_free"}
    assert classes.index[classes == "event"].tolist() == early["Died of Disease"].tolist()
    assert not any("censored" in notice for notice in task.notices)


@pytest.mark.parametrize(
    ("labels", "count", "positive"),
    [
        *[(("MSI", "MSS"), count, "MSI") for count in (38, 39, 60)],
        *[(("ABC", "GCB"), count, "ABC") for count in (20, 38, 39, 42)],
        (("ABC", "GCB"), 60, "GCB"),
    ],
)
def test_only_a_clearly_rarer_class_is_positive_for_that(labels, count, positive, load):
    outcome = load(GENES, pd.DataFrame({"y": np.repeat(labels, [count, 77 - count])}, IDS), target="y").outcome
    assert outcome.labels[outcome.positive] == positive
