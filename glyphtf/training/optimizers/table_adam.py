"""An optimizer whose step costs no more than the table rows that a batch touches."""

from typing import Any

import keras
import tensorflow as tf
from keras import ops

from glyphtf.layers.shapes import dynamic_shapes_allowed
from glyphtf.layers.weighted_bag import TABLE
from glyphtf.training.optimizers.cosine import Annealed

_BETAS = (0.9, 0.999)


@keras.saving.register_keras_serializable("glyphtf")
class TableAdam(Annealed):
    """Adam, except that a `WeightedBag`'s table gets Adagrad with one accumulator a row.

    row -= table_factor · rate · g / sqrt(Σ |g|² + damping · max |G|²), where g is the row's
    gradient and G the whole table's. The last term is Adagrad's initial accumulator, made relative
    so that it holds for any scale of the loss. It keeps each of a long text's many n-grams from
    taking a full step.
    """

    def __init__(
        self,
        learning_rate: Any = 0.02,
        table_factor: float = 2.5,
        damping: float = 4e-4,
        **kwargs: Any,
    ):
        super().__init__(learning_rate=learning_rate, **{"name": "table_adam", **kwargs})
        self.table_factor, self.damping = table_factor, damping

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._is_table = [variable.name == TABLE for variable in variables]
        self._slots = [
            [
                self.add_variable(shape)
                for shape in ([(), (variable.shape[0], 1)] if is_table else [variable.shape] * 2)
            ]
            for variable, is_table in zip(variables, self._is_table, strict=True)
        ]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        is_sparse = self._is_table[index] and dynamic_shapes_allowed()
        if isinstance(gradient, tf.IndexedSlices) and not is_sparse:
            gradient = tf.convert_to_tensor(gradient)
        step = self._adagrad_step if self._is_table[index] else self._adam_step
        self.assign_sub(variable, step(gradient, learning_rate * self.share, *self._slots[index]))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "table_factor": self.table_factor, "damping": self.damping}

    def _adam_step(self, gradient: Any, rate: Any, momentum: Any, velocity: Any) -> Any:
        steps = ops.cast(self.iterations + 1, gradient.dtype)
        self.assign_add(momentum, (gradient - momentum) * (1 - _BETAS[0]))
        self.assign_add(velocity, (gradient * gradient - velocity) * (1 - _BETAS[1]))
        rate = rate * ops.sqrt(1 - _BETAS[1] ** steps) / (1 - _BETAS[0] ** steps)
        return momentum * rate / (ops.sqrt(velocity) + 1e-7)

    def _adagrad_step(self, gradient: Any, rate: Any, peak: Any, sums: Any) -> Any:
        rows = None
        if isinstance(gradient, tf.IndexedSlices):
            rows, groups = tf.unique(gradient.indices)
            gradient = tf.math.unsorted_segment_sum(gradient.values, groups, tf.size(rows))
        squares = ops.sum(gradient * gradient, axis=1, keepdims=True)
        highest = ops.maximum(peak, ops.sum(squares))
        total = squares + (sums if rows is None else tf.gather(sums.value, rows))
        self.assign(peak, highest)
        self.assign_add(sums, squares if rows is None else tf.IndexedSlices(squares, rows))
        rates = rate * self.table_factor * ops.rsqrt(total + self.damping * highest + 1e-20)
        return gradient * rates if rows is None else tf.IndexedSlices(gradient * rates, rows)
