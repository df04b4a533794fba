"""Tracing weights as constants."""

import math

import keras
import tensorflow as tf

_LARGEST = 2**20


class ConstantWeights(keras.StatelessScope):
    """Inside a trace, each small weight that is read becomes one constant of the graph.

    The graph optimiser folds constants but not variables, which halves a GRU's time on one text.
    It also copies them at every pass, so large tables stay variables.
    """

    def __init__(self) -> None:
        super().__init__(initialize_variables=False)
        self._graph = tf.compat.v1.get_default_graph()

    def get_current_value(self, variable: keras.Variable) -> tf.Tensor | None:
        if id(variable) not in self.state_mapping and math.prod(variable.shape) <= _LARGEST:
            with tf.init_scope(), keras.StatelessScope(initialize_variables=False):
                value = variable.numpy()
            # One made inside a branch or a loop could not be used outside it.
            with self._graph.as_default():
                self.add_update((variable, tf.constant(value)))
        return super().get_current_value(variable)


class CapturedWeights(keras.StatelessScope):
    """Inside a trace, each weight that is read becomes a tensor that the trace captures."""

    def __init__(self) -> None:
        super().__init__(initialize_variables=False)

    def get_current_value(self, variable: keras.Variable) -> tf.Tensor | None:
        if id(variable) not in self.state_mapping:
            with tf.init_scope(), keras.StatelessScope(initialize_variables=False):
                self.add_update((variable, tf.constant(variable.numpy())))
        return super().get_current_value(variable)
