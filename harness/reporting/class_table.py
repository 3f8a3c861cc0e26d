"""The table of each class: how well it is found, and the genes that mark it."""

import pandas as pd

from harness.reporting import listing, words
from harness.reporting.breakdowns import Breakdowns

_MARKERS_SHOWN = 5


def class_listing(breakdowns: Breakdowns, markers: pd.DataFrame, source: str) -> listing.Listing | None:
    """`markers` has each `feature` with its `direction`, the strongest first. `source` says what they are."""
    table = breakdowns.classes
    if len(table) <= 2:  # The usual scores say it all.
        return None
    columns = {
        "Class": listing.texts(table["class"]),
        "Samples": listing.counts(table["samples"]),
        "Sensitivity": listing.numbers(table["recall"], "{:.0%}".format),
        "PPV": [
            listing.Cell("never called", 0.0) if called == 0 else cell
            for called, cell in zip(table["called"], listing.numbers(table["ppv"], "{:.0%}".format), strict=True)
        ],
        "AUROC": listing.numbers(table["auroc"]),
    }
    note = (
        "Sensitivity is the share of a class's samples that are found, and PPV the share of its calls that are right. "
        "The AUROC sets each class against the rest, and can be high for a small class that is never called."
    )
    if "algorithm" in table:
        note += " These are means over the test sets, where one without a call of the class has a PPV of 0."
    if len(markers):
        genes = (markers["feature"][markers["direction"] == f"up in {name}"] for name in table["class"])
        columns["Markers"] = listing.texts(", ".join(names.head(_MARKERS_SHOWN)) or words.MISSING for names in genes)
        note += f" Markers are {source}."
    return listing.Listing(columns, note)
