"""Stand-ins for other people's machines: engines that differ from ours, and an HTTP proxy."""

import base64
import contextlib
import json
import os
import shutil
import socket
import tempfile
import threading
from pathlib import Path

import docker

from harness.workers.runtimes.images import INPUT_DIR


def wrapped_command(folder, name, script):
    """Variables under which the shell script runs before each call of a command, and each call is logged."""
    (folder / "bin").mkdir(exist_ok=True)
    wrapper = folder / "bin" / name
    logged = f'echo "$*" >>"{folder}/{name}.log"'
    wrapper.write_text(f'#!/bin/sh\n{logged}\n{script}\nexec "{shutil.which(name)}" "$@"\n')
    wrapper.chmod(0o755)
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def refusing(pattern, message, unless=False):
    """A script for `wrapped_command` that fails each `run` whose arguments match a shell pattern, or do not."""
    refuse = f'echo "{message}" >&2; exit 125'
    return (
        f'[ "$1" = run ] && case "$*" in {pattern}) {"" if unless else refuse};; *) {refuse if unless else ""};; esac'
    )


# The engine mounts an empty folder of its own in place of the user's, and says nothing.
PRIVATE_INPUTS = f"""
for argument; do
    shift
    case "$argument" in *target={INPUT_DIR}*) argument=type=tmpfs,target={INPUT_DIR};; esac
    set -- "$@" "$argument"
done"""


@contextlib.contextmanager
def _serving(server, handle):
    """Each connection is handled in a thread, which registers the sockets that it opens. All are closed at the end."""
    sockets = [server]

    def serve(client):
        with contextlib.suppress(OSError):
            handle(client, sockets.append)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                sockets.append(client := server.accept()[0])
                threading.Thread(target=serve, args=[client], daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        for one in sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()


def _pump(source, target, answer=lambda chunk: None):
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 16):
            if reply := answer(chunk):
                source.sendall(reply)
            else:
                target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)


def _response(status, document=None, header="Content-Type: application/json"):
    body = json.dumps(document).encode()
    return f"HTTP/1.1 {status}\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@contextlib.contextmanager
def relay_to_engine(refuse=None, **facts):
    """Variables that lead to a socket of our own before the engine. Closing it is, to a client, the engine stopping.

    It changes these facts in `docker info`, and answers with an error where `refuse` gives one for a request's line.
    """
    engine = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")
    info = {**docker.from_env().info(), **facts}

    def answer(chunk):
        line = chunk.partition(b" HTTP/1.1\r\n")[0].decode("latin-1") if chunk.startswith((b"GET /", b"POST /")) else ""
        if line.endswith("/info"):
            return _response("200 OK", info)
        message = line and refuse and refuse(line)
        return message and _response("500 Internal Server Error", {"message": message})

    def handle(client, register):
        register(upstream := socket.socket(socket.AF_UNIX))
        upstream.connect(engine)
        threading.Thread(target=_pump, args=[upstream, client], daemon=True).start()
        _pump(client, upstream, answer)

    with tempfile.TemporaryDirectory() as folder:
        server = socket.create_server(str(Path(folder, "s")), family=socket.AF_UNIX)
        with _serving(server, handle):
            yield {"DOCKER_HOST": f"unix://{folder}/s"}


@contextlib.contextmanager
def proxy(forward=True):
    """Gives the variables for an HTTP proxy on loopback that needs a password, and the hosts that it is asked for."""
    server, hosts = socket.create_server(("127.0.0.1", 0)), []
    login = base64.b64encode(b"user:p@ss<&")

    def handle(client, register):
        while (request := client.recv(1 << 16)) and login not in request:
            client.sendall(_response("407 Who is it", header='Proxy-Authenticate: Basic realm="test"'))
        if not request.startswith(b"CONNECT "):
            return client.close()
        host, port = request.split()[1].decode().rsplit(":", 1)
        hosts.append(host)
        if not forward:
            return client.sendall(_response("403 Forbidden by the proxy"))
        register(upstream := socket.create_connection((host, int(port))))
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        threading.Thread(target=_pump, args=[upstream, client], daemon=True).start()
        return _pump(client, upstream)

    with _serving(server, handle):
        address = f"http://user:p%40ss%3C%26@127.0.0.1:{server.getsockname()[1]}"
        yield {"https_proxy": address, "HTTPS_PROXY": address, "no_proxy": "localhost,.example.invalid"}, hosts
