"""The figures that commands without a report can save."""

from pathlib import Path

import pandas as pd

from harness.engine.planning.task_data import LoadedData
from harness.errors import InputError, listing
from harness.options import FIGURE_FORMATS
from harness.preprocessing.recipe import RecipeOptions, recipe_for
from harness.reporting.drawing import house_style
from harness.reporting.figures.components import components
from harness.reporting.figures.genes import gene_sets
from harness.reporting.gallery import Gallery
from harness.results.overview import components_table, normalized
from harness.tasks.task import Task


def save_components(task: Task | None, options: RecipeOptions, path: Path) -> None:
    if path.suffix[1:].lower() not in FIGURE_FORMATS:
        raise InputError(f"Cannot tell the format of the figure {path}.", f"End its name in {listing(FIGURE_FORMATS)}.")
    if task is None:
        raise InputError("The figure needs an outcome.", "Name one with --target, or with --time and --event.")
    steps = recipe_for(task, options).steps
    raw = LoadedData(task, {}, ()).predictors
    table = components_table(task.samples, raw, normalized(raw, steps, task.outcome), task.outcome)
    if table is None:
        raise InputError("The figure needs at least three genes and three samples.", "Leave out --figure.")
    with house_style():
        [figure] = components(table)
        try:
            figure.save(path)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.", "Give --figure another path.") from None


def save_gene_sets(overlaps: pd.DataFrame, top_genes: int, folder: Path) -> None:
    Gallery(folder).draw(gene_sets(overlaps, top_genes))
