"""No earlier value is dropped in silence, and `train RUN` uses the files that the run used."""

import pytest

import harness
from harness.errors import InputError
from tests.support import command, flags, make_data, save_data


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (files := save_data(folder / "data", *make_data()))["features"] = folder / "panel.txt"
    files["features"].write_text("g0\ng1\ng2\n")
    harness.run(
        **files, algorithms="native/blend", iterations=2, runtime="local", report=False, output_dir=folder / "o"
    )
    return folder


def test_train_finds_a_moved_project_and_refuses_an_edited_list(project, tmp_path):
    moved = project.rename(tmp_path / "moved")
    options = {"runtime": "local", "output_dir": tmp_path / "model"}
    assert harness.train(moved / "o", **options).features["feature"].tolist() == ["g0", "g1", "g2"]
    (moved / "panel.txt").write_text("g5\ng6\n")
    with pytest.raises(InputError, match=r"another version of .*panel\.txt"):
        harness.train(moved / "o", **options)
    model = harness.train(moved / "o", features=moved / "panel.txt", **options)
    assert model.features["feature"].tolist() == ["g5", "g6"]


def test_repeated_features_keep_the_genes_common_to_all(tmp_path):
    files = flags(save_data(tmp_path, *make_data()))
    (tmp_path / "first").write_text("g0\ng1\ng2\n")
    (tmp_path / "second").write_text("g1\ng2\ng3\ng4\n")
    done = command("run", *files, "--features", "first", "--features", "second", "--dry-run", cwd=tmp_path)
    assert "--features keeps 2 genes" in done.stderr


def test_a_flag_for_one_value_refuses_two(tmp_path):
    done = command("run", "--target", "sex", "--target", "age", cwd=tmp_path)
    assert done.returncode == 2
    assert "--target takes one value, but was given 'sex', 'age'" in done.stderr
