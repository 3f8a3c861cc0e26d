"""The commands that work on data."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from harness.cli.console import TerminalProgress, columns, say
from harness.cli.options import flag, with_flags
from harness.errors import FitError


@with_flags
def run(
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY.yaml]", show_default=False)] = None,
    output_dir: Annotated[
        Path | None, flag("Default: results/<name>-<hash>.", "--output-dir", "-o", metavar="DIR")
    ] = None,
    dry_run: Annotated[bool, flag("Estimate the time and memory, from a few timed fits.", "--dry-run")] = False,
    no_report: Annotated[bool, flag("Write the tables only.", "--no-report")] = False,
    retry_failed: Annotated[bool, flag("Try stored failures again.", "--retry-failed")] = False,
    shard: Annotated[str | None, flag("Compute only part I of N, for a job array.", metavar="I/N")] = None,
    **options: Any,
) -> None:
    """Compare learners. With no study file and no data, the task is the bundled example.

    \b
    Example:
      harness run --data genes.tsv --clinical patients.xlsx --target response
    """
    from harness.api import run as api
    from harness.cli.leaderboard import print_results
    from harness.cli.summaries import print_next_step

    options |= {"output_dir": output_dir, "retry_failed": retry_failed, "progress": TerminalProgress()}
    if dry_run:
        count = api.dry_run(study, shard=shard, estimate=True, **options)
        say(f"Fits: {count.total:,}. Already stored: {count.stored:,}. To compute: {count.to_compute:,}.")
        if count.estimate:
            say(f"{count.estimate}\n{count.advice}".strip())
        return
    if shard is not None:
        say(f"Shard {shard} is done. Fits computed: {api.run_shard(study, shard=shard, **options):,}.")
        say("When all shards are done, run the same command without --shard to write the tables.")
        return
    results = api.run(study, report=not no_report, **options)
    print_results(results)
    print_next_step(results)
    raise typer.Exit(1 if results.summary["failed"].any() else 0)


@with_flags
def inspect(
    export: Annotated[Path | None, flag("Write expression.tsv and clinical.tsv here.", metavar="DIR")] = None,
    figure: Annotated[Path | None, flag("Draw the principal components, as svg, pdf or png.", metavar="FILE")] = None,
    **options: Any,
) -> None:
    """Say how the files were understood."""
    from harness.api import inspect as api

    say("\n".join(api.inspect(export=export, figure=figure, progress=TerminalProgress(), **options).lines()))


@with_flags
def rank(
    num_features: Annotated[
        str | None, flag("How many to list. Default: all; 100 for greedy rankers.", metavar="N")
    ] = None,
    output_dir: Annotated[
        Path | None, flag("Also save the ranking, and gene sets with a figure.", "--output-dir", "-o", metavar="DIR")
    ] = None,
    **options: Any,
) -> None:
    """Rank features on all samples, as TSV on stdout. With --gene-sets, the top genes' overlaps are printed."""
    from harness.api import rank as api
    from harness.results.tables import write_table

    options |= {"num_features": num_features, "output_dir": output_dir}
    try:
        write_table(sys.stdout, api.rank(progress=TerminalProgress(), **options))
    except FitError as error:
        if error.partial is not None:
            write_table(sys.stdout, error.partial)
        raise


@with_flags
def train(
    output_dir: Annotated[Path, flag("The model's folder.", "--output-dir", "-o", metavar="MODEL")],
    run: Annotated[Path | None, typer.Argument(metavar="[RUN]", show_default=False)] = None,
    task: Annotated[str | None, flag("Which task of RUN, if it has several.", "--task", metavar="NAME")] = None,
    **options: Any,
) -> None:
    """Save one final model, trained on all samples: the one that a finished RUN recommends, or else native/blend.

    \b
    Examples:
      harness train results/my-run -o model
      harness train --data genes.tsv --clinical patients.xlsx --target response -o model
    """
    from harness.api import train as api
    from harness.cli.summaries import print_model

    print_model(api.train(run, output_dir=output_dir, task=task, progress=TerminalProgress(), **options))


@with_flags
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", show_default=False)],
    output_dir: Annotated[
        Path, flag("For predictions.tsv, the scores and the report.", "--output-dir", "-o", metavar="DIR")
    ],
    allow_missing_genes: Annotated[bool, flag("Fill absent genes with medians.", "--allow-missing-genes")] = False,
    allow_scale_change: Annotated[bool, flag("Predict from data on another scale.", "--allow-scale-change")] = False,
    align: Annotated[bool, flag("Align the samples, as one cohort from another platform.", "--align")] = False,
    write_normalized: Annotated[bool, flag("Save the values that the model gets.", "--write-normalized")] = False,
    no_report: Annotated[bool, flag("Write the tables only.", "--no-report")] = False,
    **options: Any,
) -> None:
    """Apply a saved model to new samples. Outcome columns and normalising are those of training unless given."""
    from harness.api import predict as api
    from harness.cli.summaries import print_validation
    from harness.data.read_log import counted

    options |= {"allow_missing_genes": allow_missing_genes, "allow_scale_change": allow_scale_change, "align": align}
    options["write_normalized"] = write_normalized
    predicted = api.predict(model, output_dir=output_dir, report=not no_report, progress=TerminalProgress(), **options)
    print_validation(output_dir)
    say(f"Predicted {counted(len(predicted.predictions), 'sample')}: {output_dir / 'predictions.tsv'}")
    if not no_report:
        say(f"Report: {output_dir / 'report.html'}")


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", show_default=False)],
    figure_format: Annotated[list[str], flag("Also save the figures as pdf or png.", metavar="LIST")] = [],
) -> None:
    """Remake the report of a run or a prediction from its tables."""
    from harness.api import report as api

    say(f"Report: {api.report(folder, TerminalProgress(), figure_format=figure_format)}")


def doctor() -> None:
    """Say what works on this machine, and how to mend what does not."""
    from harness.api.doctor import doctor as examine

    findings = examine()
    say(columns([[finding.status, finding.subject, finding.text] for finding in findings]))
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)
