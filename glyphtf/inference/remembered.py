"""A network that encodes each character once for as long as its weights stay the same."""

from typing import Any

import keras
import tensorflow as tf

from glyphtf.inference.pieces import out_of_line
from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.character_table import CharacterTable, changing_weights
from glyphtf.layers.per_character import PerCharacter
from glyphtf.models.inference import with_character_layers

# The CPU's convolutions are compiled, and kept in memory, for each batch size they meet.
_ROUND = 16


def remembering(network: keras.Model) -> keras.Model:
    """A twin of the network for prediction. It shares the weights and follows them."""

    def replace(layer: PerCharacter) -> keras.layers.Layer:
        if isinstance(layer.encoder, CharacterTable | CharacterEmbedding):
            return layer
        return layer.around(_Remembered(layer))

    return with_character_layers(network, replace)


class _Remembered(keras.layers.Layer):
    """A table of a layer's vectors, filled as characters are met.

    Each row is stamped with a hash of the weights that made it, so no way of changing them can
    leave a stale one. Filling the whole table first would take seconds.
    """

    def __init__(self, layer: PerCharacter):
        super().__init__(name=layer.name, dtype="float32")
        self.encoder = layer.encoder
        self.index = layer.row_index()
        rows = len(layer.code_points) + 1
        self.vectors = tf.Variable(tf.zeros((rows, layer.units)), trainable=False)
        self.stamps = tf.Variable(tf.zeros(rows, tf.int64), trainable=False)
        self.built = True

    def call(self, points: Any) -> Any:
        stamp = self._stamp()
        rows = self._rows(points)
        is_stale = tf.gather(self.stamps, rows) != stamp
        fill = out_of_line(self._fill)
        rows = tf.cond(tf.reduce_any(is_stale), lambda: fill(points, is_stale, stamp), lambda: rows)
        return tf.gather(self.vectors, rows)

    def compute_mask(self, points: Any, previous_mask: Any = None) -> Any:
        return keras.ops.not_equal(points, 0)

    def compute_output_spec(self, points: Any) -> Any:
        return keras.KerasTensor((*points.shape, self.vectors.shape[1]))

    def _rows(self, points: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.index, tf.minimum(points, len(self.index) - 1))

    def _stamp(self) -> tf.Tensor:
        weights = [tf.reshape(weight, [1, -1]) for weight in changing_weights(self.encoder)]
        hashes = tf.concat([tf.fingerprint(weight) for weight in weights], axis=1)
        return tf.bitcast(tf.fingerprint(hashes)[0], tf.int64)

    def _fill(self, points: tf.Tensor, is_stale: tf.Tensor, stamp: tf.Tensor) -> tf.Tensor:
        """Encode the stale points, and return the rows of all."""
        stale = tf.unique(tf.boolean_mask(points, is_stale)).y
        stale = tf.pad(stale, [[0, -tf.size(stale) % _ROUND]])
        rows = self._rows(stale)
        stored = self.vectors.scatter_update(tf.IndexedSlices(self.encoder(stale), rows))
        # Another thread must not see the stamp before the vector.
        with tf.control_dependencies([stored.op]):
            self.stamps.scatter_update(tf.IndexedSlices(tf.fill(tf.shape(rows), stamp), rows))
        return self._rows(points)
