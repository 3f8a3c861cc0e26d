"""Warnings that go back with the reply, so that the user sees them."""

_pending: dict[str, None] = {}


def warn(text: str) -> None:
    """Report that this fit is doubtful. Equal texts are counted together, so leave out numbers that vary by fit."""
    _pending[text] = None


def take_warnings() -> list[str]:
    texts = list(_pending)
    _pending.clear()
    return texts
