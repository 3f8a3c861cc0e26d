"""The real tasks on which blend.py compares learners. Each data set is a folder of HARNESS_TEST_DATA."""

from pathlib import Path
from typing import Any

import pandas as pd
import yaml

Tasks = dict[str, dict[str, Any]]

# The blend and the panel were designed on these data sets. The others are held out: keep it so when changing either.
DEVELOPMENT = {
    *("all", "cervical_counts", "dbcd", "geuvadis_counts", "gravier", "gse1992", "gse7390", "khan", "liver_toxicity"),
    *("nakayama", "pomeroy", "riboflavin", "singh", "sorlie", "stemcells_4studies", "west"),
}
MANY_CLASSES = {"glioma", "nakayama", "prostate_4cohorts", "sorlie", "stemcells_4studies"}
_SMALL_ASSAYS = (
    *("colon_msi_3cohorts", "metabolome_crc_yachida", "microbiome_crohn", "proteome_alzheimer"),
    *("stemcells_4studies", "tcga_lgg_grade"),
)
_AGE = "age_at_initial_pathologic_diagnosis"
# The time and event columns, and horizons that the suite does not have.
_SURVIVAL = {
    "all": ("rfs_days", "relapse", [365]),
    "chop": ("time", "event", [1, 5]),
    "dbcd": ("time", "event", [3, 10]),
    "gse1992": ("time", "event", [24, 36]),
    "gse7390": ("t.tdm", "e.tdm", [1826, 3652]),
    "ovarian_gse19829": ("days_to_death", "vital_status", [1096]),
    "ovarian_gse51088": ("days_to_death", "vital_status", [1096, 1826]),
    "ovarian_gse8842": ("days_to_death", "vital_status", [2557]),
    "tcga_gbm": ("os_days", "os_event", [180, 540]),
}
_REGRESSION = {
    "all": ["age"],
    "gdsc_camptothecin": ["ic50"],
    "liver_toxicity": ["ALT.IU.L", "BUN.mg.dL", "Cholesterol.mg.dL"],
    "ovarian_gse51088": [_AGE],
    "ovarian_gse8842": [_AGE],
    "riboflavin": ["log_production"],
}


def suite(data: Path) -> Tasks:
    tasks = yaml.safe_load((data / "suite.yaml").read_text())["tasks"]
    return {name: task | _files(data, Path(task["data"]).parent.name) for name, task in tasks.items()}


def prognosis(data: Path) -> Tasks:
    return {name: task for name, task in suite(data).items() if "horizon" in task} | {
        f"{name}_{horizon}": task | {"horizon": horizon}
        for name, task in survival(data).items()
        for horizon in _SURVIVAL[name][2]
    }


def survival(data: Path) -> Tasks:
    return {name: _files(data, name) | {"time": time, "event": event} for name, (time, event, _) in _SURVIVAL.items()}


def regression(data: Path) -> Tasks:
    return {
        f"{name}_{target[:3]}": _files(data, name) | {"target": target}
        for name, targets in _REGRESSION.items()
        for target in targets
    }


def multi_omics(data: Path) -> Tasks:
    tasks = {}
    for folder in sorted(data.glob("mo_*")):
        columns = pd.read_csv(folder / "clinical.tsv", sep="\t", nrows=0).columns
        outcome = {"target": "class"} if "class" in columns else {"time": "time", "event": "event"}
        files = {"data": sorted(map(str, folder.glob("*.tsv.gz"))), "clinical": str(folder / "clinical.tsv")}
        tasks[folder.name] = files | outcome
    return tasks


def drowned(data: Path, folder: Path) -> Tasks:
    """Small assays, each beside the 20,000 genes of other people's tumours, which are written to the folder."""
    unrelated, tasks = pd.read_csv(data / "tcga_gbm" / "expression.tsv.gz", sep="\t", index_col=0), {}
    for name in _SMALL_ASSAYS:
        samples = pd.read_csv(data / name / "clinical.tsv", sep="\t", dtype=str)["sample"]
        samples = samples.sample(min(len(samples), len(unrelated)), random_state=1)
        unrelated[: len(samples)].set_axis(samples).T.to_csv(path := folder / f"unrelated_to_{name}.tsv", sep="\t")
        [informative] = (data / name).glob("*.tsv.gz")
        tasks[name] = _files(data, name) | {"data": [str(informative), str(path)], "target": "class"}
    return tasks


def half(task: dict[str, Any]) -> str:
    return "development" if Path(task["data"]).parent.name in DEVELOPMENT else "held out"


def _files(data: Path, name: str) -> dict[str, str]:
    return {"data": str(data / name / "expression.tsv.gz"), "clinical": str(data / name / "clinical.tsv")}
