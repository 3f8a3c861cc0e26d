"""The packages of the environment that this worker runs in."""

import sys
from pathlib import Path


def installed_packages() -> list[str]:
    """Conda's as `name=version=build` and pip's as `name==version`. Outside a conda environment there are none."""
    prefix = Path(sys.prefix)
    conda = ["=".join(record.stem.rsplit("-", 2)) for record in prefix.glob("conda-meta/*.json")]
    from_pip = prefix / "pip-packages.txt"  # the build writes it
    return sorted([*conda, *(from_pip.read_text().split() if from_pip.exists() else ())])
