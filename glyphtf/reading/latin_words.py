"""Read the foreign letters of a Latin word as Latin ones.

This needs no language model, but it must know where words end, so it is not one of the steps.
"""

import string

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.branches import when
from glyphtf.reading.kinds.base import ForeignLetters

# The alphabets that lend letters lie between these. No CJK text has to look further.
_FIRST, _LIMIT = ord("ı"), 0x2000
# What a character is to a word. A letter of another language clears the word of suspicion.
_NO_LETTER, _LATIN, _OTHER_LANGUAGE, _FOREIGN, _FOREIGN_IF_INSIDE = range(5)


def letter_table(letters: ForeignLetters) -> np.ndarray:
    """By code point, what a character is to a word and the Latin letter that it may stand for."""
    table = np.zeros((_LIMIT + 1, 2), "int32")
    table[[point for point in range(_FIRST, _LIMIT) if chr(point).isalpha()], 0] = _OTHER_LANGUAGE
    table[list(map(ord, string.ascii_lowercase)), 0] = _LATIN
    roles = np.where(letters.inside_only, _FOREIGN_IF_INSIDE, _FOREIGN)
    fits = letters.typed < _LIMIT
    table[letters.typed[fits]] = np.column_stack([roles, letters.meant])[fits]
    return table


def read(table: tf.Tensor, points: tf.Tensor, places: tf.Tensor) -> list[tf.Tensor]:
    """The positions of the foreign letters in Latin words, and the letters that they stand for.

    Args:
        places: Where each point stood before white space was dropped.
    """

    def in_words(points: tf.Tensor, places: tf.Tensor) -> list[tf.Tensor]:
        roles, meant = tf.unstack(vectors.take(table, tf.minimum(points, _LIMIT)), axis=1)
        at = vectors.positions_of(roles > _NO_LETTER)
        roles, meant, places = (vectors.take(column, at) for column in (roles, meant, places))
        begins_word = tf.not_equal(places, vectors.previous(places + 1))
        words = vectors.running_count(begins_word) - 1

        def word_has(role: int) -> tf.Tensor:
            counts = vectors.spread(tf.cast(tf.equal(roles, role), tf.float32), words, tf.size(at))
            return vectors.take(counts, words) > 0

        is_inside = ~begins_word & ~vectors.following(begins_word, True)
        is_foreign = tf.equal(roles, _FOREIGN) | (tf.equal(roles, _FOREIGN_IF_INSIDE) & is_inside)
        is_in_latin_word = word_has(_LATIN) & ~word_has(_OTHER_LANGUAGE)
        return vectors.select(is_foreign & is_in_latin_word, at, meant)

    may_be_foreign = (points >= _FIRST) & (points < _LIMIT)
    return when(may_be_foreign, in_words, [points, places], [tf.zeros([0], tf.int32)] * 2)
