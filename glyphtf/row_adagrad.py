"""An optimizer whose step costs no more than the table rows that a batch touches."""

from typing import Any

import keras
import tensorflow as tf
from keras import ops

from glyphtf.layers.shapes import dynamic_shapes_allowed


@keras.saving.register_keras_serializable("glyphtf")
class RowAdagrad(keras.optimizers.Optimizer):
    """Adagrad with one accumulator for each row of a weight.

    row -= rate · g / sqrt(Σ |g|² + damping · max |G|²), where g is the row's gradient and G the
    whole weight's. The second term is Adagrad's initial accumulator, made relative so that it
    holds for any scale of the loss. It keeps each of a long text's many n-grams from taking a
    full step.
    """

    def __init__(self, learning_rate: Any = 0.2, damping: float = 1e-4, **kwargs: Any):
        super().__init__(learning_rate=learning_rate, **{"name": "row_adagrad", **kwargs})
        self.damping = damping

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._sums = [self.add_variable((*v.shape[:-1], 1), name="sums") for v in variables]
        self._peaks = [self.add_variable((), name="peak") for _ in variables]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        sums, peak = self._sums[index], self._peaks[index]
        rows = None
        if isinstance(gradient, tf.IndexedSlices) and dynamic_shapes_allowed():
            rows, groups = tf.unique(gradient.indices)
            gradient = tf.math.unsorted_segment_sum(gradient.values, groups, tf.size(rows))
        elif isinstance(gradient, tf.IndexedSlices):
            gradient = tf.convert_to_tensor(gradient)
        squares = ops.sum(ops.square(gradient), axis=-1, keepdims=True)
        highest = ops.maximum(peak, ops.sum(squares))
        total = squares + (sums if rows is None else tf.gather(sums.value, rows))
        step = gradient * (learning_rate * ops.rsqrt(total + self.damping * highest + 1e-20))
        self.assign(peak, highest)
        self.assign_add(sums, squares if rows is None else tf.IndexedSlices(squares, rows))
        self.assign_sub(variable, step if rows is None else tf.IndexedSlices(step, rows))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "damping": self.damping}
