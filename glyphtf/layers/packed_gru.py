"""A GRU that does no work twice and none on padding."""

from typing import Any

import keras
from keras import ops

from glyphtf.layers.shapes import dynamic_shapes_allowed

_LONGEST_UNROLLED = 32


@keras.saving.register_keras_serializable("glyphtf")
class PackedGRU(keras.layers.Layer):
    """The last state of a `keras.layers.GRU` over short texts, from distinct input vectors.

    The input projection runs once per distinct vector. Texts are sorted by length, so that each
    step multiplies only the rows that have not ended, and the first step multiplies none. Under
    XLA, or over more than 32 positions, the plain layer runs instead.

    Call arguments:
        vectors: [n, d].
        rows: int32 [batch, length], each position's row of `vectors`; -1 pads at the end.
    """

    def __init__(self, units: int, **kwargs: Any):
        super().__init__(**kwargs)
        self.units = units
        # A CPU server refuses an export that holds cuDNN ops.
        self.gru = keras.layers.GRU(units, use_cudnn=False, dtype=self.dtype_policy)
        self.gru.supports_masking = True  # or Keras warns that the last state has no mask

    def build(self, vectors_shape: tuple[int, ...], rows_shape: tuple[int, ...]) -> None:
        self.gru.build((*rows_shape, vectors_shape[-1]))

    def call(self, vectors: Any, rows: Any) -> Any:
        if not (dynamic_shapes_allowed() and 0 < (rows.shape[1] or 0) <= _LONGEST_UNROLLED):
            return self.gru(ops.take(vectors, ops.maximum(rows, 0), axis=0), mask=rows >= 0)
        cell = self.gru.cell
        input_bias, recurrent_bias = ops.unstack(ops.convert_to_tensor(cell.bias))
        # A matrix per gate, so that no step has to split its activations.
        kernels, (*outer_biases, inner_bias) = _gates(cell.recurrent_kernel), _gates(recurrent_bias)
        biases = input_bias + ops.concatenate([*outer_biases, ops.zeros_like(inner_bias)])
        projected = [
            ops.matmul(vectors, kernel) + bias
            for kernel, bias in zip(_gates(cell.kernel), _gates(biases), strict=True)
        ]

        present = ops.cast(rows >= 0, "int32")
        order = ops.argsort(-ops.sum(present, axis=1))
        steps = ops.unstack(ops.take(rows, order, axis=0), axis=1)
        alive = ops.unstack(ops.sum(present, axis=0))
        # The state after one character depends on that character alone.
        first = _advance(projected, [0, 0, 0], inner_bias, 0)
        state = ops.take(ops.pad(first, [[1, 0], [0, 0]]), steps[0] + 1, axis=0)
        ended = []
        for step, count in zip(steps[1:], alive[1:], strict=True):
            ended.append(state[count:])
            state, step = state[:count], step[:count]
            inputs = [ops.take(gate, step, axis=0) for gate in projected]
            state = _advance(inputs, [state @ kernel for kernel in kernels], inner_bias, state)
        return ops.take(ops.concatenate([state, *reversed(ended)]), ops.argsort(order), axis=0)

    def compute_mask(self, vectors: Any, previous_mask: Any = None) -> None:
        return None

    def compute_output_shape(
        self, vectors_shape: tuple[int, ...], rows_shape: tuple[int, ...]
    ) -> tuple[int, ...]:
        return (rows_shape[0], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def _gates(weights: Any) -> list[Any]:
    return ops.split(ops.convert_to_tensor(weights), 3, axis=-1)


def _advance(inputs: list[Any], memories: list[Any], inner_bias: Any, state: Any) -> Any:
    update = ops.sigmoid(inputs[0] + memories[0])
    reset = ops.sigmoid(inputs[1] + memories[1])
    # oneDNN would fuse a product and its bias, and compile that anew for each number of rows.
    candidate = ops.tanh(inputs[2] + reset * inner_bias + reset * memories[2])
    return candidate + update * (state - candidate)
