"""`harness plugin new`, `check` and `build`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from harness.cli.console import TerminalProgress, say

if TYPE_CHECKING:
    from harness.conformance.runner import Verdict

app = typer.Typer(help="Make, check and build plugins.", no_args_is_help=True, rich_markup_mode=None)

Runtime = Annotated[str, typer.Option(metavar="NAME", help="auto, docker, podman, apptainer or local.")]


@app.command()
def new(
    name: str,
    language: Annotated[Literal["python", "r"], typer.Option(case_sensitive=False)] = "python",
    copy: Annotated[
        str | None, typer.Option(metavar="PLUGIN", help="Copy a built-in plugin instead, as to add packages to it.")
    ] = None,
) -> None:
    """Make the folder NAME with a working learner and ranker to edit."""
    from harness.api.scaffold import new_plugin

    folder = new_plugin(name, language, copy=copy)
    say(f"Made {folder}. Edit its plugin.yaml and worker, then:")
    say(f"  harness plugin check {shlex.quote(str(folder))}")
    say(f"  harness run --plugin {shlex.quote(str(folder))} -a '{folder.name}/*' -a weka/LibSVM")


@app.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A plugin's folder, or an installed plugin's name.")],
    algorithm: Annotated[list[str], typer.Option("--algorithm", "-a", metavar="GLOB", help="Check only these.")] = [],
    grid: Annotated[bool, typer.Option("--grid", help="Train every grid setting, in place of the checks.")] = False,
    stock: Annotated[bool, typer.Option("--stock", help="Check the library's algorithms that have no entry.")] = False,
    runtime: Runtime = "auto",
) -> None:
    """Test that a plugin's algorithms keep the contract."""
    from harness.conformance.runner import check_plugin

    totals: Counter[str] = Counter()
    for verdicts in check_plugin(folder, algorithm, runtime, grid, TerminalProgress(), stock):
        totals.update(verdict.status for verdict in verdicts)
        _print_verdicts(verdicts)
    say(f"Checks passed: {totals['passed']}. Failed: {totals['failed']}. Known exceptions: {totals['excepted']}.")
    raise typer.Exit(1 if totals["failed"] else 0)


def _print_verdicts(verdicts: list["Verdict"]) -> None:
    failed = any(verdict.status == "failed" for verdict in verdicts)
    say(f"{'FAILED' if failed else 'ok':6} {verdicts[0].algorithm} ({verdicts[0].role}, {verdicts[0].outcome})")
    alike: dict[tuple[str, str], list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.status != "passed":
            alike.setdefault((verdict.status, verdict.message), []).append(verdict)
    for (status, message), group in alike.items():
        say(f"         {status} {', '.join(verdict.check for verdict in group)}: {message}")
        for line in group[0].log.splitlines()[-12:]:
            say(f"           | {line}")


@app.command()
def build(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", show_default=False)] = None,
    runtime: Runtime = "auto",
    plugin: Annotated[list[Path], typer.Option(metavar="DIR", help="A plugin's folder. Repeats.")] = [],
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the images here, for a cluster.")] = None,
) -> None:
    """Build environments now, not on first use. NAME is a plugin or its folder; the default is all."""
    from harness.api.algorithms import build_plugins

    if export:
        from harness.api.export import export_images

        files = export_images(export, names or (), runtime, plugin, TerminalProgress())
        say(f"Exported to {export}: {', '.join(file.name for file in files)}.")
        say("Copy the folder to the cluster, name it there in HARNESS_IMAGES, and use --runtime apptainer or podman.")
        return
    name, ready = build_plugins(names or (), runtime, plugin, TerminalProgress())
    say(f"Ready for the {name} runtime: {', '.join(ready)}.")
