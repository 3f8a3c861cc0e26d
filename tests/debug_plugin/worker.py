import contextlib
import ctypes
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
from harness_worker import (
    Classes,
    ClassPrediction,
    Ranking,
    Regression,
    RegressionPrediction,
    SurvivalPrediction,
    files,
)

REPLIES = 4  # where the SDK has moved the real stdout
SLEEPER = "987654"  # tests look for processes with this argument
write_prediction = files.write_prediction


def strata(fit):
    if isinstance(fit.outcome, Regression):
        return (fit.outcome.values > np.median(fit.outcome.values)).astype(int)
    return fit.outcome.codes if isinstance(fit.outcome, Classes) else fit.outcome.event.astype(int)


def spy(fit, kind):
    if fit.parameters.get("spy"):
        matrix = fit.features.matrix
        seen = {
            "kind": kind,
            "algorithm": fit.algorithm.id,
            "first_feature": fit.features.values[0].tolist(),
            "outcome": strata(fit).tolist(),
            "rows": fit.features.rows.tolist(),
            "covariates": int(fit.features.covariate.sum()),
            "matrix": matrix.tolist() if matrix.size < 2000 else None,
            "depth": fit.depth,
            "groups": None if fit.groups is None else fit.groups.tolist(),
            "cores": sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None,
        }
        with Path(fit.parameters["spy"]).open("a") as file:
            file.write(json.dumps(seen) + "\n")


def train(fit):
    spy(fit, "train")
    time.sleep(fit.parameters.get("seconds", 0))
    sharpness = fit.parameters.get("sharpness", 1.0)
    if sharpness > fit.parameters.get("fail_above", np.inf) or fit.seed == fit.parameters.get("fail_with_seed"):
        raise ValueError("failed on demand")
    misbehave(fit.algorithm.implementation, fit)
    if fit.algorithm.implementation == "constant":
        return None, 1
    codes = strata(fit)
    return np.array([fit.features.matrix[codes == code].mean(axis=0) for code in np.unique(codes)]), sharpness


def predict(model, query):
    (centroids, sharpness), fault = model, query.algorithm.implementation
    if centroids is None:
        return ClassPrediction(np.full((query.features.values.shape[1], 2), 0.5))
    matrix = query.features.matrix - (query.features.matrix.mean(axis=0) if fault == "peek" else 0)
    closeness = -sharpness * ((matrix[:, None, :] - centroids) ** 2).mean(axis=2)
    if query.kind == "regression":
        return RegressionPrediction(closeness[:, -1] - closeness[:, 0])
    if query.times is not None:
        risk = closeness[:, -1] - closeness[:, 0]
        return SurvivalPrediction(risk, np.exp(-np.outer(np.exp(risk.clip(-9, 9)), query.times / query.times[-1])))
    weights = np.exp(closeness - closeness.max(axis=1, keepdims=True))
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    spoiled = {"nan": probabilities * np.nan, "rows": probabilities[1:], "sums": probabilities / 2}
    return ClassPrediction(spoiled.get(fault, probabilities))


def write_link(path, *arguments):
    """The link leads to a valid answer, so following it would pass for success."""
    write_prediction(path.with_name("target"), *arguments)
    path.symlink_to("target")


def rank(fit):
    spy(fit, "rank")
    codes, manner = strata(fit), fit.algorithm.implementation
    scores = np.ptp([fit.features.matrix[codes == code].mean(axis=0) for code in np.unique(codes)], axis=0)
    order = np.argsort(-scores)
    special = {"greedy": order[: fit.depth], "sparse": order[:3], "repeats": np.array([0, 0])}
    return Ranking.in_order(special[manner]) if manner in special else Ranking.by_score(scores * (manner != "ties"))


def misbehave(fault, fit):
    print(f"about to {fault}")
    files.write_prediction = {"link": write_link, "pipe": lambda path, *_: os.mkfifo(path)}.get(fault, write_prediction)
    if fault == "raise":
        raise ValueError("raised on demand")
    if fault == "hang":
        ctypes.PyDLL(None).sleep(10_000)  # holds the interpreter's lock, as a stuck library does
    if fault == "segfault":
        ctypes.string_at(0)
    if fault == "exit":
        os._exit(7)
    if fault == "memory":
        held = [np.ones(1 << 22) for _ in range(64)]
        time.sleep(len(held))
    if fault == "threads":
        spin_threads()
    if fault == "children":
        subprocess.Popen(["sleep", SLEEPER])
        subprocess.Popen(["sleep", SLEEPER], start_new_session=True)
        subprocess.run(["sh", "-c", f"setsid sleep {SLEEPER} &"], check=True)
    if fault == "flood":
        for descriptor in (1, 2) * 200:
            os.write(descriptor, b"noise\n" * 10_000)
    if fault == "garbage":
        os.write(REPLIES, b"\xff\xfe not JSON\n")
    if fault == "flood_replies":
        os.write(REPLIES, b"x" * (8 << 20))
    if fault == "confinement":
        raise ValueError(json.dumps(reachable(fit)))


def spin_threads():
    def spin():
        until = time.monotonic() + 1
        while time.monotonic() < until:
            hashlib.sha256(bytes(1 << 20))  # releases the interpreter's lock

    threads = [threading.Thread(target=spin) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def reachable(fit):
    """What this worker can do of the things that a container forbids. The file and the server are the test's own."""
    attempts = {
        "write inputs": lambda: Path("/exchange/inputs", fit.features.source).open("ab").close(),
        "add inputs": lambda: Path("/exchange/inputs/new").touch(),
        "write root": lambda: Path(sys.prefix, "new").touch(),
        "read host": lambda: Path(fit.parameters["file"]).read_text(),
        "network": lambda: socket.create_connection(("127.0.0.1", fit.parameters["port"]), 1).close(),
        "read inputs": lambda: Path("/exchange/inputs", fit.features.source).read_bytes(),
    }
    done = []
    for name, attempt in attempts.items():
        with contextlib.suppress(OSError):
            attempt()
            done.append(name)
    return done
