"""The building blocks of `harness.options`: how an option is declared, and the forms that its value may take."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BeforeValidator, WithJsonSchema

from harness.errors import InputError

Item = TypeVar("Item")

_LIST_ENDINGS = (".txt", ".tsv", ".csv", ".gz", ".xlsx", ".xls", ".grp")

NORMALIZE_KINDS = ("auto", "counts", "log", "intensity", "composition", "none")


@dataclass(frozen=True)
class Heading:
    """A group of flags in `--help`, and the commands that take them."""

    title: str
    commands: str


@dataclass(frozen=True)
class Flag:
    heading: Heading
    metavar: str
    names: tuple[str, ...]  # empty if the flag is the option's name with dashes
    commands: tuple[str, ...]


def option(
    default: Any,
    heading: Heading | None = None,
    metavar: str = "",
    description: str | None = None,
    *names: str,
    commands: str = "",
    **limits: float,
) -> Any:
    """Declare an option. Without a heading it has no flag. `limits` are pydantic's, such as `ge`."""
    flag = heading and Flag(heading, metavar, names, tuple((commands or heading.commands).split()))
    metadata = {"description": description, "flag": flag, **limits}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class ScalarOrList:
    """Tells the schema that one value may stand for a list of one, and the command line whether the flag repeats."""

    repeats: bool

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> dict[str, Any]:
        array = handler(schema)
        return {"anyOf": [array["items"], array]}


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def as_path(value: Any, name: str) -> Path:
    """A Python caller's argument that names a file or a folder. `Results` and a model stand for their folders."""
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"`{name}` should be a path, not {type(value).__name__}.", "Pass data and options by name.")
    return Path(value).expanduser()


def parse_parameters(given: Any) -> dict[str, dict[str, list[Any]]]:
    """Read a study file's mapping, or texts like ID:NAME=VALUES, where VALUES is a YAML list without its brackets."""
    import yaml

    from harness.documents import ValueLoader

    if isinstance(given, Mapping) and all(isinstance(axes, Mapping) for axes in given.values()):
        parsed = {
            algorithm: {name: values if isinstance(values, list) else [values] for name, values in axes.items()}
            for algorithm, axes in given.items()
        }
        if not all(values for axes in parsed.values() for values in axes.values()):
            raise ValueError("each parameter needs at least one value")
        return parsed
    parsed = {}
    for text in as_list(given):
        match = re.fullmatch(r"([^:]+):([^=]+)=(.+)", str(text), re.DOTALL)
        try:
            values = yaml.load(f"[{match[3]}]", ValueLoader) if match else None
        except yaml.YAMLError:
            values = None
        if not match or not values or not isinstance(values, list):
            raise InputError(
                f"Cannot read the parameter '{text}'.",
                "Write ID:NAME=VALUES, such as sklearn/svm:C=0.1,1 or 'keras/dnn:layers=[16,16]'.",
            )
        parsed.setdefault(match[1], {}).setdefault(match[2].strip(), []).extend(values)
    return parsed


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _source(value: Any) -> Any:
    if isinstance(value, str):
        return Path(value)
    if not isinstance(value, Path) and not hasattr(value, "columns") and not hasattr(value, "obs"):
        raise ValueError(f"it should be a path, a DataFrame or an AnnData, not {type(value).__name__}")
    return value


@dataclass(frozen=True)
class NamedSource:
    """A file or table of --data, with the name of its assay."""

    name: str
    source: Any

    @classmethod
    def of_path(cls, path: Path, folder: Path) -> "NamedSource | None":
        """Read NAME=FILE, unless that is the name of a file in the folder."""
        match = re.fullmatch(r"([^=/\\]+)=(.+)", str(path))
        return cls(match[1], Path(match[2])) if match and not (folder / path).exists() else None


