"""The CLCNN's convolutions, shared between overlapping windows."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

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
# Bounds memory: about 100 MB of activations and features at a time.
_POSITIONS_AT_ONCE = 4096
# A position costs three wide products, and a window convolved apart 15 at the least, 34 at 80.
_POSITIONS_WORTH_A_WINDOW = 8


class _Windows(NamedTuple):
    starts: Any
    owners: Any
    """The text of each window, and of one more. Those past the last real window have `texts`."""
    texts: Any
    """How many texts there are."""


@keras.saving.register_keras_serializable("glyphtf")
class WindowCNN(keras.layers.Layer):
    """The mean over each text's windows of the CLCNN's features (Aoki et al. 2020).

    A window goes through conv 3, ReLU, pool 3 → conv, ReLU, pool 3 → conv, ReLU → conv, ReLU →
    flatten. Each activation depends on one stretch of text alone, so it is computed once however
    many windows hold that stretch, and once in all for the stretches that are only padding.
    XLA's shapes cannot depend on the data, so there long texts are convolved at every position,
    and short ones, like all in training, window by window.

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
        windows = _Windows(starts + self.window, _owners(starts, counts), ops.shape(counts)[0])
        if training:
            numbers = ops.arange(ops.shape(starts)[0], dtype="int32")
            totals = self._sum_windows(vectors, present, windows, numbers)
        elif dynamic_shapes_allowed() or not self.share:
            totals = self._sum_by_window(vectors, present, windows)
        else:
            totals = ops.cond(
                ops.shape(starts)[0] * _POSITIONS_WORTH_A_WINDOW > ops.shape(points)[0],
                lambda: self._sum_by_position(vectors, windows),
                lambda: self._sum_by_window(vectors, present, windows),
            )
        return ops.cast(totals / ops.cast(counts[:, None], "float32"), self.compute_dtype)

    def _sum_windows(self, vectors: Any, present: Any, windows: _Windows, numbers: Any) -> Any:
        """The sum for each text over the windows with these numbers."""
        count = ops.shape(windows.starts)[0]
        chosen = ops.take(windows.starts, ops.minimum(numbers, count - 1))
        if self.share and dynamic_shapes_allowed():
            features = self._convolve_shared(vectors, present, chosen)
        else:
            features = self._convolve_apart(vectors, chosen)
        owners = ops.take(windows.owners, ops.minimum(numbers, count))
        return self._sum_by_text(features, owners, windows.texts)

    def _sum_by_window(self, vectors: Any, present: Any, windows: _Windows) -> Any:
        add_up = partial(self._sum_windows, vectors, present, windows)
        return self._in_turns(add_up, ops.shape(windows.starts)[0], _WINDOWS_AT_ONCE, windows.texts)

    def _sum_by_position(self, vectors: Any, windows: _Windows) -> Any:
        """Take every position for the start of a window, and keep those that are."""
        texts, positions = windows.texts, ops.shape(vectors)[0]
        # Counted from the end, so that a position where no window starts gets 0, which is no text.
        from_end = ops.segment_sum(texts - windows.owners[:-1], windows.starts, positions)

        def add_up(places: Any) -> Any:
            count = ops.shape(places)[0]
            stretch = places[0] + ops.arange(count + self.window - 1, dtype="int32")
            x = self._convolve_everywhere(ops.take(vectors, ops.minimum(stretch, positions - 1), 0))
            features = ops.take(x, (places - places[0])[:, None] + self.offsets, axis=0)
            # Position 0 is padding, and stands in for those past the end.
            owners = texts - ops.take(from_end, ops.where(places < positions, places, 0))
            return self._sum_by_text(features, owners, texts)

        return self._in_turns(add_up, positions, _POSITIONS_AT_ONCE, texts)

    def _in_turns(self, add_up: Callable[[Any], Any], count: Any, at_once: int, texts: Any) -> Any:
        """`add_up` over the numbers below `count` and a few more, in a bounded amount of memory."""
        turns = count // at_once + 1
        turn = ops.arange((count + turns - 1) // turns, dtype="int32")
        return ops.fori_loop(
            0,
            turns,
            lambda number, sums: sums + add_up(turn + number * ops.shape(turn)[0]),
            ops.zeros((texts, self.units), "float32"),
        )

    def _sum_by_text(self, features: Any, owners: Any, texts: Any) -> Any:
        features = ops.cast(ops.reshape(features, (-1, self.units)), "float32")
        return ops.segment_sum(features, owners, texts + 1)[:-1]

    def _convolve_everywhere(self, x: Any) -> Any:
        """[n, d] -> [n − 52, filters]. Pooling drops nothing, so later taps lie further apart."""
        for depth, gap in enumerate((1, 3, _STRIDE, _STRIDE)):
            kernel = ops.reshape(self.kernels[depth], (-1, self.filters))
            x = ops.concatenate(_taps(x, gap), axis=1) @ kernel
            x = self._activate(reduce(ops.maximum, _taps(x, gap)) if depth < 2 else x, depth)
        return x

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
            count = ops.shape(places)[0]
            # Not `-count % _ROUND`, which tf2onnx gets wrong.
            places = ops.pad(places, [[0, (count + _ROUND - 1) // _ROUND * _ROUND - count]])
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


def _owners(starts: Any, counts: Any) -> Any:
    # A window's text is the number of texts that end before it. A search would not convert to ONNX.
    endings = ops.segment_sum(ops.ones_like(counts), ops.cumsum(counts), ops.shape(starts)[0] + 1)
    return ops.cumsum(endings)


def _taps(x: Any, gap: int) -> list[Any]:
    return [x[: -2 * gap], x[gap:-gap], x[2 * gap :]]
