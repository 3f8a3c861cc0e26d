"""Environments with a pip section, and builds behind a proxy."""

import os
import runpy
import shutil
import subprocess
import uuid
import zipfile
from urllib.parse import urlsplit
from xml.etree import ElementTree

import certifi
import docker
import pytest

from harness import resources
from harness.api.algorithms import build_plugins
from harness.api.scaffold import new_plugin
from harness.errors import InputError
from harness.workers.environment import build_files
from harness.workers.manifest import read_manifest
from harness.workers.registry import Registry
from harness.workers.runtimes import images
from tests.support import RUNTIMES, command
from tests.workers.stand_ins import proxy

FINISHER = resources.CONTAINERS / "finish_environment.py"
CONDA = "dependencies:\n  - python=3.12\n  - numpy=2.4\n  - pyarrow-core=24.0\n"
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version>
<dependencies><dependency><groupId>tw.edu.ntu.csie</groupId><artifactId>libsvm</artifactId><version>3.35</version>
</dependency></dependencies></project>"""


@pytest.fixture
def mine(tmp_path):
    return new_plugin("mine", parent=tmp_path)


def write_wheel(folder):
    with zipfile.ZipFile(folder / "own-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("own.py", "")
        wheel.writestr("own-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: own\nVersion: 1.0\n")
        wheel.writestr("own-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("own-1.0.dist-info/RECORD", "")


def test_a_requirements_file_is_part_of_the_environment(mine):
    (mine / "environment.yml").write_text(f"{CONDA}  - pip: [-r requirements.txt]\n")
    digests = set()
    for version in ("1.16.0", "1.17.0"):
        (mine / "requirements.txt").write_text(f"six=={version}")
        digests.add(read_manifest(mine)[0].plugin.environment_digest)
    assert len(digests) == 2
    assert build_files(mine)["requirements.txt"] == b"six==1.17.0"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("pip: six", "under `- pip:`"),
        ("pip: [{six: 1}]", "under `- pip:`"),
        ("cran: [glmnet]", "must list conda packages"),
        ("pip: [-e .]", "'-e .' under `pip:` names no file"),
        ("pip: [-r ../requirements.txt]", "names no file inside"),
        ("pip: [absent-1.0-py3-none-any.whl]", "names no file inside"),
    ],
)
def test_a_bad_pip_section_is_refused_before_any_build(mine, entry, cause):
    (mine.parent / "requirements.txt").touch()
    (mine / "environment.yml").write_text(f"{CONDA}  - {entry}\n")
    with pytest.raises(InputError, match=f"(?s)environment.yml.*{cause}"):
        read_manifest(mine)


def test_conda_packages_are_asked_of_the_proxy(mine, tmp_path):
    caches = {"HARNESS_CACHE": str(tmp_path / "cache"), "RATTLER_CACHE_DIR": str(tmp_path / "packages")}
    with proxy(forward=False) as (variables, hosts):
        done = command("plugin", "build", mine, "--runtime", "local", env=variables | caches)
    assert (done.returncode, "https_proxy" in done.stderr) == (3, True), done.stderr
    assert hosts


def test_maven_asks_the_proxy_and_its_refusal_is_not_blamed_on_the_plugin(tmp_path, monkeypatch):
    build_plugins(["weka"], "local")
    [weka] = Registry().matching("weka/J48")
    python = Registry().runtime("local").prefix(weka.plugin) / "bin" / "python"
    (tmp_path / "pom.xml").write_text(POM)
    with proxy(forward=False) as (variables, hosts):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        done = subprocess.run([python, "-I", FINISHER, tmp_path], capture_output=True, text=True)
        [settings] = ElementTree.fromstring(f"<a>{runpy.run_path(FINISHER)['maven_proxies']()}</a>").findall("proxy[1]")

    assert hosts
    assert "Forbidden by the proxy" in done.stdout
    assert "Maven could not fetch" in done.stderr
    assert settings.findtext("port") == str(urlsplit(variables["https_proxy"]).port)
    assert settings.findtext("nonProxyHosts") == "localhost|*.localhost|example.invalid|*.example.invalid"


def base_that_trusts_nobody(folder):
    """Behind a proxy that opens encrypted traffic, the authorities that come with a base image are of no use."""
    (folder / "base").mkdir()
    (folder / "base" / "Dockerfile").write_text(
        f"FROM {images.base_image()}\nRUN : >/etc/ssl/certs/ca-certificates.crt\nENV SSL_CERT_FILE=/absent"
    )
    return docker.from_env().images.build(path=str(folder / "base"), network_mode="none", rm=True)[0].id


@pytest.mark.ci
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_conda_pip_and_maven_packages_come_through_a_proxy(runtime, mine, tmp_path, monkeypatch):
    write_wheel(mine)
    (mine / "pom.xml").write_text(POM)
    more = "  - openjdk=21.0.10\n  - maven=3.9.16\n  - pip:\n    - six==1.16.0\n    - own-1.0-py3-none-any.whl\n"
    more += f"    - '# {uuid.uuid4()}'\n"  # so that no layer of an earlier image is reused
    (mine / "environment.yml").write_text(CONDA + more)
    uses_them = "import own, six, sys, os\nassert os.listdir(f'{sys.prefix}/share/jars') == ['libsvm-3.35.jar']\n"
    (mine / "worker.py").write_text(f"{(mine / 'worker.py').read_text()}\n{uses_them}")
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))
    if runtime == "docker":
        monkeypatch.setenv("SSL_CERT_FILE", os.environ.get("SSL_CERT_FILE", certifi.where()))
        monkeypatch.setenv("HARNESS_BASE_IMAGE", base_that_trusts_nobody(tmp_path))

    with proxy() as (variables, hosts):
        built = command("plugin", "build", mine, "--runtime", runtime, env=variables)
    assert built.returncode == 0, built.stderr
    assert all(any(word in host for host in hosts) for word in ("maven", "pypi")), hosts
    checked = command("plugin", "check", mine, "--runtime", runtime)
    assert checked.returncode == 0, checked.stdout + checked.stderr

    if runtime == "docker":
        image = docker.from_env().images.get(images.image_name(read_manifest(mine)[0].plugin))
        assert variables["https_proxy"] not in str([image.history(), image.attrs])
        image.remove()
    shutil.rmtree(tmp_path / "cache")
