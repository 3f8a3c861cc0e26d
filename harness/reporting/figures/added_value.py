"""What the omics add to the covariates in a validation cohort."""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import drawing, listing, words
from harness.reporting.drawing import MOST_ROWS, Figure, cut_note
from harness.reporting.figures.forest import forest_panel
from harness.results.diagnostics.adjusting import ADDED_SCORE, WHOLE_SCORE
from harness.results.diagnostics.scorer import ESTIMATE


def comparison_listing(comparisons: pd.DataFrame) -> listing.Listing | None:
    if comparisons.empty:
        return None
    titles = (
        words.capitalised(METRICS[name].title) + ("" if METRICS[name].higher_is_better else " (lower is better)")
        for name in comparisons["metric"]
    )
    columns = {
        "": listing.texts(titles),
        "The model": listing.numbers(comparisons["value"]),
        "Clinical data alone": listing.numbers(comparisons["clinical_value"]),
        "Difference": listing.numbers(comparisons["difference"], lambda value: words.number(value, signed=True)),
        "95% interval": listing.intervals(comparisons["ci_low"], comparisons["ci_high"]),
        "p": listing.numbers(comparisons["p_value"], words.p_value),
    }
    note = "Both models were fitted on the training samples, and are compared on the same new patients."
    return listing.Listing(columns, note, sortable=False)


def adjusted(table: pd.DataFrame) -> Iterator[Figure]:
    if table.empty or table["value"].isna().all():
        return
    effect, shown = table["effect"].iloc[0].replace("_", " "), table[table["term"] != WHOLE_SCORE].head(MOST_ROWS)
    is_ratio = effect.endswith("ratio")
    labels = ["the added score, per SD" if term == ADDED_SCORE else term for term in shown["term"]]
    texts = [words.estimate(row).replace(words.MISSING, "not estimable") for row in shown[ESTIMATE].to_numpy()]
    axes = forest_panel(shown, labels, texts, effect, line=1 if is_ratio else 0)
    if is_ratio:
        drawing.log_axis(axes, pd.Series([1, *shown["ci_low"], *shown["ci_high"]]).clip(0.01, 100))
    caption = (
        f"One regression on the {words.counted(table['samples'].iloc[0], 'sample')} that have every covariate, with "
        "95% intervals. The added score is the part of the model's score that the covariates do not explain. A "
        f"numeric covariate's effect is per unit, and one that does not vary here is left out.{cut_note(len(table))}"
    )
    yield Figure("adjusted", f"Adjusted {effect}s", caption, table, axes)
