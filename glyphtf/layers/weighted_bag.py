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

    Call arguments:
        ids, weights, rows: [entries].
        texts: Any tensor with a row per text.
    """

    def __init__(self, size: int, units: int, **kwargs: Any):
        # A sum of thousands of small terms needs float32.
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.size, self.units = size, units
        self.table = self.add_weight((size, units), "zeros", name=TABLE)
        self.built = True

    def call(self, ids: Any, weights: Any, rows: Any, texts: Any) -> Any:
        count = ops.shape(texts)[0]
        if not (dynamic_shapes_allowed() and _sparse_product_runs()):
            vectors = ops.take(self.table.value, ids, axis=0)
            return ops.segment_sum(vectors * weights[:, None], rows, count)

        import tensorflow as tf

        # One sparse product takes a third of the time of the product and the sum above.
        entries = tf.size(ids)
        return tf.raw_ops.SparseTensorDenseMatMul(
            a_indices=tf.stack([tf.cast(rows, tf.int32), tf.range(entries)], axis=1),
            a_values=weights,
            a_shape=tf.cast([count, entries], tf.int64),
            # Given the backend's own variable, this reads the rows without copying the table.
            b=tf.gather(self.table.value, ids),
        )

    def compute_output_spec(self, ids: Any, weights: Any, rows: Any, texts: Any) -> Any:
        return keras.KerasTensor((texts.shape[0], self.units), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "size": self.size, "units": self.units}


def _sparse_product_runs() -> bool:
    """False on a GPU after `enable_op_determinism`. TensorFlow tells of that only by refusing."""
    import tensorflow as tf

    with tf.init_scope():
        try:
            tf.sparse.sparse_dense_matmul(tf.SparseTensor([[0, 0]], [1.0], [1, 1]), [[1.0]])
        except tf.errors.UnimplementedError:
            return False
    return True
