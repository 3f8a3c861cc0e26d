import numpy as np
import pytest

from harness.outcomes.survival.time_points import default_times, in_words, risk_at, unit_in_names


@pytest.mark.parametrize(
    ("columns", "unit"),
    [
        (["days_to_death", "days_to_last_follow_up"], "days"),
        (["OS_MONTHS"], "months"),
        (["Overall Survival (Months)"], "months"),
        (["survivalYears"], "years"),
        (["os_5yr_days"], "days"),
        (["time_5_years"], None),
        (["OS.time"], None),
        (["chemo_time"], None),
        (["days_to_death", "months_followed"], None),
    ],
)
def test_the_unit_is_read_from_the_name(columns, unit):
    assert unit_in_names(columns) == unit


@pytest.mark.parametrize(
    ("last", "unit", "max_time", "times"),
    [
        (4000, "days", None, (365, 1095, 1825)),
        (130, "months", None, (12, 36, 60)),
        (4000, "days", 1200, (365, 730, 1095)),
        (20, "months", None, (3, 6, 12)),
        (60, "days", None, (7, 14, 30)),
        (45, "years", None, (10, 15, 20)),
        (4000, None, None, (500, 1000, 2000)),
    ],
)
def test_default_times_are_round_and_well_followed(last, unit, max_time, times):
    time = np.linspace(0, last, 200)
    assert default_times(time, np.arange(200) % 2 == 0, unit, max_time) == times


def test_times_are_worded_as_clinicians_say_them():
    cases = [(365, "days"), (1826, "days"), (18, "months"), (36, "months"), (1, "days"), (1000, None)]
    assert [in_words(*case) for case in cases] == ["1 year", "5 years", "18 months", "3 years", "1 day", "time 1,000"]


def test_a_risk_between_grid_points_has_a_constant_hazard_and_none_is_made_up_past_the_end():
    grid = np.linspace(0, 10, 6)
    curves = np.array([np.exp(-grid / 4), grid < 5])
    assert risk_at(3, grid, curves) == pytest.approx([1 - np.exp(-3 / 4), 0])
    assert risk_at(10, grid, curves) == pytest.approx(1 - curves[:, -1])
    assert np.isnan(risk_at(11, grid, curves)).all()
