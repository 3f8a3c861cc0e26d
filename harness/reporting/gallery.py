"""Drawing figures and writing each to its files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.reporting.drawing import Figure, house_style
from harness.reporting.listing import Listing
from harness.results.tables import append_table


@dataclass(frozen=True)
class Picture:
    """A figure that has been written to its files."""

    stem: str
    title: str
    caption: str
    svg: str
    listing: Listing | None

    @property
    def width(self) -> int:
        """In CSS pixels, of which there are 4 to 3 points."""
        return round(float(self.svg.split('width="', 1)[1].split("pt", 1)[0]) * 4 / 3)


@dataclass(frozen=True)
class Gallery:
    folder: Path
    formats: Sequence[str] = ()  # Figures are saved in these, beside SVG.
    prefix: str = ""

    def named(self, prefix: str) -> "Gallery":
        return replace(self, prefix=prefix)

    def draw(self, *parts: Iterable[Figure]) -> list[Picture]:
        """The parts must be generators, so that their figures are made in the house style."""
        with house_style():
            return [self._written(figure) for part in parts for figure in part]

    def _written(self, figure: Figure) -> Picture:
        stem = self.prefix + figure.name
        svg = figure.svg(stem)
        append_table(self.folder / f"{stem}.tsv", figure.table)
        if figure.statistics is not None:
            append_table(self.folder / f"{stem}_statistics.tsv", figure.statistics)
        (self.folder / f"{stem}.svg").write_text(svg, encoding="utf-8")
        for file_format in self.formats:
            if file_format != "svg":
                figure.save(self.folder / f"{stem}.{file_format}")
        return Picture(stem, figure.title, figure.caption, svg, figure.listing)
