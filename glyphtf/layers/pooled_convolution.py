"""A convolution over texts that lie end to end, pooled for each text."""

from typing import Any

import keras
from keras import ops

from glyphtf.layers.shapes import ahead


@keras.saving.register_keras_serializable("glyphtf")
class PooledConvolution(keras.layers.Layer):
    """relu(max of a width-3 convolution over each text): [positions, d] -> [texts, filters].

    A masked position must precede each text. It is the padding on both sides, and gives no output.

    Call arguments:
        vectors: [positions, d], with their mask.
        rows: Each position's text, [positions].
        texts: Any tensor with a row per text.
    """

    def __init__(self, filters: int, **kwargs: Any):
        super().__init__(**kwargs)
        self.filters = filters

    def build(self, vectors_shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight((3 * vectors_shape[-1], self.filters), name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias")

    def call(self, vectors: Any, rows: Any, texts: Any, vectors_mask: Any = None) -> Any:
        neighbours = [ahead(vectors, -1), vectors, ahead(vectors)]
        responses = ops.matmul(ops.concatenate(neighbours, axis=1), self.kernel)
        # A row of -1 would drop a position too, but ONNX takes it for the last row.
        responses = ops.where(vectors_mask[:, None], responses, float("-inf"))
        # Bias and relu commute with the maximum, and cost less after it.
        return ops.relu(ops.segment_max(responses, rows, ops.shape(texts)[0]) + self.bias)

    def compute_mask(self, vectors: Any, previous_mask: Any = None) -> None:
        return None

    def compute_output_spec(
        self, vectors: Any, rows: Any, texts: Any, vectors_mask: Any = None
    ) -> Any:
        return keras.KerasTensor((texts.shape[0], self.filters), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "filters": self.filters}
