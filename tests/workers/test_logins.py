import base64
import json

import docker

from harness.workers.runtimes.docker import DockerRuntime


def test_an_absent_credential_helper_costs_only_its_own_login(tmp_path, monkeypatch):
    login = {"auth": base64.b64encode(b"someone:made-up").decode()}
    config = {"auths": {"kept.invalid": login}, "credHelpers": {"lost.invalid": "absent"}, "credsStore": "absent-too"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    # With a version given, the client contacts no engine.
    monkeypatch.setattr(docker, "from_env", lambda timeout: docker.DockerClient(f"unix://{tmp_path}/s", version="1.41"))
    api, headers = DockerRuntime()._api, {}

    api._set_auth_headers(headers)  # as every build does

    sent = json.loads(base64.urlsafe_b64decode(headers["X-Registry-Config"]))
    assert {registry: login["username"] for registry, login in sent.items()} == {"kept.invalid": "someone"}
    assert docker.auth.get_config_header(api, "lost.invalid") is None  # as every pull does
