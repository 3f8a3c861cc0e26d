import json

import numpy as np
import pytest
from scipy.optimize import minimize

import harness
from harness.evaluation.choosing import stacking_weights
from tests.support import make_data

MEMBERS = {
    "algorithms": ["debug/centroid", "debug/constant"],
    "rankers": ["debug/difference", "none"],
    "num_features": "3,10",
}


@pytest.mark.parametrize("seed", range(5))
def test_the_weights_have_the_least_penalised_error_and_sum_to_one(seed):
    random = np.random.RandomState(seed)
    residuals = random.normal(size=(80, 4)) * [1, 1, 2, 9] + random.normal(size=(80, 1))
    best = minimize(
        lambda w: ((residuals @ w) ** 2).mean() + 8 / 80 * (residuals**2).mean(axis=0).min() * w @ w,
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    assert stacking_weights(residuals, 80) == pytest.approx(best.x, abs=6e-3)


def test_combined_models_are_made_of_their_members_predictions(run):
    alone = run(**MEMBERS, iterations=3).record["fits"]["computed"]
    results = run(**MEMBERS, iterations=3, combine="best,average")
    assert results.record["fits"]["reused"] == alone
    predictions = results.predictions().set_index(["algorithm", "ranker", "split"]).sort_index()["prob_a"]
    chosen = results.table("tuning").query("chosen and algorithm.str.startswith('combined')")
    assert len(chosen.groupby(["algorithm", "split"])) == 6
    for (name, split), rows in chosen.groupby(["algorithm", "split"]):
        members = [json.loads(text) for text in rows["parameters"]]
        parts = [predictions[one["algorithm"], one.get("ranker", ""), split].to_numpy() for one in members]
        assert rows["weight"].sum() == pytest.approx(1)
        assert predictions[name, "", split].tolist() == pytest.approx(rows["weight"].to_numpy() @ parts)
        assert name == "combined/average" or members[0]["algorithm"] == "debug/centroid"


def test_shards_agree_on_combined_models(run, tmp_path, debug_plugin):
    given = {**MEMBERS, "iterations": 2, "combine": "average"}
    files = dict(zip(("data", "clinical"), make_data(), strict=True))
    for shard in ("1/3", "2/3", "3/3"):
        harness.run_shard(
            **files, **given, shard=shard, runtime="local", plugin=debug_plugin, output_dir=tmp_path / "out"
        )
    assert run(**given).record["fits"]["computed"] == 0
