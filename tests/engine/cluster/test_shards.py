from collections import Counter

import pytest

from harness.api.run import dry_run, run_shard
from harness.api.setup import set_up
from harness.engine.executing.executors.slurm import batch_cores
from harness.engine.executing.sharding import Shard, divide, shard_pieces
from harness.engine.planning.plan import plan_study
from harness.engine.split import Split
from harness.errors import InputError
from harness.progress import Progress
from tests.engine.cluster.support import (
    ANALYSIS,
    assert_same_results,
    finish,
    record,
    run,
    start_run,
    stored_keys,
    write_study,
)

MANY = {"algorithms": "sklearn/*", "rankers": ["none", "sklearn/anova", "sklearn/mutual_info"], "num_features": [5, 20]}


def plan_of(study):
    setup = set_up(study, {}, Progress())
    return plan_study(setup.study, setup.registry, Progress())


def test_three_shards_at_once_give_the_local_tables_and_compute_no_fit_twice(tmp_path, reference):
    study, output = write_study(tmp_path), tmp_path / "out"
    shards = [start_run(study, output, "--shard", f"{number}/3", "--jobs", "1") for number in (1, 2, 3)]
    for shard in shards:
        assert "without --shard" in finish(shard)
    assert not list(output.rglob("*.tsv"))

    run(study, output)
    assert_same_results(output, reference)
    assert sorted(stored_keys(output)) == sorted(stored_keys(reference))
    assert record(output)["fits"] == {"computed": 0, "reused": len(stored_keys(reference)), "failed": 0}


def test_a_late_shard_has_the_same_work_whatever_is_stored(tmp_path):
    study, output = write_study(tmp_path, {"algorithms": "baseline"}, iterations=7), tmp_path / "out"
    planned = [dry_run(study, output_dir=output, shard=f"{number}/3").total for number in (1, 2, 3)]
    assert [run_shard(study, output_dir=output, shard=f"{number}/3") for number in (1, 2, 3)] == planned == [3, 2, 2]


@pytest.mark.parametrize("num_features", [[5, 20], [5, "all"], [5, 1000]])
@pytest.mark.parametrize("count", [2, 5, 30])
def test_shards_have_no_fit_in_common_even_where_rankers_share_the_fits_on_all_features(tmp_path, num_features, count):
    analysis = {**ANALYSIS, "rankers": MANY["rankers"], "num_features": num_features}
    plan, keys = plan_of(write_study(tmp_path, analysis, iterations=2)), Counter()

    def inner_keys(split):
        work = split.inner_work()
        return {
            key
            for fold, ranks, fits in work
            for key in split.missing_rankings(fold, ranks) | split.missing_fits(fold, fits)
        }

    for number in range(1, count + 1):
        for piece in shard_pieces(plan, Shard(number, count)):
            keys.update(inner_keys(Split(piece.task, piece.split, piece.part)))
    assert keys == Counter(key for number in (1, 2) for key in inner_keys(Split(plan.tasks[0], number)))


def test_heavy_and_light_splits_are_balanced(tmp_path):
    analyses = {"light": {"algorithms": "sklearn/*", "iterations": 50}, "heavy": {**MANY, "iterations": 5}}
    study = write_study(tmp_path, analyses=analyses)
    fits = [dry_run(study, output_dir=tmp_path / "out", shard=f"{number}/7").total for number in range(1, 8)]
    assert max(fits) < 1.15 * min(fits)


def test_one_split_is_divided_when_there_are_more_shards_than_splits(tmp_path):
    plan = plan_of(write_study(tmp_path, {"algorithms": "sklearn/*"}, iterations=1))
    assert all(shard_pieces(plan, Shard(number, 5)) for number in range(1, 6))


def test_batches_get_several_cores_only_when_there_are_too_few_to_fill_them(tmp_path):
    [task] = plan_of(write_study(tmp_path, {"algorithms": "sklearn/svm", "tune": True})).tasks
    pieces = divide(((task, split) for split in task.splits), 16)
    assert batch_cores(pieces, nodes=2, cores=8) == 4
    assert batch_cores(pieces, nodes=1, cores=2) == 1
    assert batch_cores(pieces, nodes=50, cores=8) == 8


@pytest.mark.parametrize("text", ["0/3", "4/3", "3", "/3", "", "1/0", "-1/3", "1/9999999"])
def test_a_bad_shard_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="I from 1 to N"):
        run_shard(write_study(tmp_path), output_dir=tmp_path / "out", shard=text)
    assert not (tmp_path / "out").exists()