def map_paths(value: Any, change: Callable[[Path], Any]) -> Any:
    """An option's value, or a whole study, with each path in it changed."""
    if isinstance(value, dict):
        return {name: map_paths(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_paths(item, change) for item in value)
    if isinstance(value, NamedSource):
        return NamedSource(value.name, map_paths(value.source, change))
    return change(value) if isinstance(value, Path) else value


def _assay_sources(given: Any) -> list[Any]:
    if isinstance(given, Mapping):
        return [NamedSource(str(name), _source(item)) for name, sources in given.items() for item in as_list(sources)]
    return [source if isinstance(source, NamedSource) else _source(source) for source in as_list(given)]


def _normalizing(given: Any) -> list[str]:
    texts = [f"{name}={kind}" for name, kind in given.items()] if isinstance(given, Mapping) else as_list(given)
    kinds: dict[str, str] = {}
    for name, _, kind in (str(text).rpartition("=") for text in texts):
        if kind not in NORMALIZE_KINDS:
            raise ValueError(f"{kind!r} should be one of {', '.join(NORMALIZE_KINDS)}")
        if kinds.setdefault(name, kind) != kind:
            raise ValueError(f"it is both {kinds[name]} and {kind}; write NAME=KIND for each assay")
    return [f"{name}={kind}" if name else kind for name, kind in kinds.items()]


def _gene_list(value: Any) -> Any:
    if isinstance(value, str | Path):
        return Path(value)
    if not isinstance(value, Iterable):
        raise ValueError(f"it should be a path or a list of names, not {type(value).__name__}")
    return tuple(map(str, value))


def _gene_lists(value: Any) -> Any:
    """Several lists or files, or just one. Text in a list is a gene, unless it can only be a file."""
    if isinstance(value, list | tuple) and value and all(map(_is_whole_list, value)):
        return tuple(map(_gene_list, value))
    return (_gene_list(value),)


def _is_whole_list(item: Any) -> bool:
    if isinstance(item, str):
        return Path(item).is_absolute() or item.lower().endswith(_LIST_ENDINGS)
    return isinstance(item, Path | list | tuple)


def _comma_list(value: Any) -> list[str]:
    return list(dict.fromkeys(part.strip() for item in as_list(value) for part in str(item).split(",")))


def _pairs(texts: Any, form: str) -> list[tuple[str, str]]:
    parts = [str(text).partition("=") for text in as_list(texts)]
    for name, sign, value in parts:
        if not name or not value:
            raise InputError(f"Cannot read '{name}{sign}{value}'.", f"Write {form}.")
    return [(name, value) for name, _, value in parts]


def _named_sources(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    cohorts = dict(pairs := _pairs(given, "--cohort NAME=FILE"))
    if len(cohorts) < len(pairs):
        raise InputError("Two cohorts have the same name.", "Give each --cohort its own.")
    return cohorts


def _signatures(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    pairs = _pairs(given, "--signature NAME=FILE")
    if len(dict(pairs)) < len(set(pairs)):
        raise InputError("Two signatures have the same name.", "Give each --signature its own.")
    return dict(pairs)


def _signature(value: Any) -> Any:
    if not hasattr(value, "items"):
        return _gene_list(value)
    try:
        weights = {str(gene): float(weight) for gene, weight in value.items()}
    except (TypeError, ValueError):
        weights = {}
    if not weights or not all(map(math.isfinite, weights.values())):
        raise ValueError("it should be a path, a list of genes, or a mapping from each gene to a number")
    return weights


def _kept(given: Any) -> Any:
    if isinstance(given, Mapping):
        return given
    kept: dict[str, list[str]] = {}
    for condition in map(str, as_list(given)):
        if compared := re.fullmatch(r"([^=]+?)\s*([<>]=|!=|[<>](?=[^=]*$))\s*(.+)", condition):
            kept.setdefault(compared[1] + compared[2], []).extend(
                next(csv.reader([compared[3]], skipinitialspace=True))
            )
            continue
        [(column, text)] = _pairs(
            condition.replace("==", "=", 1), "--keep COL=V1,V2, or a comparison such as 'age>=60'"
        )
        values = next(csv.reader([text], skipinitialspace=True))  # a value with a comma goes in double quotes
        kept[column] = [value for value in kept.get(column, values) if value in values]
    return kept


# A column's name or a label. YAML and Python callers may give it as a number.
Text: TypeAlias = Annotated[str, BeforeValidator(_text), WithJsonSchema({"type": ["string", "number", "boolean"]})]
# A path, which may hold wildcards, a DataFrame or an AnnData.
Source: TypeAlias = Annotated[Any, BeforeValidator(_source), WithJsonSchema({"type": "string"})]
# A file of gene names, or the names themselves; or several of those.
GeneLists: TypeAlias = Annotated[
    tuple[Any, ...],
    BeforeValidator(_gene_lists),
    ScalarOrList(repeats=True),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": ["string", "array"]}}),
]
OneOrMore: TypeAlias = Annotated[tuple[Item, ...], BeforeValidator(as_list), ScalarOrList(repeats=True)]
CommaList: TypeAlias = Annotated[tuple[Item, ...], BeforeValidator(_comma_list), ScalarOrList(repeats=False)]
_TEXTS_OR_MAPPING = WithJsonSchema({"type": ["string", "array", "object"], "items": {"type": "string"}})
# Sources, of which any may be NAME=FILE; or a mapping from names to sources.
AssaySources: TypeAlias = Annotated[
    tuple[Any, ...], BeforeValidator(_assay_sources), ScalarOrList(repeats=True), _TEXTS_OR_MAPPING
]
# KIND for every assay, and NAME=KIND for one; or a mapping from names to kinds.
Normalizing: TypeAlias = Annotated[
    tuple[str, ...], BeforeValidator(_normalizing), ScalarOrList(repeats=True), _TEXTS_OR_MAPPING
]
NamedSources: TypeAlias = Annotated[dict[Text, Source], BeforeValidator(_named_sources)]
# Name -> a file, a list of genes, or a mapping from genes to their weights
Signatures: TypeAlias = Annotated[
    dict[Text, Annotated[Any, BeforeValidator(_signature), WithJsonSchema({"type": ["string", "array", "object"]})]],
    BeforeValidator(_signatures),
]
Kept: TypeAlias = Annotated[dict[Text, OneOrMore[Text]], BeforeValidator(_kept)]
# Algorithm id or glob -> parameter -> values
Parameters: TypeAlias = Annotated[
    dict[str, dict[str, list[Any]]],
    BeforeValidator(parse_parameters),
    WithJsonSchema({"type": ["object", "array", "string"], "additionalProperties": {"type": "object"}}),
]
