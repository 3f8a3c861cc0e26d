"""The manual works as typed, prints what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import harness
from harness.progress import Progress
from harness.workers.registry import Registry
from harness.workers.runtimes.local import LocalRuntime
from harness.workers.startup import build_missing

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = sorted((DOCS / "guides").glob("*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def typed(command, folder):
    """What the command prints, on both streams, in a folder that has the examples as a clone does."""
    (folder / "examples").symlink_to(ROOT / "examples")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def wording(line):
    """Digits and column widths may differ between machines."""
    return " ".join(re.sub(r"[+-]?\d[\d.,]*", "0", line).split())


def is_among(line, known):
    """A line that ends in "..." is the start of a longer one."""
    if line.endswith(" ..."):
        return any(whole.startswith(wording(line.removesuffix(" ..."))) for whole in known)
    return wording(line) in known


def assert_shows_real_output(page, printed):
    known = {wording(line) for line in printed.splitlines()}
    shown = [line for block in blocks(page, "text") for line in block.splitlines() if line != "..."]
    assert shown
    assert [line for line in shown if not is_among(line, known)] == [], printed


@pytest.mark.parametrize("guide", GUIDES, ids=lambda page: page.stem)
def test_a_guide_prints_what_it_shows(guide, tmp_path):
    commands = "".join(blocks(guide, "bash"))
    assert "$" not in commands
    assert_shows_real_output(guide, typed(["bash", "-ec", commands], tmp_path))
    assert list(tmp_path.glob("results/*/report.html"))


@pytest.mark.slow
def test_the_readme_shows_what_a_run_without_flags_prints(tmp_path):
    assert_shows_real_output(ROOT / "README.md", typed(["bash", "-ec", "harness run"], tmp_path))


def test_the_python_page_runs(tmp_path):
    typed([sys.executable, "-c", "".join(blocks(DOCS / "python.md", "python"))], tmp_path)
    assert "python/pca_svm" in harness.Results(tmp_path / "results" / "lineage").leaderboard()["algorithm"].tolist()
    assert (tmp_path / "results" / "model" / "coefficients.tsv").exists()


def test_the_r_page_runs(tmp_path):
    runtime, plugin = LocalRuntime(), Registry().matching("mlr/glmnet", "learner")[0].plugin
    build_missing(runtime, [plugin], Progress())
    (tmp_path / "page.R").write_text("".join(blocks(DOCS / "r.md", "r")))
    printed = typed([runtime.prefix(plugin) / "bin" / "Rscript", "--vanilla", "page.R"], tmp_path)
    auroc = re.search(r"^\d+ +native/blend +([\d.]+)", printed.rpartition("ci_high")[2], re.MULTILINE)
    mean_probability = dict(re.findall(r"^\d +(no|yes) +([\d.]+)$", printed, re.MULTILINE))
    assert float(auroc[1]) > 0.8
    assert float(mean_probability["yes"]) > 0.5 > float(mean_probability["no"])


def test_the_study_file_is_valid(tmp_path):
    [study] = blocks(DOCS / "studies.md", "yaml")
    (tmp_path / "data").symlink_to(ROOT / "examples" / "data")
    (tmp_path / "study.yaml").write_text(study)
    count = harness.dry_run(tmp_path / "study.yaml", output_dir=tmp_path / "out", runtime="local")
    assert count.total > yaml.safe_load(study)["resampling"]["iterations"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        (file, anchor) for file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(DOCS.rglob("*.md")) <= {file for file, _ in links(ROOT / "README.md")}


def test_messages_and_comments_name_pages_that_exist():
    sources = [file for folder in ("harness", "plugins", "examples") for file in (ROOT / folder).rglob("*")]
    texts = (file.read_text() for file in sources if file.suffix in (".py", ".yaml", ".R", ".js"))
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
