"""A network that encodes each character once for as long as its weights stay the same."""

from typing import Any

import keras
import tensorflow as tf

from glyphtf.graph.branches import out_of_line
from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.character_table import CharacterTable, changing_weights
from glyphtf.layers.per_character import PerCharacter
from glyphtf.layers.tabulated_characters import ROUND, TabulatedCharacters
from glyphtf.models.inference import with_layers_changed


def remembering(network: keras.Model) -> keras.Model:
    """A twin of the network for prediction. It shares the weights and follows them."""

    def replace(layer: keras.layers.Layer) -> keras.layers.Layer:
        if not isinstance(layer, PerCharacter):
            return layer
        is_table_already = isinstance(layer.encoder, CharacterTable | CharacterEmbedding)
        return layer if is_table_already else _Remembered(layer)

    return with_layers_changed(network, replace)


class _Remembered(TabulatedCharacters):
    """A table of a layer's vectors, filled as characters are met.

    Each row is stamped with a hash of the weights that made it, so no way of changing them can
    leave a stale one. Filling the whole table first would take seconds.
    """

    def __init__(self, layer: PerCharacter):
        points = layer.code_points
        super().__init__(points, tf.zeros((len(points) + 1, layer.units)), layer.expand, layer.name)
        self.encoder = layer.encoder
        self.stamps = tf.Variable(tf.zeros(len(points) + 1, tf.int64), trainable=False)

    def look_up(self, points: Any) -> Any:
        stamp = self._stamp()
        rows = self.rows_of(points)
        is_stale = tf.gather(self.stamps, rows) != stamp
        fill = out_of_line(self._fill)
        rows = tf.cond(tf.reduce_any(is_stale), lambda: fill(points, is_stale, stamp), lambda: rows)
        return tf.gather(self.vectors.value, rows)

    def _stamp(self) -> tf.Tensor:
        weights = [tf.reshape(weight, [1, -1]) for weight in changing_weights(self.encoder)]
        hashes = tf.concat([tf.fingerprint(weight) for weight in weights], axis=1)
        return tf.bitcast(tf.fingerprint(hashes)[0], tf.int64)

    def _fill(self, points: tf.Tensor, is_stale: tf.Tensor, stamp: tf.Tensor) -> tf.Tensor:
        """Encode the stale points, and return the rows of all."""
        stale = tf.unique(tf.boolean_mask(points, is_stale)).y
        stale = tf.pad(stale, [[0, -tf.size(stale) % ROUND]])
        rows = self.rows_of(stale)
        stored = self.vectors.value.scatter_update(tf.IndexedSlices(self.encoder(stale), rows))
        # Another thread must not see the stamp before the vector.
        with tf.control_dependencies([stored.op]):
            self.stamps.scatter_update(tf.IndexedSlices(tf.fill(tf.shape(rows), stamp), rows))
        return self.rows_of(points)
