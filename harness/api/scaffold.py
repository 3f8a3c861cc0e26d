"""`harness plugin new`: a working plugin to edit."""

import json
import re
import shutil
from pathlib import Path

import yaml

from harness import resources
from harness.documents import ValueLoader
from harness.errors import InputError, listing
from harness.workers.manifest import MANIFEST, read_manifest, source_files

PLACEHOLDER = "PLUGIN_NAME"
TEMPLATES = resources.CONTAINERS / "template"


def new_plugin(name: str, language: str = "python", parent: Path = Path(), copy: str | None = None) -> Path:
    """Make the folder `parent/name` from the language's template, or as a `copy` of a built-in plugin."""
    folder = parent / name
    source = resources.PLUGINS / copy if copy else TEMPLATES / language
    choices = sorted(path.parent.name for path in (resources.PLUGINS if copy else TEMPLATES).glob(f"*/{MANIFEST}"))
    if (copy or language) not in choices:
        missing = f"built-in plugin '{copy}'" if copy else f"plugin template for '{language}'"
        raise InputError(f"There is no {missing}.", f"Choose from {listing(choices)}.")
    _check_name(Path(name).name)
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        raise InputError(f"{folder} already exists.", "Choose another name, or move it away.") from None
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}.", "Choose another folder.") from None
    try:
        for file in source_files(source):
            shutil.copyfile(file, folder / file.name)
        # The plugin's name stands in the manifest's `name`, and as the prefix of each id.
        name_pattern = rf"(?m)((?:^name|\bid): ){copy or PLACEHOLDER}\b"
        manifest = re.sub(name_pattern, rf"\g<1>{folder.name}", (source / MANIFEST).read_text("utf-8"))
        (folder / MANIFEST).write_text(manifest, "utf-8")
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(f"Cannot write to {folder}: {error.strerror}.", "Choose another folder.") from None
    return folder


def _check_name(name: str) -> None:
    pattern = json.loads((resources.SCHEMAS / "plugin.json").read_bytes())["properties"]["name"]["pattern"]
    if not re.fullmatch(pattern, name):
        raise InputError(
            f"'{name}' cannot name a plugin.",
            "Use lower-case letters and digits, with single - or _ between them, such as my-method.",
        )
    if not isinstance(yaml.load(name, ValueLoader), str):
        raise InputError(f"'{name}' cannot name a plugin: YAML would not read it as text.", f"Try my-{name}.")
    built_in = [
        algorithm
        for manifest in resources.PLUGINS.glob(f"*/{MANIFEST}")
        for algorithm in read_manifest(manifest.parent)
    ]
    if any(name in (algorithm.plugin.name, algorithm.id.partition("/")[0]) for algorithm in built_in):
        raise InputError(f"'{name}' is the name of a built-in family.", f"Choose another, such as my-{name}.")
