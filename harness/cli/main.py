"""The `harness` command."""

import sys

import typer

from harness.cli import plugin
from harness.cli.console import tell
from harness.errors import HarnessError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.add_typer(plugin.app, name="plugin")


def main() -> None:
    try:
        app(prog_name="harness")
    except HarnessError as error:
        tell(f"Error: {error}")
        sys.exit(error.exit_status)
