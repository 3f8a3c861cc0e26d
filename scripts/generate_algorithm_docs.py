"""Write docs/algorithms.md from the built-in manifests. With --check, fail if the page is out of date."""

import sys
from collections import defaultdict
from pathlib import Path

from harness import resources
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest
from harness.workers.registry import Folders

PAGE = Path(__file__).resolve().parent.parent / "docs" / "algorithms.md"
OUTCOMES = {"class": "classes", "survival": "survival", "regression": "numbers"}

TEMPLATE = """\
<!-- Written by `make docs` from the manifests in plugins/. -->

# Algorithms

There are {learner_count} learners and {ranker_count} rankers. If in doubt, use [`native/blend`](families/native.md).
`harness algorithms ID` describes any of them, with its parameters, grid and citation. Other algorithms of
[scikit-learn](families/sklearn.md), [mlr3](families/mlr.md) and [Weka](families/weka.md) run by their own names.

## Learners

{learners}

## Rankers

{rankers}

## Differences from the libraries' defaults

Defaults are each library's own, with probabilities on and one thread. The table has every exception.
`--scale auto` standardises features for {scaled}.

{differences}
"""


def built_in_algorithms() -> list[Algorithm]:
    """Not the registry's, which would add the plugins of whoever runs this."""
    families = Folders(manifest.parent for manifest in resources.PLUGINS.glob(f"*/{MANIFEST}"))
    algorithms = [algorithm for folder in families.harness_plugins() for algorithm in read_manifest(folder)]
    return sorted(algorithms, key=lambda algorithm: algorithm.id.lower())


def page(algorithms: list[Algorithm]) -> str:
    learners = [algorithm for algorithm in algorithms if algorithm.role == "learner"]
    rankers = [algorithm for algorithm in algorithms if algorithm.role == "ranker"]
    return TEMPLATE.format(
        learner_count=len(learners),
        ranker_count=len(rankers),
        learners=by_outcomes(learners),
        rankers=by_outcomes(rankers),
        differences=differences([*learners, *rankers]),
        scaled=", ".join(f"`{a.id}`" for a in learners if any(a.for_outcome(k).needs_scaling for k in a.outcomes)),
    )


def by_outcomes(algorithms: list[Algorithm]) -> str:
    names: dict[str, list[str]] = defaultdict(list)
    for algorithm in algorithms:
        names[in_words(algorithm.outcomes).capitalize()].append(f"`{algorithm.id}`")
    return table(("Outcomes", "Algorithms"), [(outcomes, ", ".join(names[outcomes])) for outcomes in sorted(names)])


def in_words(kinds: list[str]) -> str:
    return ", ".join(OUTCOMES[kind] for kind in kinds)


def changed_defaults(algorithm: Algorithm) -> dict[str, list[str]]:
    """Each text on changed defaults, with the outcomes for which it holds."""
    outcomes = defaultdict(list)
    for kind in algorithm.outcomes:
        text = " ".join(algorithm.for_outcome(kind).changed_defaults.split())
        if text:
            outcomes[text].append(kind)
    return outcomes


def differences(algorithms: list[Algorithm]) -> str:
    """Algorithms that differ in the same way share a row."""
    names: dict[str, list[str]] = defaultdict(list)
    for algorithm in algorithms:
        for text, kinds in changed_defaults(algorithm).items():
            names[text].append(f"`{algorithm.id}`" + ("" if kinds == algorithm.outcomes else f" ({in_words(kinds)})"))
    return table(("Algorithms", "Difference"), [(", ".join(ids), text) for text, ids in names.items()])


def table(header: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---|---|", *lines[1:]])


def main() -> None:
    content = page(built_in_algorithms())
    if "--check" not in sys.argv:
        PAGE.write_text(content, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != content:
        sys.exit(f"{PAGE} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
