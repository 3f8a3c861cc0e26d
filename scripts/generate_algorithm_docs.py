"""Write docs/algorithms.md from the built-in manifests. With --check, fail if the page is out of date."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from harness import resources
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest
from harness.workers.parameters import settings
from harness.workers.registry import Folders

PAGE = Path(__file__).resolve().parent.parent / "docs" / "algorithms.md"

# The algorithms of Piccolo et al. (2022), by role and family.
_PAPER_NAMES = {
    "learner": {
        "keras": "dnn snn",
        "mlr": (
            "C50 ctree earth gausspr glmnet h2o.deeplearning h2o.gbm h2o.randomForest kknn ksvm mlp naiveBayes "
            "randomForest randomForestSRC ranger rpart RRF sda svm xgboost"
        ),
        "sklearn": (
            "adaboost decision_tree extra_trees gradient_boosting knn lda logistic_regression "
            "multilayer_perceptron random_forest sgd svm"
        ),
        "weka": (
            "Bagging BayesNet DecisionTable HoeffdingTree HyperPipes J48 JRip LibLINEAR LibSVM NaiveBayes OneR "
            "RandomForest RandomTree RBFNetwork REPTree SimpleLogistic SMO VFI ZeroR"
        ),
    },
    "ranker": {
        "mlr": "cforest.importance kruskal.test randomForestSRC.rfsrc randomForestSRC.var.select",
        "sklearn": "mutual_info random_forest_rfe svm_rfe",
        "weka": "Correlation GainRatio InfoGain OneR ReliefF SVMRFE SymmetricalUncertainty",
    },
}
PAPER = {
    (role, f"{family}/{name}")
    for role, families in _PAPER_NAMES.items()
    for family, names in families.items()
    for name in names.split()
}

_COLUMNS = ["Id", "Outcomes", "Category", "Grid", "Paper", "Description"]

TEMPLATE = """\
<!-- Written by scripts/generate_algorithm_docs.py from the manifests in plugins/. Edit those, then run it. -->

# Algorithms

The harness has {learner_count} learners and {ranker_count} rankers. `harness algorithms ID` shows an algorithm's
parameters, grid and citation, and [a plugin](plugins.md) adds your own.

They include the 52 classifiers and 14 rankers that Piccolo et al. (2022) compared with ShinyLearner. That list was
reconstructed from ShinyLearner's source, and matches the paper's totals of 52 classifiers and 1,116 settings. In the
tables, **Paper** says whether an algorithm is on that list, and **Grid** counts the settings in its grid, the default
included. The 52 have {paper_settings:,} settings here, for the reasons under
[Differences from ShinyLearner](#differences-from-shinylearner).

## Learners

{learners}

## Rankers

{rankers}

## Differences from the libraries' defaults

Defaults are each library's own, with probabilities on and one thread, except as listed here. Under the default
`--scale auto`, these learners get standardised features: {scaled}.

{changed_defaults}

## Differences from ShinyLearner

Grids are ShinyLearner's, translated to today's
libraries. They gain the default, and lose values that a library has removed and axes that cannot change the model.

{differences}
"""


def built_in_algorithms() -> list[Algorithm]:
    """Not the registry's, which would add the plugins of whoever runs this."""
    families = Folders(manifest.parent for manifest in resources.PLUGINS.glob(f"*/{MANIFEST}"))
    algorithms = [algorithm for folder in families.harness_plugins() for algorithm in read_manifest(folder)]
    return sorted(algorithms, key=lambda algorithm: (algorithm.role, algorithm.id.lower()))


def page(algorithms: list[Algorithm]) -> str:
    learners = [algorithm for algorithm in algorithms if algorithm.role == "learner"]
    rankers = [algorithm for algorithm in algorithms if algorithm.role == "ranker"]
    differences = [[f"`{a.id}`", a.role, a.differences] for a in algorithms if a.differences]
    return TEMPLATE.format(
        learner_count=len(learners),
        ranker_count=len(rankers),
        paper_settings=sum(grid_size(a, "class") for a in learners if (a.role, a.id) in PAPER),
        learners=table(_COLUMNS, map(row, learners)),
        rankers=table(_COLUMNS, map(row, rankers)),
        scaled=", ".join(f"`{a.id}`" for a in learners if any(a.for_outcome(k).needs_scaling for k in a.outcomes)),
        changed_defaults=table(["Id", "Role", "Difference"], (r for a in algorithms for r in changed_defaults(a))),
        differences=table(["Id", "Role", "Difference"], differences),
    )


def changed_defaults(algorithm: Algorithm) -> list[list[str]]:
    kinds_by_text: dict[str, list[str]] = {}
    for kind in algorithm.outcomes:
        kinds_by_text.setdefault(algorithm.for_outcome(kind).changed_defaults, []).append(kind)
    return [
        [f"`{algorithm.id}`", algorithm.role + ("" if kinds == algorithm.outcomes else f" ({', '.join(kinds)})"), text]
        for text, kinds in kinds_by_text.items()
        if text
    ]


def grid_size(algorithm: Algorithm, outcome: str) -> int:
    return len(settings(algorithm.for_outcome(outcome), tune=True))


def row(algorithm: Algorithm) -> list[str]:
    sizes = dict.fromkeys(str(grid_size(algorithm, outcome)) for outcome in algorithm.outcomes)
    return [
        f"`{algorithm.id}`",
        ", ".join(algorithm.outcomes),
        algorithm.category,
        ", ".join(sizes),
        "yes" if (algorithm.role, algorithm.id) in PAPER else "no",
        algorithm.description,
    ]


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(map(line, [header, ["---"] * len(header), *rows]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the page is out of date")
    check = parser.parse_args().check
    algorithms = built_in_algorithms()
    if missing := sorted(PAPER - {(algorithm.role, algorithm.id) for algorithm in algorithms}):
        sys.exit("No manifest has the paper's " + ", ".join(f"{role} {name}" for role, name in missing) + ".")
    if not check:
        PAGE.write_text(page(algorithms), encoding="utf-8")
    elif not PAGE.exists() or PAGE.read_text(encoding="utf-8") != page(algorithms):
        sys.exit("docs/algorithms.md is out of date. Run: python scripts/generate_algorithm_docs.py")


if __name__ == "__main__":
    main()
