"""What outlives a request: saved models, and H2O's server."""

import http.client
import shutil
import time

import numpy as np
import psutil
import pytest

from harness import resources
from harness.conformance.bench import classes, open_bench
from harness.conformance.kinds import classes as class_checks
from harness.conformance.kinds import toy
from harness.conformance.trial import numbers
from harness.workers import calls
from harness.workers.manifest import read_manifest
from harness.workers.runtimes.local import LocalRuntime

FOLDER = resources.PLUGINS / "mlr"
H2O = read_manifest(FOLDER / "h2o")
LEARNERS = [a for a in [*read_manifest(FOLDER), *read_manifest(FOLDER / "r44"), *H2O] if a.role == "learner"]
QUICK = {"mlr/xgboost", "mlr/mlp", "mlr/naiveBayes"}


@pytest.mark.parametrize("chosen", ["quick", pytest.param("others", marks=pytest.mark.slow)])
def test_saved_models_predict_the_same_in_a_new_worker(tmp_path, chosen):
    learners = [a for a in LEARNERS if (a.id in QUICK) == (chosen == "quick")]
    cases = [(a.for_outcome(kind), toy(kind)) for a in learners for kind in a.outcomes if kind != "regression"]

    expected = []
    with open_bench(LocalRuntime(), learners) as bench, bench.pool.exchange.files() as files:
        for number, (algorithm, task) in enumerate(cases):
            setting = {**algorithm.defaults, **algorithm.check.get("parameters", {})}
            training = calls.Training(algorithm, setting, 1, files.features(task.train.T), files.outcome(task.outcome))
            expected.append(
                (calls.train_and_predict(bench.pool, training, files.features(task.test.T))[0], training.outcome)
            )
            calls.train_and_save(bench.pool, training, tmp_path / str(number))
    with open_bench(LocalRuntime(), learners) as bench, bench.pool.exchange.files() as files:
        for number, ((algorithm, task), (first, outcome)) in enumerate(zip(cases, expected, strict=True)):
            folder = tmp_path / str(number)
            again = calls.predict_saved(bench.pool, algorithm, folder, outcome.outcome, files.features(task.test.T))
            np.testing.assert_allclose(numbers(again), numbers(first), atol=1e-12, err_msg=algorithm.id)


def h2o_copy(folder, extra_code):
    shutil.copytree(FOLDER / "h2o", folder, dirs_exist_ok=True)
    with (folder / "worker.R").open("a") as file:
        file.write(extra_code)
    return read_manifest(folder)


# Fails a prediction if the server holds anything of an earlier fit.
COUNT_OBJECTS = """
unchecked_predict <- predict
predict <- function(model, x, classes) {
  held <- function(kind) length(h2o:::.h2o.__remoteSend(kind)[[tolower(kind)]])
  stopifnot(held("Models") == !is.numeric(model), held("Frames") == !is.numeric(model))
  unchecked_predict(model, x, classes)
}
"""


@pytest.mark.ci
def test_h2o_server_is_private_holds_one_fit_and_ends_with_the_worker(tmp_path):
    _, gbm, _ = algorithms = h2o_copy(tmp_path, COUNT_OBJECTS)
    task, others = toy("class"), set(psutil.Process().children(recursive=True))
    with open_bench(LocalRuntime(), algorithms) as bench:
        lone = classes(np.r_[2, task.outcome.codes[1:12]])
        for train, outcome in (task.train, task.outcome), (task.train[:12], lone), (0 * task.train, task.outcome):
            bench.predict(gbm, train, outcome, task.test[:1], setting={"ntrees": 2})

        family = set(psutil.Process().children(recursive=True)) - others
        [server] = [process for process in family if process.name() == "java"]
        sockets = [socket for process in family for socket in process.net_connections("inet")]
        assert {address.ip for socket in sockets for address in (socket.laddr, socket.raddr) if address} == {
            "127.0.0.1"
        }
        [listening] = [socket for socket in sockets if not socket.raddr]
        connection = http.client.HTTPConnection(*listening.laddr, timeout=60)
        connection.request("GET", "/3/Frames")
        assert connection.getresponse().status == 401
        connection.close()
        assert not any("password" in text.lower() for text in [*server.cmdline(), *server.environ()])

    deadline = time.monotonic() + 20
    while alive(server) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not alive(server)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


PLAIN_CALL = """
make_client_prompt <- function() NULL
train <- function(x, y, seed) h2o.gbm(colnames(x), "y", as.h2o(data.frame(x, y)), seed = seed)
predict <- function(model, x) as.data.frame(h2o.predict(model, as.h2o(x)))[-1]
"""


@pytest.mark.slow
def test_h2o_equals_a_plain_call_at_its_defaults(tmp_path):
    task, answers = class_checks.toy(0, levels=3), []
    for _, gbm, _ in H2O, h2o_copy(tmp_path, PLAIN_CALL):
        with open_bench(LocalRuntime(), [gbm]) as bench:
            answers.append(bench.predict(gbm, task.train, task.outcome, task.test).probabilities)
    np.testing.assert_allclose(*answers, atol=1e-12)
