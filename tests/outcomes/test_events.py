"""Events and times that are easily misread."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.errors import InputError
from harness.tasks.quality import quality_warnings

CASES = Path(__file__).parents[1] / "data" / "cases"
RNG = np.random.default_rng(0)
IDS = [f"S{number:02}" for number in range(40)]
GENES = pd.DataFrame(RNG.normal(7, 1, (40, 60)), IDS).add_prefix("g")
DAYS = RNG.permutation(40) * 70 + 9
CLINICAL = pd.DataFrame({"days": DAYS, "dead": [1, 0] * 20, "age": range(40, 80), "site": [1, 2, 3, 4] * 10}, IDS)
SURVIVAL = {"time": ("days",), "event": "dead"}


def test_one_may_mean_alive(load):
    table = pd.read_csv(CASES / "event_one_is_alive/data.csv")
    time = ("overall_survival_months",)
    with pytest.raises(InputError, match=r"'death_from_cancer' says.*\n.*--event-value 0;"):
        load(table.rename(columns={"overall_survival": "os"}), time=time, event="os")
    with pytest.raises(InputError, match="under that heading"):
        load(table.drop(columns="death_from_cancer"), time=time, event="overall_survival")
    assert load(table, time=time, event="overall_survival", event_value=("0",)).outcome.event.sum() == 45


def test_a_day_of_death_shows_that_one_means_alive(load):
    clinical = CLINICAL.assign(days_to_death=CLINICAL.days.where(CLINICAL.dead == 0))
    with pytest.raises(InputError, match="'days_to_death' says"):
        load(GENES, clinical, **SURVIVAL)


def test_a_denied_death_is_no_event(load):
    assert load(GENES, CLINICAL.assign(dead=["died", "death-free"] * 20), **SURVIVAL).outcome.event.sum() == 20
    with pytest.raises(InputError, match="--event-value Dead;"):
        load(GENES, CLINICAL.assign(dead=["Dead", "Death not observed"] * 20), **SURVIVAL)


def test_several_values_may_be_events_and_the_living_are_never_advised(load):
    data, flags = (
        CASES / "event_hint_living/data.csv",
        {"time": ("overall_survival_months",), "event": "death_from_cancer"},
    )
    with pytest.raises(InputError, match="as --event-value 'Died of Disease' --event-value 'Died of Other Causes';"):
        load(data, **flags)
    assert load(data, event_value=("Died of Disease", "Died of Other Causes"), **flags).outcome.event.sum() == 45
    assert "looks reversed" in quality_warnings(load(data, event_value=("Living",), **flags))[0]


def test_the_living_have_no_day_of_death(load):
    folder, flags = CASES / "alive_with_death_day", {"time": ("days_to_death", "days_to_last_followup")}
    with pytest.raises(InputError, match=r"'S01', 'S02'.*'alive'.*'1235'"):
        load(folder / "x.tsv", folder / "c.tsv", event="vital_status", **flags)
    clinical = pd.read_csv(folder / "c.tsv", sep="\t")
    clinical.loc[clinical.days_to_death.notna() & (clinical.vital_status == "alive"), "vital_status"] = (
        "died of other causes"
    )
    task = load(folder / "x.tsv", clinical, event="vital_status", event_value=("dead",), **flags)
    assert (task.outcome.time[0], task.outcome.event[0]) == (1235, False)


@pytest.mark.parametrize(
    "form", ["%Y%m%d", "%Y-%m-%d", "%d/%m/%Y", "%Y", "%d%m%Y", "%y%m%d", "%Y%m", "%b %d, %Y", "serial"]
)
def test_dates_are_no_durations(form, load):
    dates = pd.to_datetime(DAYS + 15_000, unit="D")
    with pytest.raises(InputError, match="these are dates"):
        load(GENES, CLINICAL.assign(days=DAYS + 40_000 if form == "serial" else dates.strftime(form)), **SURVIVAL)


def test_censored_samples_without_a_time_bias_the_result(load):
    def without(count):
        return CLINICAL.assign(days=CLINICAL.days.drop(IDS[1 : 2 * count : 2]))

    with pytest.raises(InputError, match="15 of the 20 censored"):
        load(GENES, without(15), **SURVIVAL)
    assert "5 of the 20 censored" in quality_warnings(load(GENES, without(5), **SURVIVAL))[0]
    assert quality_warnings(load(GENES, without(1), **SURVIVAL)) == []
