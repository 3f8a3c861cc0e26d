"""The commands that work on data."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from harness.cli.console import TerminalProgress, columns, say, tell
from harness.cli.options import (
    InputFlags,
    LearnerFlags,
    MachineFlags,
    RankerFlags,
    StudyFlags,
    TaskFlags,
    flag,
    flag_groups,
)
from harness.errors import FitError


@flag_groups(InputFlags, TaskFlags, LearnerFlags, RankerFlags, StudyFlags, MachineFlags)
def run(
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY.yaml]", show_default=False)] = None,
    output_dir: Annotated[
        Path | None, flag("Default: results/<name>-<hash>.", "--output-dir", "-o", metavar="DIR")
    ] = None,
    dry_run: Annotated[bool, flag("Count the fits, and how many are stored.", "--dry-run")] = False,
    no_report: Annotated[bool, flag("Write the tables only.", "--no-report")] = False,
    retry_failed: Annotated[bool, flag("Try stored failures again.", "--retry-failed")] = False,
    **options: Any,
) -> None:
    """Compare algorithms. With no study file and no data, the task is the bundled example."""
    from harness.api import run as api
    from harness.cli.leaderboard import print_results

    options |= {"output_dir": output_dir, "retry_failed": retry_failed, "progress": TerminalProgress()}
    if dry_run:
        count = api.dry_run(study, **options)
        say(f"Fits: {count.total:,}. Already stored: {count.stored:,}. To compute: {count.to_compute:,}.")
        return
    try:
        results = api.run(study, report=not no_report, **options)
    except KeyboardInterrupt:
        tell("\nInterrupted. Finished fits are stored: run the same command to resume.")
        raise typer.Exit(130) from None
    print_results(results)
    raise typer.Exit(1 if results.summary["failed"].any() else 0)


@flag_groups(InputFlags, TaskFlags)
def inspect(
    export: Annotated[Path | None, flag("Write expression.tsv and clinical.tsv here.", metavar="DIR")] = None,
    **options: Any,
) -> None:
    """Say how the files were understood."""
    import harness

    say("\n".join(harness.inspect(export=export, progress=TerminalProgress(), **options).lines()))


@flag_groups(InputFlags, TaskFlags, RankerFlags, MachineFlags)
def rank(
    num_features: Annotated[
        str | None, flag("How many to list. Default: all; 100 for greedy rankers.", metavar="N")
    ] = None,
    **options: Any,
) -> None:
    """Rank features on all samples, as TSV on stdout."""
    import harness

    def write(table: Any) -> None:
        table.to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

    try:
        write(harness.rank(num_features=num_features, progress=TerminalProgress(), **options))
    except FitError as error:
        if error.partial is not None:
            write(error.partial)
        raise


def doctor() -> None:
    """Say what works on this machine, and how to mend what does not."""
    from harness.api.doctor import doctor as examine

    findings = examine()
    say(columns([[finding.status, finding.subject, finding.text] for finding in findings]))
    raise typer.Exit(1 if any(finding.status == "problem" for finding in findings) else 0)
