"""The JVM, the two releases of Weka in it, and Java's errors as Python's."""

import contextlib
import functools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jpype
import numpy as np
from harness_worker import memory_limit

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
        # Linear algebra in Java: the native kind would unpack itself, and may start threads.
        *(f"-D{_NETLIB}.{api}={_NETLIB}.F2j{api}" for api in ("BLAS", "LAPACK", "ARPACK")),
        jvmpath=str(library),
        classpath=sorted(str(jar) for jar in JARS.glob("*.jar")),
        convertStrings=True,
    )
    # LibSVM and LibLINEAR print a notice for every fit. Errors go to the other stream.
    silence = java_class("java.io.PrintStream")(java_class("java.io.OutputStream").nullOutputStream())
    java_class("java.lang.System").setOut(silence)


@functools.cache
def java_class(name: str, release: str = CURRENT) -> Any:
    try:
        return jpype.JClass(name) if release == CURRENT else jpype.JClass(name, loader=_class_loader(release))
    except (TypeError, jpype.JClass("java.lang.ClassNotFoundException")):
        raise ValueError(f"Weka {release} has no class '{name}'. Check plugin.yaml, and pom.xml for add-ons.") from None


@functools.cache
def _class_loader(release: str) -> Any:
    """Its parent knows only the JDK, so that the releases' classes of the same name stay apart."""
    jars = [java_class("java.io.File")(str(jar)).toURI().toURL() for jar in (JARS / release).glob("*.jar")]
    return java_class("java.net.URLClassLoader")(jars, java_class("java.lang.ClassLoader").getPlatformClassLoader())


def instances(matrix: np.ndarray, codes: np.ndarray | None, classes: int, release: str) -> Any:
    """Numeric attributes and then the class, which is missing without `codes`."""
    table = np.empty((len(matrix), matrix.shape[1] + 1))
    table[:, :-1] = matrix
    table[:, -1] = np.nan if codes is None else codes
    data = java_class("weka.core.Instances", release)(_header(matrix.shape[1], classes, release), len(table))
    instance = java_class("weka.core.DenseInstance" if release == CURRENT else "weka.core.Instance", release)
    doubles = jpype.JArray(jpype.JDouble)
    for row in table:
        data.add(instance(1.0, doubles(row)))
    return data


@functools.lru_cache(maxsize=8)
def _header(features: int, classes: int, release: str) -> Any:
    """Parsed from text, as that is one call into Java and not one for each gene. Weka copies it before any change."""
    attributes = "".join(f"@attribute f{column} numeric\n" for column in range(features))
    labels = ",".join(f"c{code}" for code in range(classes))
    text = f"@relation data\n{attributes}@attribute class {{{labels}}}\n@data\n"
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
