"""How published signatures fare, and whether they and the best panel beat random genes."""

from collections.abc import Iterator

import pandas as pd

from harness.reporting import words
from harness.reporting.findings.finding import Finding, Weight, difference, with_interval
from harness.reporting.task import TaskView
from harness.reporting.words import LEVEL, counted, p_clause

_MOST_SIGNATURES = 3  # The page has a table of all.
_VERDICTS = {
    "better": "predicts better than",
    "worse": "predicts worse than",
    "not shown": "is not shown to differ from",
    "not tested": "is not tested against",
}


def findings(task: TaskView) -> Iterator[Finding]:
    # A signal that may be technical is claimed for no set of genes.
    leading = Weight.POINT if task.record.technical else Weight.HEADLINE
    random_tests = task.rows("random_genes").set_index("label", drop=False)
    for _, signature in task.signatures.dropna(subset="mean").head(_MOST_SIGNATURES).iterrows():
        claims = list(_claims(task, signature))
        if signature["label"] in random_tests.index:
            claims.insert(0, _against_random_genes(random_tests.loc[signature["label"]]))
        yield Finding(f"The signature {signature['analysis']} {claims[0]}", leading)
        yield Finding(" ".join([_description(task, signature), *(f"It {claim}" for claim in claims[1:])]))
    yield from _among_themselves(task)
    for _, test in random_tests.drop(task.signatures["label"], errors="ignore").iterrows():
        text = f"The panel of {test['label']} {_against_random_genes(test)}"
        yield Finding(text, leading if task.signatures.empty else Weight.POINT)


def _against_random_genes(test: pd.Series) -> str:
    claim = "predicts" if test["p_value"] < LEVEL else "is not shown to predict"
    text = (
        f"{claim} better than random genes: {test['as_good']:,} of {counted(test['sets'], 'random set')} of "
        f"{counted(test['genes'], 'gene')} did as well ({p_clause(test['p_value'])})."
    )
    return f"{text} It takes at least 20 sets to get under 0.05." if 1 / (test["sets"] + 1) >= LEVEL else text


def _description(task: TaskView, signature: pd.Series) -> str:
    analysis = task.analyses[signature["analysis"]]
    assert analysis.signature is not None
    fitted = "With its published weights" if analysis.signature.weighted else "Refitted"
    if analysis.predictors == "both":
        fitted += f" beside {words.predictors_name(task.record, 'clinical')}"
    return (
        f"Of the {counted(analysis.signature.listed, 'gene')} of {signature['analysis']}, the data have "
        f"{analysis.signature.found:,}. {fitted}, its {task.metric.title} is "
        f"{with_interval(*signature[['mean', 'ci_low', 'ci_high']])}."
    )


def _claims(task: TaskView, signature: pd.Series) -> Iterator[str]:
    """Against the winner, and against the clinical model or else the baseline. Each completes "It ..."."""
    tests = task.signature_tests(signature["label"])
    plain = tests.get("clinical", tests["baseline"])
    for test in (tests.get("best"), plain):
        if test is plain:
            other = "the clinical model" if "clinical" in tests else "the baseline"
        elif test is not None and test["other"] != plain["other"]:
            other = f"the best model, {test['other']}"
        else:
            continue
        yield f"{_VERDICTS[test['verdict']]} {other}: a difference in {task.metric.title} of {difference(test)}."


def _among_themselves(task: TaskView) -> Iterator[Finding]:
    tests = task.rows("comparisons").query("against == 'signature'")
    if tests.empty:
        return
    tests = tests[tests["analysis"] == tests["analysis"].iloc[0]]
    clauses = (
        f"{_VERDICTS[str(verdict)]} {words.series(rows['other_analysis'], _MOST_SIGNATURES)}"
        for verdict, rows in tests.groupby("verdict")
    )
    yield Finding(f"Among the signatures, {tests['analysis'].iloc[0]} scored best. It {', and '.join(clauses)}.")
