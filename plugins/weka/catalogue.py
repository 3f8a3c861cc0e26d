"""Which classes Weka offers. A user's text only ever selects from this list, so it can name no other Java class."""

import functools
import re
import zipfile
from collections import Counter
from typing import Any

from jvm import JARS, java_class

_OFFERED = re.compile(
    r"weka/(?:(?:classifiers|attributeSelection|filters|core/neighboursearch)/[\w/]+|core/\w+Distance)"
)
UNUSABLE = {
    **dict.fromkeys(
        ("SerializedClassifier", "InputMappedClassifier", "SerializedFilter", "FromFile", "BIFReader"),
        "it reads a model from a file",
    ),
    **dict.fromkeys(("CostSensitiveClassifier", "PrecomputedKernelMatrixKernel"), "it reads a matrix from a file"),
    **dict.fromkeys(("NaiveBayesMultinomialText", "SGDText", "StringKernel"), "it learns from text, not from numbers"),
    **dict.fromkeys(("BayesNetGenerator", "EditableBayesNet", "LogisticBase"), "it is a part of another classifier"),
    "CVParameterSelection": "the harness does the tuning. Give --param several values",
    "PrincipalComponents": "it scores components, not features",
}


@functools.cache
def subclasses(base: Any) -> dict[str, Any]:
    """The usable classes of a Java type, by name. Where two share a name, their packages tell them apart."""
    found = [candidate for candidate in _classes() if base.isAssignableFrom(candidate)]
    names = {str(candidate.getName()): candidate for candidate in found}
    endings = Counter(ending for name in names for ending in _endings(name))
    return {next(e for e in _endings(name) if endings[e] == 1): candidate for name, candidate in names.items()}


def _endings(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[start:]) for start in reversed(range(len(parts)))]


@functools.cache
def _classes() -> list[Any]:
    entries = []
    for jar in JARS.glob("*.jar"):
        with zipfile.ZipFile(jar) as archive:
            entries += [entry.removesuffix(".class") for entry in archive.namelist() if entry.endswith(".class")]
    loader, modifier = java_class("weka.core.Utils").class_.getClassLoader(), java_class("java.lang.reflect.Modifier")
    classes = [
        java_class("java.lang.Class").forName(entry.replace("/", "."), False, loader)
        for entry in sorted(entries)
        if _OFFERED.fullmatch(entry) and entry.rpartition("/")[2] not in UNUSABLE
    ]
    return [
        candidate
        for candidate in classes
        if not modifier.isAbstract(candidate.getModifiers())
        and any(constructor.getParameterCount() == 0 for constructor in candidate.getConstructors())
    ]
