"""A weighted sum of table rows for each text."""

from typing import Any

import keras
from keras import ops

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
        # Given the backend's own variable, TensorFlow reads these rows without copying the table.
        vectors = ops.take(self.table.value, ids, axis=0) * weights[:, None]
        return ops.segment_sum(vectors, rows, ops.shape(texts)[0])

    def compute_output_spec(self, ids: Any, weights: Any, rows: Any, texts: Any) -> Any:
        return keras.KerasTensor((texts.shape[0], self.units), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "size": self.size, "units": self.units}
