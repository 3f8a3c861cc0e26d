"""Dense networks in Keras 3, on JAX."""

import os

os.environ["KERAS_BACKEND"] = "jax"
os.environ["JAX_PLATFORMS"] = "cpu"
# XLA sizes its thread pools from NPROC, and otherwise from the machine's cores, whatever the worker's CPU quota.
os.environ["NPROC"] = "1"

import gc
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import keras
import numpy as np
from compilation import compiled_once
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query

NETWORK_FILE = "network.keras"
SCALING_FILE = "scaling.npz"


@dataclass(frozen=True, eq=False)
class Model:
    """The scaling stays outside the network: a Normalization layer would be compiled into the shared steps."""

    network: keras.Model
    center: np.ndarray
    spread: np.ndarray

    def inputs(self, matrix: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((matrix - self.center) / self.spread, dtype=np.float32)


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    keras.random.uniform((1,), seed=1)  # starts XLA's compiler
    gc.freeze()  # so that each fit's collection skips the libraries' own objects
    return {"keras": keras.__version__, "jax": jax.__version__}


def train(fit: Fit) -> Model:
    assert isinstance(fit.outcome, Classes)
    setting, matrix = fit.parameters, fit.features.matrix
    # Frees the last network, whose parts refer to each other, and restarts the layers' names, so equal ones match.
    keras.backend.clear_session()
    keras.utils.set_random_seed(fit.seed)
    network = _network(fit.algorithm.implementation, setting, matrix.shape[1], len(fit.outcome.names))
    network.compile(keras.optimizers.Adam(setting["learning_rate"]), "sparse_categorical_crossentropy")
    step = compiled_once(network, network.train_step, donate_argnums=0)
    network.train_function = lambda state, batches: step(state, next(batches))
    model = Model(network, *_scaling(matrix, setting["standardize"]))
    network.fit(model.inputs(matrix), fit.outcome.codes, setting["batch_size"], setting["epochs"], verbose=0)
    return model


def predict(model: Model, query: Query) -> ClassPrediction:
    network = model.network
    state = [[v.value for v in group] for group in (network.trainable_variables, network.non_trainable_variables)]
    outputs, _ = compiled_once(network, network.predict_step)(state, model.inputs(query.features.matrix))
    probabilities = np.asarray(outputs, dtype=np.float64)
    if not np.isfinite(probabilities).all():
        raise ValueError("the network diverged; lower learning_rate, or set standardize=true")
    # Single precision rounds confident samples to exactly 1. Normalizing again restores their order.
    return ClassPrediction(probabilities / probabilities.sum(axis=1, keepdims=True))


def save(model: Model, folder: Path) -> None:
    model.network.save(folder / NETWORK_FILE)
    np.savez(folder / SCALING_FILE, center=model.center, spread=model.spread)


def load(folder: Path, algorithm: Algorithm) -> Model:
    with np.load(folder / SCALING_FILE) as scaling:
        return Model(keras.saving.load_model(folder / NETWORK_FILE, compile=False), **scaling)


def _network(block: dict[str, Any], setting: dict[str, Any], features: int, classes: int) -> keras.Model:
    dropout = getattr(keras.layers, block["dropout"])
    layers = [keras.Input((features,)), dropout(setting["dropout"])]
    for units in setting["layers"]:
        penalty = keras.regularizers.L2(setting["regularization"])
        layers.append(keras.layers.Dense(int(units), block["activation"], kernel_regularizer=penalty))
        if block["batch_normalization"]:
            layers.append(keras.layers.BatchNormalization())
        layers.append(dropout(setting["dropout"]))
    return keras.Sequential([*layers, keras.layers.Dense(classes, "softmax")])


def _scaling(matrix: np.ndarray, standardize: bool) -> tuple[np.ndarray, np.ndarray]:
    if not standardize:
        return np.zeros(1), np.ones(1)
    # Rounding can leave a constant column's deviation just above 0; its range is exact.
    return matrix.mean(axis=0), np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1.0)
