"""How large an input may be."""

from harness.errors import InputError

MAX_BYTES = 4 << 30  # of one file, unpacked
MAX_LINE = 32 << 20
MAX_ROWS = 2_000_000
MAX_LONG_ROWS = 50_000_000  # of a long table, which takes about 75 bytes a row to pivot
MAX_CELLS = 250_000_000
MAX_WORKBOOK_BYTES = 1 << 30  # unpacked; a sheet is held in memory whole, at many times the size of its numbers
MAX_WORKBOOK_CELLS = 30_000_000
MAX_R_BYTES = 2 << 30  # unpacked; an R file is parsed whole
MAX_SAMPLE_BYTES = 256 << 20  # of one sample's own file, unpacked
MAX_PACKING = 200  # real matrices shrink 3 to 50 times


def check_limit(label: str, amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{label} is too large: the limit is {limit:,} {unit}.",
            "Check that it is the right file, or keep only the samples and genes that you need.",
        )
