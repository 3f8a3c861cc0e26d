"""The page's table of published signatures, and what the methods text says of them and of random genes."""

import math
from collections.abc import Iterator

from harness.reporting import words
from harness.reporting.listing import Listing, counts, intervals, numbers, texts
from harness.reporting.markdown import name
from harness.reporting.task import TaskView
from harness.reporting.words import counted

_REFERENCES = {"baseline": "the baseline", "clinical": "the clinical model", "best": "the best model"}


def signature_listing(task: TaskView) -> Listing | None:
    rows = task.signatures
    if rows.empty:
        return None
    records = [record for analysis in rows["analysis"] if (record := task.analyses[analysis].signature)]
    columns = {
        "Signature": texts(rows["analysis"]),
        "Genes": counts(record.listed for record in records),
        "Found": counts(record.found for record in records),
        "Weights": texts("published" if record.weighted else "refitted" for record in records),
        words.capitalised(task.metric.title): numbers(rows["mean"]),
        "95% interval": intervals(rows["ci_low"], rows["ci_high"]),
    }
    tests = [task.signature_tests(label) for label in rows["label"]]
    for against, title in _REFERENCES.items():
        if against in tests[0]:
            columns[f"p against {title}"] = numbers((test[against]["p_adjusted"] for test in tests), words.p_value)
    by_label = task.rows("random_genes").set_index("label")["p_value"]
    if len(by_label):
        columns["p against random genes"] = numbers(
            (by_label.get(label, math.nan) for label in rows["label"]), words.p_value
        )
    return Listing(columns, "A small p against a model says that the two differ, in either direction.")


def signature_methods(task: TaskView) -> Iterator[str]:
    for title, analysis in task.analyses.items():
        if signature := analysis.signature:
            use = (
                "only the slope and sign of its score were fitted"
                if signature.weighted
                else "their weights were fitted"
            )
            yield (
                f"Of the {counted(signature.listed, 'gene')} of the signature {name(title)}, {signature.found:,} were "
                f"measured, and {use} on each training set. It could not be named the best model."
            )
    for _, test in task.rows("random_genes").iterrows():
        signature = task.analyses[test["analysis"]].signature
        subject = f"The signature {name(test['analysis'])}" if signature else f"The panel of {name(test['label'])}"
        use = "given its weights" if signature and signature.weighted else "each fitted by `native/blend`"
        yield (
            f"{subject} was compared with {counted(test['sets'], 'random set')} of {counted(test['genes'], 'gene')}, "
            f"{use}, on the first {counted(test['splits'], 'split')} (Venet et al. 2011)."
        )
