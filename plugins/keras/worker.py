"""Dense networks in Keras 3, on JAX."""

import os

os.environ["KERAS_BACKEND"] = "jax"
os.environ["JAX_PLATFORMS"] = "cpu"
# XLA sizes its thread pools from NPROC, and otherwise from the machine's cores, whatever the worker's CPU quota.
os.environ["NPROC"] = "1"

import gc
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jax
import keras
import numpy as np
from compilation import compiled_once
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query, Regression, RegressionPrediction, warn

NETWORK_FILE = "network.keras"
SCALING_FILE = "scaling.npz"


@dataclass(frozen=True, eq=False)
class Model:
    """The scaling stays outside the network: a Normalization layer would be compiled into the shared steps."""

    network: keras.Model
    center: np.ndarray
    spread: np.ndarray
    line: np.ndarray  # regression: the slope and intercept that turn the network's output into the outcome

    def inputs(self, matrix: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((matrix - self.center) / self.spread, dtype=np.float32)

    def outputs(self, matrix: np.ndarray) -> np.ndarray:
        groups = (self.network.trainable_variables, self.network.non_trainable_variables)
        state = [[variable.value for variable in group] for group in groups]
        outputs, _ = compiled_once(self.network, self.network.predict_step)(state, self.inputs(matrix))
        if not np.isfinite(outputs).all():
            raise ValueError("the network diverged; lower learning_rate, or set standardize=true")
        return np.asarray(outputs, dtype=np.float64)


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    keras.random.uniform((1,), seed=1)  # starts XLA's compiler
    gc.freeze()  # so that each fit's collection skips the libraries' own objects
    return {"keras": keras.__version__, "jax": jax.__version__}


def train(fit: Fit) -> Model:
    setting, matrix, outcome = fit.parameters, fit.features.matrix, fit.outcome
    # This frees the last network, whose parts refer to each other. It also restarts the numbering of the layers'
    # names, so that equal networks have equal descriptions and share their compiled steps.
    keras.backend.clear_session()
    keras.utils.set_random_seed(fit.seed)
    if isinstance(outcome, Regression):
        targets = (outcome.values[:, None] - outcome.values.mean()) / (outcome.values.std() or 1.0)
        outputs, link, loss = 1, None, "mean_squared_error"
    else:
        assert isinstance(outcome, Classes)
        targets = outcome.codes
        outputs, link, loss = len(outcome.names), "softmax", "sparse_categorical_crossentropy"
    network = _network(fit.algorithm.implementation, setting, matrix.shape[1], outputs, link)
    network.compile(keras.optimizers.Adam(setting["learning_rate"]), loss)
    step = compiled_once(network, network.train_step, donate_argnums=0)
    network.train_function = lambda state, batches: step(state, next(batches))
    model = Model(network, *_scaling(matrix, setting["standardize"]), line=np.empty(0))
    history = network.fit(model.inputs(matrix), targets, setting["batch_size"], setting["epochs"], verbose=0)
    if not history.history["loss"][-1] <= history.history["loss"][0]:
        warn("The network's loss ended higher than it began. Lower learning_rate, or raise epochs.")
    if isinstance(outcome, Regression):
        # Dropout and batch normalization act differently after training, which can stretch the outputs twofold.
        design = np.c_[model.outputs(matrix), np.ones(len(matrix))]
        return replace(model, line=np.linalg.lstsq(design, outcome.values)[0])
    return model


def predict(model: Model, query: Query) -> ClassPrediction | RegressionPrediction:
    values = model.outputs(query.features.matrix)
    if not query.classes:
        return RegressionPrediction(np.polyval(model.line, values[:, 0]))
    # Single precision rounds confident samples to exactly 1. Normalizing again restores their order.
    return ClassPrediction(values / values.sum(axis=1, keepdims=True))


def save(model: Model, folder: Path) -> None:
    model.network.save(folder / NETWORK_FILE)
    np.savez(folder / SCALING_FILE, **{name: value for name, value in vars(model).items() if name != "network"})


def load(folder: Path, algorithm: Algorithm) -> Model:
    with np.load(folder / SCALING_FILE) as scaling:
        return Model(keras.saving.load_model(folder / NETWORK_FILE, compile=False), **scaling)


def _network(
    block: dict[str, Any], setting: dict[str, Any], features: int, outputs: int, link: str | None
) -> keras.Model:
    dropout = getattr(keras.layers, block["dropout"])
    layers = [keras.Input((features,)), dropout(setting["dropout"])]
    for units in setting["layers"]:
        penalty = keras.regularizers.L2(setting["regularization"])
        layers.append(keras.layers.Dense(int(units), block["activation"], kernel_regularizer=penalty))
        if block["batch_normalization"]:
            layers.append(keras.layers.BatchNormalization())
        layers.append(dropout(setting["dropout"]))
    return keras.Sequential([*layers, keras.layers.Dense(outputs, link)])


def _scaling(matrix: np.ndarray, standardize: bool) -> tuple[np.ndarray, np.ndarray]:
    if not standardize:
        return np.zeros(1), np.ones(1)
    # Rounding can leave a constant column's deviation just above 0; its range is exact.
    return matrix.mean(axis=0), np.where(np.ptp(matrix, axis=0) > 0, matrix.std(axis=0), 1.0)
