"""The last step of building an environment, in an image or locally. The environment's own Python runs it.

It installs the pip section, fetches the jars of pom.xml into `share/jars`, and compiles bytecode, which a read-only
worker cannot cache.
"""

import compileall
import importlib.util
import json
import os
import re
import ssl
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies
from xml.sax.saxutils import escape

PREFIX = Path(sys.prefix)
PATH = f"{PREFIX}/bin:/usr/bin:/bin"


def install_from_pip(requirements: Path, temporary: Path) -> None:
    """Install the packages, and list them in `pip-packages.txt` as conda lists its own in `conda-meta`."""
    report = temporary / "report.json"
    command = [sys.executable, "-I", "-m", "pip", "install", "--no-input", "--no-user", "--progress-bar", "off"]
    command += ["--report", str(report), "--requirement", requirements.name]
    variables = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_REQUIRE_VIRTUALENV": "false", "PATH": PATH}
    authorities = {"PIP_CERT": os.environ["SSL_CERT_FILE"]} if os.environ.get("SSL_CERT_FILE") else {}
    subprocess.run(command, cwd=requirements.parent, env={**authorities, **os.environ, **variables}, check=True)
    installed = [package["metadata"] for package in json.loads(report.read_bytes())["install"]]
    (PREFIX / "pip-packages.txt").write_text("".join(f"{one['name']}=={one['version']}\n" for one in installed))


def fetch_jars(pom: Path, temporary: Path) -> None:
    # Java has its own list of authorities. Giving it Python's lets SSL_CERT_FILE work behind a proxy.
    trusted = temporary / "trusted.p12"
    export = ["pkcs12", "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-passout", "pass:public"]
    authorities = ssl.get_default_verify_paths().cafile or str(PREFIX / "ssl" / "cacert.pem")
    subprocess.run([str(PREFIX / "bin" / "openssl"), *export, "-in", authorities, "-out", trusted], check=True)
    # These replace the settings that come with Maven, so the user's own ~/.m2/settings.xml still applies.
    settings = temporary / "settings.xml"
    shipped = (PREFIX / "bin" / "mvn").resolve().parents[1] / "conf" / "settings.xml"
    settings.write_bytes(shipped.read_bytes().replace(b"</proxies>", f"{maven_proxies()}</proxies>".encode()))
    options = {
        "javax.net.ssl.trustStore": trusted,
        "javax.net.ssl.trustStorePassword": "public",
        "maven.repo.local": temporary / "repository",
        "outputDirectory": PREFIX / "share" / "jars",
        "includeScope": "runtime",
    }
    command = ["mvn", "--batch-mode", "--no-transfer-progress", "--global-settings", str(settings), "--file", str(pom)]
    # In the `validate` phase a pom can copy what cannot be a dependency, such as a second version of a library.
    command += ["validate", "dependency:copy-dependencies", *(f"-D{name}={value}" for name, value in options.items())]
    subprocess.run(command, env={**os.environ, "JAVA_HOME": f"{PREFIX}/lib/jvm", "PATH": PATH}, check=True)


def maven_proxies() -> str:
    """The proxy variables as elements of Maven's settings, because Maven ignores the variables themselves."""
    proxies, elements = getproxies(), ""
    direct = [host.strip().lstrip("*.") or "*" for host in proxies.get("no", "").split(",") if host.strip()]
    for protocol in ("https", "http"):
        if address := proxies.get(protocol) or proxies.get("all"):
            proxy = urlsplit(address if "://" in address else f"http://{address}")
            fields = {
                "id": protocol,
                "protocol": protocol,
                "host": proxy.hostname,
                "port": proxy.port or 80,
                "username": unquote(proxy.username or ""),
                "password": unquote(proxy.password or ""),
                "nonProxyHosts": "|".join(f"{host}|*.{host}" for host in direct),
            }
            given = "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items() if value)
            elements += f"<proxy>{given}</proxy>"
    return elements


def main(folder: Path, temporary: Path) -> None:
    if (folder / "pip-section.txt").exists():
        try:
            install_from_pip(folder / "pip-section.txt", temporary)
        except subprocess.CalledProcessError:
            sys.exit("pip could not install the packages under `pip:` in environment.yml. Its reason is above.")
    importlib.invalidate_caches()
    if missing := [name for name in ("numpy", "pyarrow") if importlib.util.find_spec(name) is None]:
        sys.exit(f"The worker SDK needs {' and '.join(missing)}: add numpy and pyarrow-core to environment.yml.")
    if (folder / "pom.xml").exists():
        if not (PREFIX / "bin" / "mvn").exists():
            sys.exit("A plugin with a pom.xml must list maven and openjdk in environment.yml.")
        print("fetching jars", flush=True)
        try:
            fetch_jars(folder / "pom.xml", temporary)
        except subprocess.CalledProcessError:
            sys.exit("Maven could not fetch the jars of pom.xml. Its reason is above.")
    print("compiling bytecode", flush=True)
    compileall.compile_dir(sysconfig.get_path("stdlib"), rx=re.compile(r"/tests?/"), quiet=2, workers=0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
