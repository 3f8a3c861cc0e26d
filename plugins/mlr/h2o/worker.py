"""Start a private H2O server, and hand every request to worker.R, which is its client."""

import hashlib
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness_worker import Algorithm, count_process, memory_limit
from harness_worker.r import RPlugin

LOOPBACK = "127.0.0.1"
USER = "worker"

_client = RPlugin(Path(__file__).with_name("worker.R"))
train, predict, save, load = _client.train, _client.predict, _client.save, _client.load


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    password = secrets.token_hex(24)
    port = _start_server(password)
    # Set only now, so that the server does not inherit them.
    os.environ.update(H2O_PORT=str(port), H2O_USER=USER, H2O_PASSWORD=password)
    return _client.start(algorithms)


def _start_server(password: str) -> int:
    """Gives its port. It stays in the worker's process group, and so ends with the worker, however that ends."""
    folder = Path(tempfile.mkdtemp(prefix="h2o-"))  # closed to other users
    (folder / "login").write_text(f"{USER}: MD5:{hashlib.md5(password.encode()).hexdigest()}\n")
    (folder / "hosts").write_text(f"{LOOPBACK} localhost {os.uname().nodename}\n")
    (folder / "peers").touch()
    address = folder / "address"
    java = [
        str(Path(sys.prefix, "lib", "jvm", "bin", "java")),
        f"-Xmx{memory_limit() // 2 >> 20}m",  # R and the JVM's own code need the rest
        *("-Xms128m", "-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData"),
        f"-Djava.io.tmpdir={folder}",
        f"-Duser.home={folder}",
        f"-Djdk.net.hosts.file={folder / 'hosts'}",  # no name is ever looked up
        "-Djava.net.preferIPv4Stack=true",
        "-Dsys.ai.h2o.heartbeat.benchmark.enabled=false",
    ]
    h2o = [
        *("-jar", str(Path(sys.prefix, "lib", "R", "library", "h2o", "java", "h2o.jar"))),
        *("-name", folder.name, "-ice_root", str(folder), "-nthreads", "1", "-log_level", "ERRR", "-quiet"),
        *("-ip", LOOPBACK, "-web_ip", LOOPBACK, "-baseport", str(20000 + secrets.randbelow(10000))),
        *("-hash_login", "-login_conf", str(folder / "login"), "-disable_flow"),
        # The port between the nodes of a cluster has no login, and without a list of peers H2O seeks them by multicast.
        *("-disable_net", "-flatfile", str(folder / "peers")),
        *("-notify_local", str(address)),
    ]
    server = subprocess.Popen([*java, *h2o], cwd=folder)
    count_process(server.pid)
    while not (address.exists() and address.read_text().strip()):
        if server.poll() is not None:
            raise RuntimeError(f"H2O's server ended with status {server.returncode} as it started; the log says why")
        time.sleep(0.05)
    return int(address.read_text().rpartition(":")[2])
