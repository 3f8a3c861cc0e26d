import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.reporting.studies import HTML, LEARNERS, RANKERS, SURVIVAL, run_study, write_dataset


@pytest.fixture(scope="session")
def full_run(tmp_path_factory):
    """Every kind of analysis, on a class task and a survival task, under the most awkward names."""
    folder = tmp_path_factory.mktemp("full")
    files = write_dataset(folder, gene=HTML + "{}", labels=("_阴性 $x^$", HTML)) | {"covariates": ["age"]}
    tasks = {HTML: files | {"target": "status"}, "выживание $1": files | SURVIVAL | {"group": "patient"}}
    plain = {"algorithms": LEARNERS[:2], "predictors": "genes", "iterations": 6}
    nested = plain | {"iterations": 3, "inner_iterations": 2}
    analyses = {
        "genes": plain | {"algorithms": [*LEARNERS[:2], "broken/sometimes"]},
        "clinical": plain | {"predictors": "clinical"},
        "both": plain | {"predictors": "both"},
        "tuned": nested | {"tune": True},
        "<u>selected": nested | {"rankers": RANKERS[:2], "num_features": [5, 20]},
    }
    return run_study(folder, tasks, analyses, name=HTML, control=LEARNERS[0])


@pytest.fixture(scope="session")
def many_tasks(tmp_path_factory):
    """Eight class tasks on seven datasets."""
    folder = tmp_path_factory.mktemp("many")
    tasks = {f"set{seed}": write_dataset(folder, seed) | {"target": "status"} for seed in range(7)}
    tasks["grades"] = tasks["set0"] | {"target": "grade"}
    return run_study(folder, tasks, {"main": {"algorithms": LEARNERS[:3], "iterations": 2}})


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a folder's page. Afterwards, checks that it asked for nothing and complained of nothing."""
    page, incidents = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or incidents.append(request.url))
    page.on("console", lambda message: incidents.append(message.text))
    page.on("pageerror", incidents.append)
    page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))

    def visit(folder, name="report.html"):
        page.goto((folder / name).as_uri())
        return page

    yield visit
    page.close()
    assert [incident for incident in incidents if not str(incident).startswith("data:")] == []
