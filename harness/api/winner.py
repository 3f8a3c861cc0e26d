"""From a finished run to the study that trains one of its models."""

from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from harness import __version__
from harness.api.results import Results
from harness.engine.planning.candidates import COMBINED
from harness.engine.planning.resolved import IN_MEMORY
from harness.engine.planning.study_file import Document, read_study
from harness.errors import InputError, listing
from harness.option_types import as_list, parse_parameters
from harness.options import BASELINE, NO_RANKER
from harness.outcomes import METRICS
from harness.progress import Progress
from harness.reporting.folder import RunFolder
from harness.results.columns import NAME, RECOMMENDED
from harness.results.leaderboard import model_label
from harness.results.recommendation import EXPLANATIONS, SCORED_BEST
from harness.results.significance import NOT_SHOWN

_PICKING = ("algorithms", "rankers", "predictors", "combine")  # the options that pick among a run's models


def study_of_winner(
    run: Results, task: str | None, options: dict[str, Any], progress: Progress
) -> tuple[Document, dict[str, Any]]:
    """The study of the recommended model, or of the best that the options pick, and the options left to put on top."""
    task = run.task_name(task)
    winner = RunFolder(run.folder).table("winner").query("task == @task")
    best, study = _best(run, task, winner, options), read_study(run.file("study.yaml"))
    analyses = run.details.tasks[task].analyses
    _explain(best, winner, with_analysis=len(analyses) > 1, progress=progress)
    if (release := run.details.harness_version) != __version__:
        progress.warning(
            f"The run was made by release {release}, and this is {__version__}. Defaults and methods have changed, so "
            "the run's scores are not this model's. Repeat the run to get those."
        )
    spec = study["tasks"][task]
    if "normalize" not in spec:  # release 0.1.0 neither normalised nor aligned, and its scores are for that
        spec |= {"normalize": "none", "batch": "none"}
    for key, value in spec.items():
        if IN_MEMORY in str(value) and options.get(key) is None:
            raise InputError(
                f"The run in {run.folder} got `{key}` from memory, not from a file.", f"Pass `{key}` again."
            )

    analysis = {**study["analyses"].get(best.analysis, {}), "predictors": analyses[best.analysis].predictors}
    if best.algorithm.startswith(COMBINED):
        analysis["combine"] = best.algorithm.removeprefix(COMBINED)
    else:
        analysis |= {"algorithms": best.algorithm, "rankers": [best.ranker] if best.ranker else [], "combine": []}
        for key, name in (("param", best.algorithm), ("ranker_param", best.ranker)):
            given = parse_parameters(analysis.get(key))
            analysis[key] = {
                pattern: values for pattern, values in given.items() if name and fnmatchcase(name, pattern)
            }
        if not best.ranker:
            analysis.pop("num_features", None)
            analysis.pop("rank_covariates", None)
    if options.get("sensitivity") or options.get("specificity"):
        analysis |= {"sensitivity": None, "specificity": None}
    study |= {"tasks": {task: spec}, "analyses": {best.analysis: analysis}, "control": BASELINE, "permutations": 0}
    return study, {key: value for key, value in options.items() if key not in _PICKING}


def _explain(model: Any, winner: pd.DataFrame, *, with_analysis: bool, progress: Progress) -> None:
    name, reason = [model.analysis, model.algorithm, model.ranker], ""
    for _, row in winner.iterrows():
        if row[RECOMMENDED].to_list() == name and row["recommended_because"] != SCORED_BEST:
            reason = f" It is the recommended model: {EXPLANATIONS[row['recommended_because']]}."
        verdicts = {row["beats_baseline"], row["recommended_beats_baseline"]}
        if verdicts & {"no", NOT_SHOWN} and "yes" not in verdicts:
            title = METRICS[row["metric"]].title
            progress.warning(f"The run's best model was not shown to beat the baseline by its {title}.")
    progress.notice(
        f"Training {model_label(model.analysis, model.algorithm, model.ranker, with_analysis)}, as the run did.{reason}"
    )


def _best(run: Results, task: str, winner: pd.DataFrame, options: dict[str, Any]) -> Any:
    """The recommended model, the winner or the leaderboard's next, whichever first matches the options that pick."""
    board, analyses = run.leaderboard(task), run.details.tasks[task].analyses
    recommended = winner[RECOMMENDED].set_axis(NAME, axis=1)
    models = pd.concat([recommended, winner[NAME], board.dropna(subset="mean")[NAME]]).drop_duplicates()
    trainable = [name for name, analysis in analyses.items() if not analysis.signature]
    picked = models = models[models["analysis"].isin(trainable) & (models["algorithm"] != BASELINE)]
    wanted = {
        "algorithm": [
            *as_list(options.get("algorithms")),
            *(COMBINED + way for way in as_list(options.get("combine"))),
        ],
        "ranker": ["" if name == NO_RANKER else name for name in as_list(options.get("rankers"))],
        "analysis": [name for name in analyses if analyses[name].predictors in as_list(options.get("predictors"))],
    }
    for column, patterns in wanted.items():
        if patterns or (column == "analysis" and options.get("predictors")):
            picked = picked.loc[[any(fnmatchcase(name, pattern) for pattern in patterns) for name in picked[column]]]
    if not len(picked):
        names = dict.fromkeys(f"{row.algorithm} {row.ranker}".strip() for row in models.itertuples())
        raise InputError(
            f"The run in {run.folder} has no such model with a score: it has {listing(names) or 'only the baseline'}.",
            "Pick one with --algorithm and --ranker, or leave out the run to train another.",
        )
    return next(picked.itertuples())
