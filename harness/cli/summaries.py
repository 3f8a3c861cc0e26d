"""What the terminal says of a final model, of its predictions, and of the command to type next."""

import json
import math
import shlex
from pathlib import Path

from harness.api.results import Results
from harness.cli.console import columns, say
from harness.model.folder import SavedModel
from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.reporting.findings import validation_answer
from harness.reporting.findings.finding import Answer, with_interval
from harness.reporting.validation import Validation
from harness.reporting.words import interval, number

_SHOWN_FEATURES = 10
_SHOWN_METRICS = 5


def print_next_step(results: Results) -> None:
    tasks = results.details.tasks
    if (results.summary["algorithm"] != BASELINE).any():
        task = f" --task {shlex.quote(next(iter(tasks)))}" if len(tasks) > 1 else ""
        folder = shlex.quote(str(results.folder))
        say(f"Train the recommended model on all samples: harness train {folder}{task} -o model")


def print_model(model: SavedModel) -> None:
    record, importance = model.record, model.table("importance")
    chosen = ", ".join(f"{name}={json.dumps(value)}" for name, value in record["chosen"].items())
    chosen = chosen or ", ".join(
        f"{member['weight']:.0%} {member['algorithm']}" for member in record.get("members", ())
    )
    ranked = f", selected by {record['ranker']['id']}" if record["ranker"] else ""
    say(f"Trained {record['algorithm']}{f' ({chosen})' if chosen else ''} on {record['samples']:,} samples.")
    say(f"Features: {record['features']:,}{ranked}. The most important:")
    if "assay" in importance:  # a covariate has none
        importance["feature"] += importance["assay"].map(lambda assay: f" ({assay})" if assay else "")
    top = importance.head(_SHOWN_FEATURES).itertuples()
    rows = [[f"  {row.feature}", f"{row.importance:.3g}", row.direction] for row in top]
    say(columns([["  feature", "importance", f"direction{model.outcome.direction_note}"], *rows]))
    if score := model.details.score:
        value = with_interval(score.value, *(score.interval or (math.nan, math.nan)))
        say(f"On held-out samples, its {METRICS[score.metric].title} was {value}.")
    if cutpoints := record["decision"].get("risk_cutpoints"):
        say(f"Low, middle and high risk are parted at {' and '.join(f'{risk:.3g}' for risk in cutpoints)}.")
    if threshold := record["decision"].get("threshold"):
        say(f"A sample is called {record['outcome']['positive']!r} from a probability of {threshold:.3g}.")
    tables = (name for name in ("importance.tsv", "formula.md") if (model.folder / name).exists())
    say(f"See {' and '.join(str(model.folder / name) for name in tables)}.")
    if (model.folder / "calculator.html").exists():
        say(f"Calculator for one patient: {model.folder / 'calculator.html'}")
    say(f"Apply it with: harness predict {shlex.quote(str(model.folder))} --data FILE --clinical FILE -o validation")


def print_answer(answer: Answer) -> None:
    """The first box of the page."""
    for sentence in (*answer.headlines, *answer.cautions):
        say(sentence)
    for point in answer.points:
        say(f"- {point}")


def print_validation(folder: Path) -> None:
    validation = Validation(folder)
    if validation.cohort.scored:
        rows = [
            [METRICS[row.Index].title, number(row.value), interval(row.ci_low, row.ci_high)]
            for row in validation.scores.dropna(subset="value").head(_SHOWN_METRICS).itertuples()
        ]
        say(columns([["metric", "value", "95% interval"], *rows]) + "\n")
    print_answer(validation_answer(validation))
