"""Tracing a training or test step once, whatever the sizes of its batches."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from glyphtf.training.devices import Strategy


def traced_once(
    step: Callable[[Any], Any], strategy: Strategy, jit_compile: bool
) -> Callable[[Any], Any]:
    """What Keras calls for each batch: from an iterator of batches to the logs of its next one.

    Keras's own traces again as shapes change, and fails to gather logs from several machines.
    """
    traced: list[tuple[Any, Any]] = []

    def run(batch: Any) -> Any:
        logs = strategy.run(step, args=(batch,))
        return {name: strategy.experimental_local_results(logs[name])[0] for name in logs}

    def on_next_batch(batches: Any) -> Any:
        batch = next(batches)
        # `train_on_batch` passes a plain iterator.
        signature = getattr(batches, "element_spec", None) or tf.nest.map_structure(
            _of_any_length, batch
        )
        for known, function in traced:
            if known is signature or known == signature:
                return function(batch)
        function = tf.function(run, autograph=False, jit_compile=jit_compile)
        traced.append((signature, function.get_concrete_function(signature)))
        return traced[-1][1](batch)

    return on_next_batch


def _of_any_length(values: Any) -> tf.TensorSpec | None:
    return None if values is None else tf.TensorSpec([None, *values.shape[1:]], values.dtype)
