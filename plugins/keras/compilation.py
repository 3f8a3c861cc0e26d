"""Share compiled steps between networks of one architecture.

On JAX a Keras step is a pure function: weights, optimizer state and dropout seeds are all among its arguments. So
the code that was compiled for one network gives exactly what an equal network would get by compiling its own.
"""

from collections.abc import Callable
from typing import Any

import jax
import keras

# A step holds about 4 MB. A grid has 18 architectures, each with two steps for every number of features.
MAX_STEPS = 128

_steps: dict[tuple[Any, ...], Callable[..., Any]] = {}


def compiled_once(network: keras.Model, step: Callable[..., Any], **jit_options: Any) -> Callable[[Any, Any], Any]:
    """`jax.jit(step)` for a method of the network, with a cache that outlives the network and holds no weights."""
    architecture = network.to_json()

    def run(state: Any, batch: Any) -> Any:
        key = (architecture, step.__name__, *(array.shape for array in jax.tree.leaves(batch)))
        if key not in _steps:
            if len(_steps) == MAX_STEPS:
                _steps.clear()
                jax.clear_caches()  # JAX keeps the initializers that it compiled for each shape, too
            _steps[key] = jax.jit(step, **jit_options).lower(state, batch).compile()
        return _steps[key](state, batch)

    return run
