"""Start the JVM, reach the two releases of Weka in it, and turn Java's errors into Python's."""

import contextlib
import functools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jpype
import numpy as np
from harness_worker import Classes, Outcome, Regression, memory_limit

JARS = Path(sys.prefix, "share", "jars")
CURRENT = "3.8"
_NETLIB = "com.github.fommil.netlib"
_OUTSIDE_HEAP_BYTES = 300 << 20  # Python, the mapped features, and the JVM's own code and stacks


def start_jvm() -> None:
    heap = max(int((memory_limit() - _OUTSIDE_HEAP_BYTES) * 0.9), 32 << 20)
    library = next(Path(sys.prefix, "lib", "jvm").glob("**/server/libjvm.*"))
    jpype.startJVM(
        f"-Xmx{heap >> 20}m",
        f"-Xms{min(heap >> 20, 256)}m",
        "-Xss8m",
        "-XX:+UseSerialGC",
        "-XX:ActiveProcessorCount=1",
        "-XX:-UsePerfData",
        "-Djava.awt.headless=true",
        f"-Djava.io.tmpdir={tempfile.gettempdir()}",
        # Java takes the home folder from the passwd file, and Weka would read the user's own settings there.
        f"-Duser.home={tempfile.gettempdir()}",
        "-Dweka.packageManager.offline=true",
        "-Dweka.packageManager.loadPackages=false",
        # Weka's switch for taking class names as given; otherwise it first scans every jar for abbreviations.
        "-Dweka.test.maventest=true",
        # Linear algebra stays in Java, because the native libraries unpack files and may start threads.
        *(f"-D{_NETLIB}.{api}={_NETLIB}.F2j{api}" for api in ("BLAS", "LAPACK", "ARPACK")),
        jvmpath=str(library),
        classpath=sorted(str(jar) for jar in JARS.glob("*.jar")),
        convertStrings=True,
    )
    # LibSVM and LibLINEAR print their progress, which is kept out of the log. Errors go to the other stream.
    java_class("java.lang.System").setOut(java_class("java.io.PrintStream")(_printed()))


@functools.cache
def _printed() -> Any:
    return java_class("java.io.ByteArrayOutputStream")()


def take_printed() -> str:
    """What Java has printed since the last call."""
    text = _printed().toString()
    _printed().reset()
    return text


@functools.cache
def java_class(name: str, release: str = CURRENT) -> Any:
    try:
        return jpype.JClass(name) if release == CURRENT else jpype.JClass(name, loader=_class_loader(release))
    except (TypeError, jpype.JClass("java.lang.ClassNotFoundException")):
        raise ValueError(f"Weka {release} has no class '{name}'. Check plugin.yaml, and pom.xml for add-ons.") from None


@functools.cache
def _class_loader(release: str) -> Any:
    """The loader's parent knows only the JDK, so that classes of the same name in two releases stay apart."""
    jars = [java_class("java.io.File")(str(jar)).toURI().toURL() for jar in (JARS / release).glob("*.jar")]
    return java_class("java.net.URLClassLoader")(jars, java_class("java.lang.ClassLoader").getPlatformClassLoader())


def version(jar_name: str, release: str = CURRENT) -> str:
    """Read from the jar's file name, because release 3.8.7 calls itself 3.8.8-SNAPSHOT."""
    folder = JARS if release == CURRENT else JARS / release
    return dict(jar.stem.rsplit("-", 1) for jar in folder.glob("*-*.jar")).get(jar_name, "missing")


def class_name(value: Any) -> str:
    return str(value.getClass().getSimpleName())


def field(owner: Any, name: str) -> Any:
    """A part of a fitted model for which Weka has no getter. pom.xml pins the releases, so the names hold."""
    return declared_field(owner.getClass(), name).get(owner)


@functools.cache
def declared_field(java_type: Any, name: str) -> Any:
    for candidate in java_type.getDeclaredFields():
        if candidate.getName() == name:
            candidate.setAccessible(True)
            return candidate
    return declared_field(java_type.getSuperclass(), name)


def call_protected(owner: Any, name: str, *arguments: Any) -> Any:
    """Call a method that Weka does not make public."""
    return _declared_method(owner.getClass(), name).invoke(owner, *arguments)


@functools.cache
def _declared_method(java_type: Any, name: str) -> Any:
    [method] = (candidate for candidate in java_type.getDeclaredMethods() if candidate.getName() == name)
    method.setAccessible(True)
    return method


def instances(matrix: np.ndarray, outcome: np.ndarray | None, classes: int, release: str = CURRENT) -> Any:
    """Weka's data set of these rows. The outcome is the last attribute, and is a number if `classes` is 0."""
    table = np.empty((len(matrix), matrix.shape[1] + 1))
    table[:, :-1] = matrix
    table[:, -1] = np.nan if outcome is None else outcome
    data = java_class("weka.core.Instances", release)(_header(matrix.shape[1], classes, release), len(table))
    instance = java_class("weka.core.DenseInstance" if release == CURRENT else "weka.core.Instance", release)
    doubles = jpype.JArray(jpype.JDouble)
    for row in table:
        data.add(instance(1.0, doubles(row)))
    return data


def outcome_column(outcome: Outcome) -> tuple[np.ndarray, int]:
    """The outcome as `instances` takes it."""
    if isinstance(outcome, Classes):
        return outcome.codes, len(outcome.names)
    assert isinstance(outcome, Regression)
    return outcome.values, 0


def columns(data: Any) -> list[int]:
    """The columns of the original matrix that a filtered data set still has."""
    return [int(data.attribute(place).name().removeprefix("f")) for place in range(data.numAttributes() - 1)]


def rows(data: Any) -> list[Any]:
    return [data.instance(row) for row in range(data.numInstances())]


@functools.lru_cache(maxsize=8)
def _header(features: int, classes: int, release: str) -> Any:
    """Parsing text takes one call into Java, not one for each gene. Weka copies a header before it changes it."""
    attributes = "".join(f"@attribute f{column} numeric\n" for column in range(features))
    labels = ",".join(f"c{code}" for code in range(classes))
    outcome = f"{{{labels}}}" if classes else "numeric"
    text = f"@relation data\n{attributes}@attribute class {outcome}\n@data\n"
    header = java_class("weka.core.Instances", release)(java_class("java.io.StringReader")(text))
    header.setClassIndex(features)
    return header


@contextlib.contextmanager
def java_errors() -> Iterator[None]:
    out_of_memory = java_class("java.lang.OutOfMemoryError")
    try:
        yield
    except jpype.JException as error:
        cause = error
        while not isinstance(cause, out_of_memory) and cause.getCause() is not None:
            cause = cause.getCause()
        if isinstance(cause, out_of_memory):
            raise MemoryError("Weka ran out of memory. Raise --memory, or select fewer features.") from None
        print(error.stacktrace(), file=sys.stderr)
        raise RuntimeError(f"Weka failed with {cause.toString()}") from None
