"""Running a large batch of texts in pieces, side by side on the processor's cores."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from glyphtf.graph.branches import out_of_line
from glyphtf.text import STRINGS

# Each piece pays for a thousand small operations, so a smaller batch runs faster whole.
SMALLEST_BYTES, _PIECE_BYTES = 100_000, 300_000
_BYTES_FOR_A_ROW = 16  # what a text costs besides its characters
_PIECES_AT_ONCE = 16


def in_pieces(run: Any) -> Callable[[tf.Tensor], Any]:
    """Wrap a concrete function from strings to outputs with a row per text. Call it in a graph.

    Hashing and look-ups, which are most of an n-gram model's work, use one core each. A piece also
    fits the processor's cache, and bounds the memory of a batch.
    """

    def loop(texts: tf.Tensor, size: tf.Tensor) -> Any:
        # An even number, of equally many texts, so that both of two cores are busy to the end.
        wanted = tf.cast(2 * (size // (2 * _PIECE_BYTES) + 1), tf.int32)
        step = -(-tf.size(texts) // wanted)
        count = -(-tf.size(texts) // step)

        def add_piece(number: tf.Tensor, arrays: Any) -> tuple[tf.Tensor, Any]:
            outputs = run(texts[number * step : (number + 1) * step])
            written = tf.nest.map_structure(lambda a, rows: a.write(number, rows), arrays, outputs)
            return number + 1, written

        arrays = tf.nest.map_structure(
            lambda output: tf.TensorArray(output.dtype, count, element_shape=output.shape),
            run.structured_outputs,
        )
        _, arrays = tf.while_loop(
            lambda number, _: number < count,
            add_piece,
            (0, arrays),
            parallel_iterations=_PIECES_AT_ONCE,
        )
        return tf.nest.map_structure(lambda array: array.concat(), arrays)

    # `tf.function` takes a table look-up for a write, and would run the pieces one after another.
    unordered = tf.compat.v1.wrap_function(loop, [STRINGS, tf.TensorSpec([], tf.int64)])
    large = out_of_line(unordered)

    def run_any(texts: tf.Tensor) -> Any:
        size = tf.reduce_sum(tf.cast(tf.strings.length(texts) + _BYTES_FOR_A_ROW, tf.int64))
        return tf.cond(size > SMALLEST_BYTES, lambda: large(texts, size), lambda: run(texts))

    return run_any
