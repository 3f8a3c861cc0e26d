"""The `harness` command."""

import errno
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from harness import __version__
from harness.cli import commands, plugin
from harness.cli.algorithms import algorithms
from harness.cli.console import say, say_on_stderr
from harness.cli.options import GroupedHelp
from harness.errors import HarnessError, MachineError, require_posix

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (
    commands.run,
    commands.inspect,
    commands.rank,
    commands.train,
    commands.predict,
    commands.report,
    algorithms,
    commands.doctor,
):
    app.command(cls=GroupedHelp)(command)
app.add_typer(plugin.app, name="plugin")


@app.callback(invoke_without_command=True)
def harness(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Fair, leak-free comparison of learners and feature rankers on gene-expression data."""
    if version:
        say(f"omics-harness {__version__}")
        raise typer.Exit


def _treat_signals_as_interrupts() -> None:
    """A scheduler's cancellation or a closed terminal ends a run as Ctrl-C does, with its finished fits stored."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup ignores SIGHUP on purpose
            signal.signal(number, signal.default_int_handler)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # like the tables, in any locale
    # Importing pandas makes many objects and no garbage; sweeping them, then and at exit, slows a short command.
    gc.set_threshold(100_000)
    try:
        require_posix()
        _treat_signals_as_interrupts()
        try:
            app(prog_name="harness")
        finally:
            sys.stdout.flush()
    except HarnessError as error:
        say_on_stderr(f"Error: {error}")
        sys.exit(error.exit_status)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Python would try to flush what is left at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        say_on_stderr(f"Error: Cannot write to {error.filename or 'the standard output'}: {error.strerror}.")
        say_on_stderr("Free some space, and run the same command again.")
        sys.exit(MachineError.exit_status)
    finally:
        gc.freeze()
