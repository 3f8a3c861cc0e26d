"""Keep one test sample from changing the prediction for the next.

Weka's nearest-neighbour search scales each feature by its range, and widens that range with every sample that it is
asked about. So the ranges are set back to those of the training rows before each sample.
"""

import functools
from collections.abc import Iterator
from typing import Any

import jpype
from jvm import java_class

_HOLDERS = (
    "weka.classifiers.Classifier",
    "weka.core.neighboursearch.NearestNeighbourSearch",
    "weka.core.DistanceFunction",
    "java.util.ArrayList",  # LogitBoost keeps its models in one
)


def one_at_a_time(classifier: Any, samples: list[Any]) -> Iterator[Any]:
    distances = [distance for distance in _distances(classifier) if distance.getInstances() is not None]
    for sample in samples:
        for distance in distances:
            distance.setInstances(distance.getInstances())
        yield sample


def _distances(classifier: Any) -> Iterator[Any]:
    """The distance functions in a model, however deep an ensemble holds them."""
    waiting, seen = [classifier], java_class("java.util.IdentityHashMap")()
    sequences: Any = (jpype.JArray, java_class("java.util.ArrayList"))
    while waiting:
        part = waiting.pop()
        if isinstance(part, sequences):
            waiting.extend(part)
        elif isinstance(part, java_class("weka.core.NormalizableDistance")):
            yield part
        elif any(isinstance(part, java_class(holder)) for holder in _HOLDERS) and seen.put(part, part) is None:
            waiting.extend(field.get(part) for field in _holding_fields(part.getClass()))


@functools.cache
def _holding_fields(java_type: Any) -> list[Any]:
    if not java_type.getName().startswith("weka."):
        return []
    fields = [field for field in java_type.getDeclaredFields() if _holds(field.getType())]
    for field in fields:
        field.setAccessible(True)
    return fields + _holding_fields(java_type.getSuperclass())


def _holds(java_type: Any) -> bool:
    if java_type.isArray():
        return _holds(java_type.getComponentType())
    return any(java_class(holder).class_.isAssignableFrom(java_type) for holder in _HOLDERS)
