"""The CLCNN's convolutions, shared between overlapping windows."""

from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.errors import InputError
from glyphtf.layers.shapes import dynamic_shapes_allowed

SHORTEST_WINDOW = 53
"""How many characters one output of the last convolution sees."""
_STRIDE = 9
_TAPS = np.arange(3, dtype="int32")
_WINDOWS_AT_ONCE = 2048
_ROUND = 32


@keras.saving.register_keras_serializable("glyphtf")
class WindowCNN(keras.layers.Layer):
    """The mean over each text's windows of the CLCNN's features (Aoki et al. 2020).

    A window goes through conv 3, ReLU, pool 3 → conv, ReLU, pool 3 → conv, ReLU → conv, ReLU →
    flatten. Each activation depends on one stretch of text alone, so it is computed once however
    many windows hold that stretch, and once in all for the stretches that are only padding.
    Under XLA, whose shapes cannot depend on the data, the windows are convolved apart.

    Args:
        window: The characters in a window, 53 or more.
        filters: The filters of each convolution.
        l2: Adds `l2 · Σ w²` over the kernels to the loss.
        share: If false, always convolve the windows apart. The result is the same.

    Call arguments:
        vectors: [n, d], the texts end to end, each padded to at least `window`.
        points: int32 [n], their code points; 0 marks padding, which is read as zeros.
        starts: int32 [windows], where each window begins, text by text.
        counts: int32 [batch], how many of those windows each text has. Any others are ignored.
    """

    def __init__(
        self, window: int, filters: int = 512, l2: float = 0.0, share: bool = True, **kwargs: Any
    ):
        if window < SHORTEST_WINDOW:
            raise InputError(f"`window` must be at least {SHORTEST_WINDOW}, but is {window}.")
        super().__init__(**kwargs)
        self.window, self.filters, self.l2, self.share = window, filters, l2, share
        self.offsets = np.arange(0, window - SHORTEST_WINDOW + 1, _STRIDE, dtype="int32")
        self.units = len(self.offsets) * filters

    def build(self, vectors_shape: tuple[int, ...]) -> None:
        widths = [vectors_shape[-1], *[self.filters] * 3]
        penalty = keras.regularizers.L2(self.l2) if self.l2 else None
        self.kernels = [
            self.add_weight((3, width, self.filters), regularizer=penalty, name=f"kernel_{depth}")
            for depth, width in enumerate(widths)
        ]
        self.biases = [
            self.add_weight((self.filters,), "zeros", name=f"bias_{depth}") for depth in range(4)
        ]

    def call(
        self, vectors: Any, points: Any, starts: Any, counts: Any, training: bool = False
    ) -> Any:
        # A window of padding goes in front, for every stretch of padding to point at.
        present = ops.pad(ops.cast(points > 0, "int32"), [[self.window, 0]])
        vectors = ops.pad(vectors, [[self.window, 0], [0, 0]])
        vectors *= ops.cast(present[:, None], vectors.dtype)
        texts, windows = ops.shape(counts)[0], ops.shape(starts)[0]

        def add_up(numbers: Any) -> Any:
            """The sum for each text over the windows with these numbers."""
            chosen = ops.take(starts, ops.minimum(numbers, windows - 1)) + self.window
            if self.share and dynamic_shapes_allowed():
                features = self._convolve_shared(vectors, present, chosen)
            else:
                features = self._convolve_apart(vectors, chosen)
            features = ops.cast(ops.reshape(features, (-1, self.units)), "float32")
            owners = ops.searchsorted(ops.cumsum(counts), numbers, side="right")
            return ops.segment_sum(features, owners, texts + 1)[:-1]

        if training:
            totals = add_up(ops.arange(windows, dtype="int32"))
        else:
            # In turns, so that memory does not grow with the length of a text.
            turns = windows // _WINDOWS_AT_ONCE + 1
            turn = ops.arange((windows + turns - 1) // turns, dtype="int32")
            totals = ops.fori_loop(
                0,
                turns,
                lambda number, sums: sums + add_up(turn + number * ops.shape(turn)[0]),
                ops.zeros((texts, self.units), "float32"),
            )
        return ops.cast(totals / ops.cast(counts[:, None], "float32"), self.compute_dtype)

    def _convolve_apart(self, vectors: Any, starts: Any) -> Any:
        x = ops.take(vectors, starts[:, None] + ops.arange(self.window, dtype="int32"), axis=0)
        for depth, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            x = ops.conv(x, kernel)
            x = ops.relu((ops.max_pool(x, 3, 3) if depth < 2 else x) + bias)
        return x

    def _convolve_shared(self, vectors: Any, present: Any, starts: Any) -> Any:
        # From the last layer back: where the activations that it needs begin, and their rows.
        places, rows = starts, []
        for offsets in (self.offsets, _STRIDE * _TAPS, _STRIDE * _TAPS, 3 * _TAPS, 3 * _TAPS):
            needed = ops.reshape(places[:, None] + offsets, [-1])
            needed *= ops.take(present, needed)
            places, inverse = ops.unique(needed, sorted=False, return_inverse=True)
            # oneDNN generates code for each new shape, so keep to a few.
            places = ops.pad(places, [[0, -ops.shape(places)[0] % _ROUND]])
            rows.append(inverse)
        # The first convolution is so narrow that repeating it is cheaper than sharing it.
        taps = ops.reshape(places[:, None, None] + _TAPS[:, None] + _TAPS, [-1])
        x = self._activate(self._pool(self._convolve(vectors, taps, 0)), 0)
        x = self._convolve(x, rows.pop(), 1)
        x = self._activate(self._pool(ops.take(x, rows.pop(), axis=0)), 1)
        for depth in (2, 3):
            x = self._activate(self._convolve(x, rows.pop(), depth), depth)
        return ops.take(x, rows.pop(), axis=0)

    def _convolve(self, x: Any, rows: Any, depth: int) -> Any:
        """An output for every three of `rows`."""
        kernel = ops.reshape(self.kernels[depth], (-1, self.filters))
        return ops.reshape(ops.take(x, rows, axis=0), (-1, kernel.shape[0])) @ kernel

    def _pool(self, x: Any) -> Any:
        triples = ops.reshape(x, (-1, 3, self.filters))
        return ops.reshape(ops.max_pool(triples, 3, 3), (-1, self.filters))

    def _activate(self, x: Any, depth: int) -> Any:
        return ops.relu(x + self.biases[depth])

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None

    def compute_output_spec(
        self, vectors: Any, points: Any, starts: Any, counts: Any, training: bool = False
    ) -> Any:
        return keras.KerasTensor((counts.shape[0], self.units), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        own = {"window": self.window, "filters": self.filters, "l2": self.l2, "share": self.share}
        return {**super().get_config(), **own}
