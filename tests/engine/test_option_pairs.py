"""What must hold whatever the options, checked on a covering array: some rows in which every pair of levels occurs.

An option that bears on a fit belongs in `FACTORS`.
"""

import itertools
import random

import numpy as np
import pytest

import harness
from tests.engine.made_up_study import made_up_study

SURVIVAL = {"time": "months", "event": "dead"}
# Each factor's levels, with the options that they set. Those without options shape the data, or depend on it.
FACTORS = {
    "outcome": {
        "two": {"target": "status"},
        "three": {"target": "subtype"},
        "number": {"target": "response"},
        "survival": SURVIVAL,
        "horizon": SURVIVAL | {"horizon": 40},
    },
    "values": {"logs": {}, "counts": {}, "intensities": {}},
    "design": {"independent": {}, "replicates": {}, "pairs": {}},
    "confounding": {"no": {}, "depth": {}, "cohort": {}},
    "files": {"single": {}, "cohorts": {}, "assays": {}},
    "batch": {"default": {}, "none": {"batch": "none"}} | {name: {"batch": name} for name in ("chip", "plate")},
    "group": {"default": {}} | {name: {"group": name} for name in ("source", "chip", "plate")},
    "splits": {
        "random": {},
        "half": {"train_proportion": 0.5},
        "folds": {"folds": 4},
        "cohorts": {"test_by": "study"},
    },
    "normalize": {"auto": {}, "none": {"normalize": "none"}, "log2": {"log2": True}},
    "scale": {name: {"scale": name} for name in ("auto", "robust", "rank")},
    "covariates": {"no": {}, "few": {"covariates": ["age", "sex"]}, "many": {"covariates": ["age", "lab*"]}},
    "features": {"all": {}, "listed": {}},
    "ranker": {
        "no": {},
        "fixed": {"rankers": "native/mim", "num_features": 20},
        "tuned": {"rankers": "native/mim", "num_features": "10,40"},
        "covariates": {"rankers": "native/mim", "num_features": 20, "rank_covariates": True},
    },
    "learner": {"blend": {}, "panel": {}, "plain": {}, "tuned": {}, "average": {"combine": "average"}},
    "impute": {"default": {}, "median": {"impute": "median"}, "low": {"impute": "low"}},
    "extras": {
        "no": {},
        "signature": {"random_genes": 3},
        "subgroups": {"subgroups": "sex"},
        "times": {"times": [20, 60]},
    },
    "threshold": {"no": {}, "sensitivity": {"sensitivity": 0.9}},
}
# Pairs that are refused, or that cannot be told from a signal.
IMPOSSIBLE = [
    *((("threshold", "sensitivity"), ("outcome", name)) for name in ("three", "number", "survival")),
    (("normalize", "log2"), ("values", "logs")),
    *((("extras", "times"), ("outcome", name)) for name in ("two", "three", "number", "horizon")),
    (("extras", "times"), ("threshold", "sensitivity")),
]
GIVEN_AGAIN = ("data", "cohort", "algorithms", "combine", "runtime", "jobs")  # to train a model of a finished run
PLAIN = {"number": ("sklearn/ridge", None), "survival": ("native/ridge_cox", None)}
DISCRIMINATION = {"number": ("spearman", 0.0), "survival": ("c_index", 0.5)}  # the metric, and its value by chance


def covering_array(seed):
    """Rows are grown greedily, each from a pair that is not yet covered (Cohen et al. 1997, the AETG system)."""
    draw = random.Random(seed)
    levels = [(factor, level) for factor in FACTORS for level in FACTORS[factor]]
    impossible = set(map(frozenset, IMPOSSIBLE))
    pairs = [pair for pair in itertools.combinations(levels, 2) if pair[0][0] != pair[1][0]]
    uncovered = dict.fromkeys(frozenset(pair) for pair in pairs if frozenset(pair) not in impossible)

    def gain(row):
        together = [frozenset(pair) for pair in itertools.combinations(row.items(), 2)]
        return -1 if impossible.intersection(together) else sum(pair in uncovered for pair in together)

    def grown():
        row = dict(sorted(next(iter(uncovered))))
        for factor in draw.sample([factor for factor in FACTORS if factor not in row], len(FACTORS) - 2):
            choices = draw.sample(list(FACTORS[factor]), len(FACTORS[factor]))
            row = max((row | {factor: level} for level in choices), key=gain)
        return row

    while uncovered:
        row = max((grown() for _ in range(10)), key=gain)
        assert gain(row) > 0
        for pair in itertools.combinations(row.items(), 2):
            uncovered.pop(frozenset(pair), None)
        yield {factor: row[factor] for factor in FACTORS}


def study_of(row, signal, seed):
    return made_up_study(**{key: row[key] for key in ("values", "design", "confounding")}, signal=signal, seed=seed)


def assays_of(row, study, samples=slice(None)):
    genes, proteins = study.genes.loc[samples], study.proteins.loc[samples]
    return {"genes": genes, "proteins": proteins} if row["files"] == "assays" else genes


