"""The one self-contained page that runs and validations share."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from harness.reporting.findings.finding import Answer
from harness.reporting.gallery import Picture
from harness.reporting.listing import Listing


@dataclass(frozen=True)
class Block:
    """What stands under one heading. An empty block is left out."""

    heading: str
    table: Listing | None = None
    pictures: Sequence[Picture] = ()
    notes: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.table or self.pictures or self.notes)


@dataclass(frozen=True)
class Section:
    """A task, a group of tasks or a validation. The only section of a page needs no title."""

    title: str = ""
    about: str = ""
    answer: Answer | None = None
    blocks: Sequence[Block] = ()
    folded: Sequence[Block] = ()  # The reader must click to see these.


@dataclass(frozen=True)
class Page:
    genre: str  # It stands in small type above the title.
    title: str
    about: str
    warnings: Sequence[str]  # They stand in the first box, which nobody should read without them.
    sections: Sequence[Section]
    footer: Sequence[str]
    tasks: Sequence[Section] = ()  # In a study of several, each of these can be opened and closed.
    tasks_note: str = ""  # With a note, they start closed.

    def html(self) -> str:
        return rendered("page", page=self)


def rendered(name: str, **fields: object) -> str:
    """A template of `assets`, with the style and the script of the same name inside it."""
    script = _asset(f"{name}.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["claim_and_evidence"] = _claim_and_evidence
    return environment.from_string(_asset(f"{name}.html")).render(
        style=_asset(f"{name}.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **fields,
    )


def _claim_and_evidence(headline: str) -> tuple[str, str]:
    """A headline is set in bold up to its first colon or full stop, after which its numbers follow."""
    claim = re.split(r"(?<=[:.]) ", headline)[0]
    return claim, headline.removeprefix(claim)


def _asset(name: str) -> str:
    return (files("harness.reporting") / "assets" / name).read_text(encoding="utf-8")
