"""A weighted sum of table rows for each text."""

from typing import Any

import keras
from keras import ops

from glyphtf.layers.shapes import dynamic_shapes_allowed

TABLE = "table"


@keras.saving.register_keras_serializable("glyphtf")
class WeightedBag(keras.layers.Layer):
    """out[r] = Σ weights[i] · table[ids[i]] over the entries i with rows[i] = r.

    The entries of a batch lie end to end, so a long text costs the others nothing.

    Args:
        size: The number of rows in the table, which starts at zero.
        units: Their width.
        slots: How many sums a text has, side by side. `rows` are then text · slots + slot.

    Call arguments:
        ids, weights, rows: [entries].
        texts: Any tensor with a row per text.
    """

    def __init__(self, size: int, units: int, slots: int = 1, **kwargs: Any):
        # A sum of thousands of small terms needs float32.
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.size, self.units, self.slots = size, units, slots
        self.table = self.add_weight((size, units), "zeros", name=TABLE)
        self.built = True

    def call(self, ids: Any, weights: Any, rows: Any, texts: Any, training: bool = False) -> Any:
        count = ops.shape(texts)[0] * self.slots
        if dynamic_shapes_allowed() and _sparse_product_runs():
            sums = self._sparse_product(ids, weights, rows, count, training)
        else:
            vectors = ops.take(self.table.value, ids, axis=0)
            sums = ops.segment_sum(vectors * weights[:, None], rows, count)
        return ops.reshape(sums, (-1, self.slots * self.units))

    def _sparse_product(self, ids: Any, weights: Any, rows: Any, count: Any, training: bool) -> Any:
        """It takes a third of the time of a product and a sum."""
        import tensorflow as tf

        from glyphtf.graph import vectors

        table, columns, size = self.table.value, tf.cast(ids, tf.int32), self.size
        if training:
            # Gathering first gives a gradient with the batch's rows alone.
            table, columns, size = tf.gather(table, ids), tf.range(tf.size(ids)), tf.size(ids)
        return tf.raw_ops.SparseTensorDenseMatMul(
            a_indices=vectors.paired(tf.cast(rows, tf.int32), columns),
            a_values=weights,
            a_shape=tf.cast([count, size], tf.int64),
            b=table,
        )

    def compute_output_spec(
        self, ids: Any, weights: Any, rows: Any, texts: Any, training: bool = False
    ) -> Any:
        return keras.KerasTensor((texts.shape[0], self.slots * self.units), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        own = {"size": self.size, "units": self.units, "slots": self.slots}
        return {**super().get_config(), **own}


def _sparse_product_runs() -> bool:
    """False on a GPU after `enable_op_determinism`. TensorFlow tells of that only by refusing."""
    import tensorflow as tf

    with tf.init_scope():
        try:
            tf.sparse.sparse_dense_matmul(tf.SparseTensor([[0, 0]], [1.0], [1, 1]), [[1.0]])
        except tf.errors.UnimplementedError:
            return False
    return True