def options_of(row, study):
    options = {key: value for factor, level in row.items() for key, value in FACTORS[factor][level].items()}
    if row["files"] == "cohorts":
        options["cohort"] = dict(iter(study.genes.groupby(study.clinical["study"])))
    else:
        options["data"] = assays_of(row, study)
    if row["extras"] == "signature":
        options["signature"] = {"listed": study.listed[:8], "weighted": dict.fromkeys(study.listed[:8], 1.0)}
    if row["features"] == "listed":
        options["features"] = study.listed
    plain, penalty = PLAIN.get(row["outcome"], ("sklearn/logistic_regression", "C"))
    learners = {"blend": ["native/blend"], "panel": ["native/panel"], "average": ["native/blend", plain]}
    options["algorithms"] = learners.get(row["learner"], [plain])
    if row["learner"] == "tuned" and penalty:
        options["param"] = f"{plain}:{penalty}=0.1,10"
    return options | {"clinical": study.clinical, "inner_iterations": 2, "runtime": "local", "jobs": 1}


def run_on(row, study, folder, splits):
    iterations = 1 if row["splits"] == "folds" else splits
    return harness.run(**options_of(row, study), iterations=iterations, report=False, output_dir=folder)


def model_rows(row, table):
    """The rows of the model that the options describe."""
    table = table[(table["analysis"] == "main") & (table["algorithm"] != "baseline")]
    return table[table["algorithm"] == "combined/average"] if row["learner"] == "average" else table


def lead(row, results):
    """How far the model is above chance, with the width of that score's interval."""
    metric, chance = DISCRIMINATION.get(row["outcome"], ("auroc", 0.5))
    [score] = model_rows(row, results.summary).query(f"metric == {metric!r}").itertuples()
    assert not score.failed
    return score.mean - chance, score.ci_high - score.ci_low


def check_noise_wins_nothing(row, folder, splits):
    def wins(seed):
        results = run_on(row, study_of(row, 0, seed), folder / f"noise{seed}", splits)
        flattered = row["confounding"] == "no" and lead(row, results)[0] > 0.1
        return flattered or results.table("winner")["beats_baseline"].item() == "yes"

    assert not all(map(wins, (1, 2))), "noise won twice, which chance does not explain"


def check_signal_survives(row, folder, splits):
    results = run_on(row, study_of(row, 1, 3), folder / "signal", splits)
    assert lead(row, results)[0] > 0.2
    return results


def check_names_decide_nothing(row, folder, splits, results):
    renamed = run_on(row, study_of(row, 1, 3).renamed(), folder / "renamed", splits)
    (before, width), (after, _) = lead(row, results), lead(row, renamed)
    assert abs(after - before) < max(width, 0.05)
    assert renamed.record["tasks"]["main"]["groups"] == results.record["tasks"]["main"]["groups"]


def check_a_saved_model_predicts_as_the_run_did(row, folder, results):
    study = study_of(row, 1, 3)
    ours = model_rows(row, results.predictions()).query("split == 1").set_index("sample")
    roles = results.table("splits").query("split == 1").set_index("sample")["role"]
    again = {key: value for key, value in options_of(row, study).items() if key in GIVEN_AGAIN}
    if "combine" in again:
        del again["algorithms"]
    again |= {"clinical": study.clinical.assign(role=roles), "keep": "role=train"}
    model = harness.train(results, **again, output_dir=folder / "model")
    clinical = study.clinical.loc[ours.index]
    new = {"data": assays_of(row, study, ours.index), "clinical": clinical.assign(cohort=clinical["study"])}
    predicted = harness.predict(model, **new, runtime="local", allow_scale_change=True).predictions.set_index("sample")
    column = next(name for name in (*ours.filter(like="prob_"), "risk", "predicted") if name in ours)
    # The final model has its own seed and inner splits, so only a learner that neither draws nor chooses is exact.
    if row["learner"] == "plain" and row["ranker"] != "tuned" and row["outcome"] != "survival":
        assert predicted[column].to_numpy() == pytest.approx(ours[column].to_numpy(), abs=1e-4)
    else:
        assert np.corrcoef(predicted[column], ours[column])[0, 1] > 0.75


def rows(seed):
    return [pytest.param(row, id="-".join(row.values())) for row in covering_array(seed)]


@pytest.mark.slow
@pytest.mark.parametrize("row", rows(1))
def test_every_promise_holds_for_every_pair_of_options(row, tmp_path):
    check_noise_wins_nothing(row, tmp_path, splits=4)
    results = check_signal_survives(row, tmp_path, splits=4)
    check_names_decide_nothing(row, tmp_path, 4, results)
    check_a_saved_model_predicts_as_the_run_did(row, tmp_path, results)


@pytest.mark.parametrize(("number", "row"), list(enumerate(covering_array(1))))
def test_every_pair_of_options_keeps_one_of_the_promises(number, row, tmp_path):
    """The quick form, in which the rows take turns."""
    if number % 2:
        check_noise_wins_nothing(row, tmp_path, splits=3)
        return
    results = check_signal_survives(row, tmp_path, splits=2)
    if number % 4 == 0:
        check_a_saved_model_predicts_as_the_run_did(row, tmp_path, results)
    elif number % 16 == 2:
        check_names_decide_nothing(row, tmp_path, 2, results)
