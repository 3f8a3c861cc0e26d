"""The order of models, for the terminal and the report alike."""

import pandas as pd

from harness.options import BASELINE, DEFAULT_NAME
from harness.outcomes import METRICS
from harness.results.columns import NAME
from harness.results.intervals import ROUNDING


def model_label(analysis: str, algorithm: str, ranker: str, with_analysis: bool) -> str:
    """What a model is called in sentences and figures."""
    label = f"{algorithm} + {ranker}" if ranker else algorithm
    return f"{label} ({analysis})" if with_analysis and algorithm != BASELINE and analysis != DEFAULT_NAME else label


def ranked(summary: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One task's summary rows for the metric, best first. A model with failed splits follows all complete ones."""
    rows = summary[summary["metric"] == metric]
    keys = pd.DataFrame({"incomplete": rows["failed"] > 0, "loss": -METRICS[metric].sign * rows["mean"]})
    return rows.loc[keys.sort_values(["incomplete", "loss"], kind="stable").index].reset_index(drop=True)


def with_winners_interval(board: pd.DataFrame, winner: pd.DataFrame) -> pd.DataFrame:
    """The winner's interval allows for its being picked. It takes the plain one's place, so that a page shows one."""
    of_winner = board[NAME].merge(winner.drop_duplicates(NAME), how="left").set_axis(board.index)
    is_same = (of_winner["apparent"] - board["mean"]).abs() < ROUNDING  # it is not, if they are over different splits
    return board.assign(**{end: board[end].mask(is_same, of_winner[end]) for end in ("ci_low", "ci_high")})
