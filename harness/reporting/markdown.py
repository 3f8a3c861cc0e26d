"""The Markdown of a methods text, in which the user's names stay text."""

import re
from collections.abc import Iterable

from harness.reporting.references import cited_in
from harness.reporting.words import series


def document(sections: dict[str, list[str]]) -> str:
    """Headings with their paragraphs, followed by the references that they cite."""
    body = "\n\n".join(
        part
        for heading, paragraphs in sections.items()
        if any(paragraphs)
        for part in (f"## {heading}", *paragraphs)
        if part
    )
    references = f"\n\n## References\n\n{bullets(works)}" if (works := cited_in(body)) else ""
    return f"# Methods\n\n{body}{references}\n"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(columns: dict[str, list[str]]) -> str:
    """An empty column is left out."""
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    rows = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row) + " |" for row in rows)


def name(text: str) -> str:
    """As a code span, in which Markdown reads nothing as mark-up."""
    text = " ".join(text.splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def names(texts: Iterable[str]) -> str:
    return series(map(name, texts))


def plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&$~|])", r"\\\1", " ".join(text.split()))
