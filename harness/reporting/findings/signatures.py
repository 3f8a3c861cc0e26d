"""How published signatures fare, and whether they and the best panel beat random genes."""

from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import METRICS, discrimination_for
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence, difference, with_interval
from harness.reporting.kinds import kind_of
from harness.reporting.task import TaskView
from harness.reporting.words import counted, p_clause
from harness.results.intervals import LEVEL
from harness.results.record import SignatureRecord

_MOST_SIGNATURES = 3  # The page has a table of all.
_VERDICTS = {
    "better": "predicts better than",
    "worse": "predicts worse than",
    "not shown": "is not shown to differ from",
    "not tested": "is not tested against",
}


def headlines(task: TaskView) -> Iterator[Finding]:
    # A signal that may be technical is claimed for no set of genes.
    prominence = Prominence.POINT if task.record.technical else Prominence.HEADLINE
    for signature in _leading(task):
        yield Finding(f"The signature '{signature['analysis']}' {_claims(task, signature)[0]}", prominence)
    for _, test in task.rows("random_genes").iterrows():
        if not task.analyses[test["analysis"]].signature:
            yield Finding(f"The panel that {test['label']} picks {_against_random_genes(test)}", prominence)


def points(task: TaskView) -> Iterator[Finding]:
    for signature in _leading(task):
        yield Finding(" It ".join([_description(task, signature), *_claims(task, signature)[1:]]))
    yield from _among_themselves(task)


def _leading(task: TaskView) -> list[pd.Series]:
    return [row for _, row in task.signatures.dropna(subset="mean").head(_MOST_SIGNATURES).iterrows()]


def _against_random_genes(test: pd.Series) -> str:
    claim = "predicts" if test["p_adjusted"] < LEVEL else "is not shown to predict"
    p_value, fewest = p_clause(test["p_adjusted"]), round(test["candidates"] / LEVEL)
    if test["candidates"] > 1:
        p_value += f", allowing for its being the best of {test['candidates']:,} panels"
    text = (
        f"{claim} better than random genes: {test['as_good']:,} of {counted(test['sets'], 'random set')} of "
        f"{counted(test['genes'], 'gene')} had as good a score ({p_value})."
    )
    return f"{text} It takes at least {fewest:,} sets to get under 0.05." if test["sets"] < fewest else text


def _description(task: TaskView, signature: pd.Series) -> str:
    analysis = task.analyses[signature["analysis"]]
    assert analysis.signature is not None
    fitted = "With its published weights" if analysis.signature.weighted else "Refitted"
    if analysis.predictors == "both":
        fitted += f" beside {words.predictors_name(task.record, 'clinical')}"
    metric = discrimination_for(task.metric)
    score = with_interval(*task.score(signature["label"], metric)[["mean", "ci_low", "ci_high"]])
    return (
        f"The data have {analysis.signature.found:,} of the {counted(analysis.signature.listed, 'gene')} of "
        f"'{signature['analysis']}'. {fitted}, its {metric.title} is {score}.{_direction(task, analysis.signature)}"
    )


def _direction(task: TaskView, signature: SignatureRecord) -> str:
    raised = kind_of(task.record).raised(task.record)
    if not raised or not (side := {"up": "higher", "down": "lower"}.get(signature.direction)):
        return ""
    return f" Its weighted sum is {side} {raised}, which the fit allows for; check that this is as published."


def _claims(task: TaskView, signature: pd.Series) -> list[str]:
    """Against random genes, the winner, and the clinical model or else the baseline. Each completes "It ..."."""
    random_tests = task.rows("random_genes")
    claims = [_against_random_genes(test) for _, test in random_tests.iterrows() if test["label"] == signature["label"]]
    tests = _deciding_tests(task, signature["label"])
    if "clinical" in tests:
        reference, name = tests["clinical"], "the clinical model"
    else:
        reference, name = tests["baseline"], "the baseline"
    if "best" in tests and tests["best"]["other"] not in (reference["other"], BASELINE):
        claims.append(_comparison(tests["best"], f"the best model, {tests['best']['other']}"))
    return [*claims, _comparison(reference, name)]


def _deciding_tests(task: TaskView, label: str) -> dict[str, pd.Series]:
    """For survival, the test of discrimination speaks, unless only that of error has a verdict."""
    tests = task.signature_tests(label)
    for against, secondary in task.signature_tests(label, "secondary_comparisons").items():
        tests[against] = max(
            (tests[against], secondary),
            key=lambda test: (test["verdict"] in ("better", "worse"), METRICS[test["metric"]].higher_is_better),
        )
    return tests


def _comparison(test: pd.Series, other: str) -> str:
    return (
        f"{_VERDICTS[test['verdict']]} {other}: a difference in {METRICS[test['metric']].title} of {difference(test)}."
    )


def _among_themselves(task: TaskView) -> Iterator[Finding]:
    tests = task.rows("comparisons").query("against == 'signature'")
    if tests.empty:
        return
    tests = tests[tests["analysis"] == tests["analysis"].iloc[0]]
    clauses = (
        f"{_VERDICTS[str(verdict)]} {words.series(map(repr, rows['other_analysis']), _MOST_SIGNATURES)}"
        for verdict, rows in tests.groupby("verdict")
    )
    yield Finding(f"Among the signatures, {tests['analysis'].iloc[0]!r} scored best. It {', and '.join(clauses)}.")
