"""Where the files that ship with the package are, and where it may cache."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A checkout keeps these folders beside the package; a wheel carries them inside it.
_ROOT = _PACKAGE.parent if (_PACKAGE.parent / "plugins" / "sdk" / "harness_worker").is_dir() else _PACKAGE / "bundled"

PLUGINS = _ROOT / "plugins"
SDK = PLUGINS / "sdk"
CONTAINERS = _ROOT / "containers"
SCHEMAS = _ROOT / "schemas"
EXAMPLE_DATA = _ROOT / "examples" / "data" / "all"


def cache_dir() -> Path:
    """The folder of built environments: `HARNESS_CACHE`, or the user's cache folder."""
    import platformdirs

    return Path(os.environ.get("HARNESS_CACHE") or platformdirs.user_cache_dir("omics-harness")).absolute()
