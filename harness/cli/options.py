"""Turn the options of `harness.options` into a command's flags, grouped by meaning in its help."""

import copy
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer.core import TyperCommand

from harness.cli.console import say_on_stderr
from harness.errors import InputError, listing
from harness.option_types import ScalarOrList
from harness.options import flag_name, options_of

# `harness run --help` leads with these.
_MOST_NEEDED = (
    "data", "clinical", "target", "time", "event", "covariates", "group", "algorithms", "output_dir", "dry_run",
)  # fmt: skip


def flag(text: str, *names: str, metavar: str | None = None, heading: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False, rich_help_panel=heading)


class GroupedHelp(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        if not ctx.resilient_parsing:
            self._refuse_repeats(ctx, args)
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            raise InputError(
                f"These words belong to no flag: {listing(extra, 3)}.",
                "Put a pattern for several files in quotes, as in --data 'rsem/*.results', and any name with spaces.",
            )
        return extra

    def _refuse_repeats(self, ctx: Any, args: list[str]) -> None:
        """The parser would keep only the last value of a flag that takes one."""
        single = [
            parameter for parameter in self.params if parameter.param_type_name == "option" and not parameter.multiple
        ]
        collecting = copy.copy(self)
        collecting.params = [copy.copy(parameter) for parameter in self.params]
        for parameter in collecting.params:
            parameter.multiple = parameter.param_type_name == "option"
        given = collecting.make_parser(ctx).parse_args(list(args))[0]
        for parameter in single:
            if len(values := dict.fromkeys(given.get(parameter.name or "", ()))) > 1:
                shown = [*parameter.opts, *parameter.secondary_opts] if parameter.secondary_opts else values
                raise InputError(
                    f"{max(parameter.opts, key=len)} takes one value, but was given {listing(shown)}.",
                    "Keep one. To compare several, use a study file with a task or an analysis for each.",
                )

    def format_options(self, ctx: Any, formatter: Any) -> None:
        flags = {
            parameter.name: parameter for parameter in self.get_params(ctx) if parameter.param_type_name == "option"
        }
        groups: dict[str, list[Any]] = {}
        if self.name == "run":
            groups["Most runs need only these"] = [flags.pop(name) for name in _MOST_NEEDED]
        general = []
        for parameter in flags.values():
            if heading := getattr(parameter, "rich_help_panel", None):
                groups.setdefault(heading, []).append(parameter)
            else:
                general.append(parameter)
        groups = {**groups, "General": general} if self.name == "run" else {"General": general, **groups}
        for heading, parameters in groups.items():
            with formatter.section(heading):
                records = (parameter.get_help_record(ctx) for parameter in parameters)
                formatter.write_dl([record for record in records if record], col_max=34)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its flags. Those that the user sets reach it as `**options`, as text, for pydantic to check."""
    declared = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.kind is not parameter.VAR_KEYWORD
    ]
    shared = [_parameter(field) for field in options_of(command.__name__)]

    @functools.wraps(command)
    def call(**values: Any) -> None:
        if values.get("features"):  # in a list, only an absolute path cannot be taken for a gene
            values["features"] = [str(Path(file).expanduser().absolute()) for file in values["features"]]
        unset = {parameter.name for parameter in shared if values[parameter.name] in (None, [])}
        try:
            command(**{key: value for key, value in values.items() if key not in unset})
        except KeyboardInterrupt:
            if command.__name__ in ("run", "train"):
                say_on_stderr("\nInterrupted. Finished fits are stored: run the same command to resume.")
            else:
                say_on_stderr("\nInterrupted.")
            raise typer.Exit(130) from None

    call.__signature__ = inspect.Signature([*declared, *shared])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in (*declared, *shared)}
    return call


def _parameter(field: Any) -> inspect.Parameter:
    declared, text, parts = field.metadata["flag"], field.metadata["description"], get_args(field.type)
    parts += tuple(inner for part in parts if get_origin(part) is Annotated for inner in get_args(part))
    repeats = ScalarOrList(repeats=True) in parts or any(get_origin(part) is dict for part in parts)
    choices = [choice for part in (field.type, *parts) if get_origin(part) is Literal for choice in get_args(part)]
    if repeats:
        text += " Repeats."
    elif field.default and "Default" not in text:
        text += f" Default: {','.join(field.default) if isinstance(field.default, tuple) else field.default}."
    names, metavar = declared.names or [flag_name(field.name)], declared.metavar or "|".join(choices) or None
    is_list = repeats or ScalarOrList(repeats=False) in parts  # a list with commas may also come in pieces
    kind: Any = list[str] if is_list else str
    if field.type is bool:
        kind = bool
    annotation = Annotated[kind | None, flag(text, *names, metavar=metavar, heading=declared.heading.title)]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
