"""What the user is told about how the input was understood."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from harness.errors import listing


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@dataclass(frozen=True)
class LeftOut:
    """Samples or features of the input that are not in the task."""

    what: str  # "samples" or "features"
    reason: str  # completes "12 samples were left out because ..."
    names: tuple[str, ...]


@dataclass
class ReadLog:
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    layouts: dict[str, dict[str, object]] = field(default_factory=dict)  # for each file, by the flag that overrules
    hashes: dict[str, str] = field(default_factory=dict)

    def notice(self, *notices: str) -> None:
        self.notices += [notice for notice in notices if notice not in self.notices]

    def leave_out(self, what: str, reason: str, names: Iterable[str]) -> None:
        if names := tuple(sorted(names)):
            self.left_out.append(LeftOut(what, reason, names))
            subject = f"{counted(len(names), what[:-1])} {'was' if len(names) == 1 else 'were'}"
            self.notice(f"{subject} left out because {reason} ({listing(names, 3 if what == 'samples' else 8)}).")
