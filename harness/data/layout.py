"""The layout of a table. It is worked out first, and the values are then read by it with no more guessing."""

from collections.abc import Sequence
from dataclasses import dataclass

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|", "space": " ", "aligned": "  "}


@dataclass(frozen=True)
class LayoutFlags:
    """What the user says about the files of one role. Each field overrules a guess."""

    separator: str | None = None  # a key of SEPARATORS
    header_row: int | None = None  # 0 if there is no header
    genes_in: str | None = None
    id_column: tuple[str, ...] = ()
    value_columns: tuple[str, ...] = ()
    measure: str | None = None
    exclude: tuple[str, ...] = ()
    named: frozenset[str] = frozenset()  # the casefolded columns that the task uses, which are never genes
    covariate_globs: tuple[str, ...] = ()
    genes: frozenset[str] = frozenset()  # a model's, without their versions: they show where a new file has its own
    clinical: bool = False  # the files hold annotations, so every cell keeps its spelling
    missing: tuple[str, ...] = ()
    keep_flagged: bool = False

    def flag(self, name: str) -> str:
        return f"--clinical-{name}" if self.clinical else f"--{name}"


@dataclass(frozen=True, eq=False)
class Layout:
    """A reader fills in what its format settles, and `find_layout` the rest."""

    separator: str | None = None  # a key of SEPARATORS
    header_row: int | None = None
    genes_in: str | None = None  # "rows" or "columns"
    id_column: int | None = None  # names the rows
    measures: tuple[str, ...] = ()  # those that the file has for each sample; the first is the one taken
    not_values: tuple[int, ...] = ()  # columns that the format says are no measurements
    controls: tuple[int, ...] = ()  # rows that the format says are control probes
    sample_column: str | None = None  # of a long table, which has been pivoted
    omits_zeros: bool = False  # a feature that is not listed is 0, as a gene is that has no mutation
    has_no_codes: bool = False  # the user says that a number like -999 is a measurement
    # Positions along each side of the table:
    genes: Sequence[int] = ()
    samples: Sequence[int] = ()
    clinical: Sequence[int] = ()  # on the side of the genes

    def as_flags(self, header: Sequence[str], flags: LayoutFlags) -> dict[str, object]:
        """Each settled part, under the flag that overrules it."""
        values = self.genes if self.genes_in == "columns" else self.samples
        shown = ", ".join(header[column] for column in values[:3])
        if len(values) > 3:
            shown += ", ..."
        parts = {
            flags.flag("separator"): self.separator,
            flags.flag("header-row"): self.header_row,
            "--genes-in": None if flags.clinical else self.genes_in,
            "--id-column": None if self.id_column is None else header[self.id_column] or "(the one without a name)",
            "--value-columns": f"{len(values):,} ({shown})" if len(values) else None,
            "--measure": self.measures[0] if self.measures else None,
        }
        if len(self.measures) > 1:
            parts["--measure"] = f"{self.measures[0]} (of {', '.join(self.measures)})"
        if self.sample_column is not None:
            keys = f"{self.sample_column} and {header[0]} (a long table)"
            parts |= {"--genes-in": None, "--id-column": keys, "--value-columns": None}
        return {flag: value for flag, value in parts.items() if value is not None}
