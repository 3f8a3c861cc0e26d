"""The last step of building an environment, in an image or locally. The environment's own Python runs it.

Fetches the jars of pom.xml into `share/jars`, and compiles bytecode, which a read-only worker cannot cache.
"""

import compileall
import importlib.util
import os
import re
import ssl
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PREFIX = Path(sys.prefix)


def fetch_jars(pom: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        # Java has its own list of authorities. Giving it Python's lets SSL_CERT_FILE work behind a proxy.
        trusted = Path(temporary, "trusted.p12")
        export = ["pkcs12", "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-passout", "pass:public"]
        authorities = ssl.get_default_verify_paths().cafile or str(PREFIX / "ssl" / "cacert.pem")
        subprocess.run([str(PREFIX / "bin" / "openssl"), *export, "-in", authorities, "-out", trusted], check=True)
        options = {
            "javax.net.ssl.trustStore": trusted,
            "javax.net.ssl.trustStorePassword": "public",
            "maven.repo.local": Path(temporary, "repository"),
            "outputDirectory": PREFIX / "share" / "jars",
            "includeScope": "runtime",
        }
        # In the `validate` phase a pom can copy what cannot be a dependency, such as a second version of a library.
        goals = ["validate", "dependency:copy-dependencies"]
        command = ["mvn", "--batch-mode", "--no-transfer-progress", "--file", str(pom), *goals]
        environment = {**os.environ, "JAVA_HOME": f"{PREFIX}/lib/jvm", "PATH": f"{PREFIX}/bin:/usr/bin:/bin"}
        subprocess.run([*command, *(f"-D{k}={v}" for k, v in options.items())], env=environment, check=True)


def main(plugin: Path) -> None:
    if missing := [name for name in ("numpy", "pyarrow") if importlib.util.find_spec(name) is None]:
        sys.exit(f"The worker SDK needs {' and '.join(missing)}: add numpy and pyarrow-core to environment.yml.")
    if (plugin / "pom.xml").exists():
        print("fetching jars", flush=True)
        try:
            fetch_jars(plugin / "pom.xml")
        except (subprocess.CalledProcessError, FileNotFoundError):
            sys.exit("The jars of pom.xml could not be fetched. environment.yml must list maven and openjdk.")
    print("compiling bytecode", flush=True)
    compileall.compile_dir(sysconfig.get_path("stdlib"), rx=re.compile(r"/tests?/"), quiet=2, workers=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
