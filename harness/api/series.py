"""Options that name a column may be given the column itself, as a pandas Series."""

from collections.abc import Mapping
from typing import Any

from harness.errors import InputError
from harness.option_types import as_list

_COLUMN_OPTIONS = ("target", "time", "event", "group", "test_by")
_REMEDY = "Give it the sample ids as its index, as in pd.Series(values, index=data.index)."


def with_series_as_columns(options: Mapping[str, Any]) -> dict[str, Any]:
    """Each Series becomes a clinical column, which is joined by its index, and its option names that column."""
    options = dict(options)
    for key in _COLUMN_OPTIONS:
        series: Any = options.get(key)
        if not getattr(series, "ndim", 0):
            continue
        if not hasattr(series, "iloc") or series.ndim != 1:
            raise InputError(f"`{key}` should be a column's name or a Series, not {type(series).__name__}.", _REMEDY)
        data, clinical = as_list(options.get("data")), as_list(options.get("clinical"))
        name = key if series.name is None else str(series.name)
        tables: list[Any] = [getattr(table, "obs", None) for table in data] + clinical
        if any(name in getattr(table, "columns", ()) and not series.equals(table[name]) for table in tables):
            name = key  # the Series was derived from a column of that name, as in obs.age > 60
        options[key] = name
        # Row numbers are no ids, so such a Series goes into the table that it shares them with.
        numbered = series.index.name is None and series.index.dtype.kind in "iu"
        for role, given in (("data", data), ("clinical", clinical)):
            if numbered and len(given) == 1 and hasattr(given[0], "assign") and given[0].index.equals(series.index):
                options[role] = given[0].assign(**{name: series})
                break
        else:
            if numbered and series.index.tolist() == list(range(len(series))):
                raise InputError(f"`{key}` has row numbers for an index, and the data's rows have others.", _REMEDY)
            options["clinical"] = [*clinical, series.to_frame(name).rename_axis("sample")]
    return options
