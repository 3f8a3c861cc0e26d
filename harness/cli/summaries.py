"""What the terminal says of thresholds, of a final model, and of the command to type next."""

import json
import shlex

from harness.api.results import Results
from harness.cli.console import columns, say
from harness.model.folder import SavedModel
from harness.options import BASELINE
from harness.results.leaderboard import model_label
from harness.results.tables import MODEL

_SHOWN_FEATURES = 10


def print_next_step(results: Results) -> None:
    tasks = results.record["tasks"]
    if any(own["sensitivity"] or own["specificity"] for task in tasks.values() for own in task["analyses"].values()):
        _print_thresholds(results)
    if (results.summary["algorithm"] != BASELINE).any():
        task = f" --task {shlex.quote(next(iter(tasks)))}" if len(tasks) > 1 else ""
        say(f"Train the best model on all samples: harness train {shlex.quote(str(results.folder))}{task} -o model")


def _print_thresholds(results: Results) -> None:
    if not (results.folder / "thresholds.tsv").exists():  # every fit failed
        return
    means = results.table("thresholds").groupby(MODEL, sort=False)[["sensitivity", "specificity"]].mean()
    several = [means.index.get_level_values(level).nunique() > 1 for level in ("task", "analysis")]
    rows = [
        [
            f"{task}: " * several[0] + model_label(analysis, algorithm, ranker, several[1]),
            *(f"{rate:.3f}" for rate in rates),
        ]
        for (task, analysis, algorithm, ranker), *rates in means.itertuples()
    ]
    say(columns([["At the chosen threshold, on test samples", "sensitivity", "specificity"], *rows]))


def print_model(model: SavedModel) -> None:
    record, importance = model.record, model.table("importance")
    chosen = ", ".join(f"{name}={json.dumps(value)}" for name, value in record["chosen"].items())
    chosen = chosen or ", ".join(f"{one['weight']:.0%} {one['algorithm']}" for one in record.get("members", ()))
    ranked = f", selected by {record['ranker']['id']}" if record["ranker"] else ""
    say(f"Trained {record['algorithm']}{f' ({chosen})' if chosen else ''} on {record['samples']:,} samples.")
    say(f"Features: {record['features']:,}{ranked}. The most important:")
    top = importance.head(_SHOWN_FEATURES).itertuples()
    say(columns([[f"  {row.feature}", f"{row.importance:.3g}", row.direction] for row in top]))
    if threshold := record["decision"].get("threshold"):
        say(f"A sample is called {record['outcome']['positive']!r} from a probability of {threshold:.3g}.")
    tables = (name for name in ("importance.tsv", "coefficients.tsv") if (model.folder / name).exists())
    say(f"See {' and '.join(str(model.folder / name) for name in tables)}.")
    say(f"Apply it with: harness predict {shlex.quote(str(model.folder))} --data FILE --clinical FILE -o validation")
