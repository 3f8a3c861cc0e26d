"""Print a pip constraints file that holds each dependency of pyproject.toml at the lowest version it allows."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = [one for name, group in project["optional-dependencies"].items() if name != "dev" for one in group]
for requirement in [*project["dependencies"], *extras]:
    floor = re.match(r"([\w.-]+)[^;]*?>= *([\w.]+)", requirement)
    if floor is None:
        sys.exit(f"pyproject.toml gives no lowest version for {requirement}.")
    print(f"{floor[1]}=={floor[2]}")
