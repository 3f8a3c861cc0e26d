"""Write docs/algorithms.md from the built-in manifests. With --check, fail if the page is out of date."""

import sys
from pathlib import Path

from harness import resources
from harness.workers.manifest import MANIFEST, Algorithm, read_manifest
from harness.workers.registry import Folders

PAGE = Path(__file__).resolve().parent.parent / "docs" / "algorithms.md"

TEMPLATE = """\
<!-- Written by `make docs` from the manifests in plugins/. -->

# Algorithms

These {learner_count} learners and {ranker_count} rankers are for classes (C), survival (S) or regression (R).
`harness algorithms ID` adds parameters, grid, citation and differences from ShinyLearner. Other algorithms of
[scikit-learn](families/sklearn.md), [mlr3](families/mlr.md) and [Weka](families/weka.md) run by their own names.

## Differences from the libraries' defaults

Defaults are each library's own, with probabilities on and one thread. Every exception is in *italics* below.
`--scale auto` standardises features for {scaled}.

## Learners

{learners}

## Rankers

{rankers}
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
        learners=table(learners),
        rankers=table(rankers),
        scaled=", ".join(f"`{a.id}`" for a in learners if any(a.for_outcome(k).needs_scaling for k in a.outcomes)),
    )


def letters(kinds: list[str]) -> str:
    return "".join(kind[0].upper() for kind in kinds)


def changed_defaults(algorithm: Algorithm) -> list[str]:
    kinds_by_text: dict[str, list[str]] = {}
    for kind in algorithm.outcomes:
        kinds_by_text.setdefault(algorithm.for_outcome(kind).changed_defaults.strip(), []).append(kind)
    return [
        f"*{text}*" if kinds == algorithm.outcomes else f"*{letters(kinds)}: {text}*"
        for text, kinds in kinds_by_text.items()
        if text
    ]


def table(algorithms: list[Algorithm]) -> str:
    lines = ["| Id and outcomes | Description |", "|---|---|"]
    for algorithm in algorithms:
        text = " ".join(" ".join([algorithm.description, *changed_defaults(algorithm)]).split()).replace("|", r"\|")
        lines.append(f"| `{algorithm.id}` {letters(algorithm.outcomes)} | {text} |")
    return "\n".join(lines)


def main() -> None:
    content = page(built_in_algorithms())
    if "--check" not in sys.argv:
        PAGE.write_text(content, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != content:
        sys.exit(f"{PAGE} is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()
