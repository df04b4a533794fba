"""Read Latin letters as romanised syllables, each of which then stands for one character.

White space is gone by now, so a syllable is taken to begin at each consonant before a vowel.
"""

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.tables import KeyTable, constant
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge, around, probability, supported

LETTER_BASE = 27  # a to z, and 0 for any other symbol
_LONGEST = 6  # zhuang
_VOWELS = "aeiouv"


class Syllables:
    def __init__(self, knowledge: Knowledge):
        self._entries = KeyTable.of_places(knowledge.arrays.syllable_keys)
        self._begins = constant(_syllable_beginnings().ravel())
        # Any letter past the longest syllable makes a key that no syllable has.
        self._place_values = constant(LETTER_BASE ** np.arange(_LONGEST + 1))

    def __call__(self, knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
        all_letters = knowledge.look_up("letters", symbols)
        at = vectors.positions_of(all_letters > 0)
        letters, (before, after) = vectors.take(all_letters, at), around(all_letters, at)
        # Each Latin word is cut into pieces. A piece is a syllable, or else it is broken.
        begins = vectors.take(self._begins, (before * LETTER_BASE + letters) * LETTER_BASE + after)
        pieces = vectors.running_count(begins) - 1
        words = vectors.running_count(before < 1) - 1
        starts, words = vectors.select(begins, at, words)

        places = tf.minimum(at - vectors.take(starts, pieces), _LONGEST)
        digits = tf.cast(letters, tf.int64) * vectors.take(self._place_values, places)
        entries = self._entries.lookup(vectors.spread(digits, pieces, tf.size(starts)))
        is_broken = tf.cast(entries < 0, tf.float32)
        broken_in_word = vectors.spread(is_broken, words, tf.size(starts))
        odds = knowledge.look_up("syllable_odds", tf.maximum(entries, 0)) * (1 - is_broken)
        odds *= knowledge.settings.broken_word_penalty ** vectors.take(broken_in_word, words)
        odds = supported(knowledge, symbols, starts, odds, knowledge.settings.lone_syllable_prior)

        # A piece's first letter becomes its syllable's symbol. Those follow the characters' own.
        first_symbols = vectors.take(entries + len(knowledge.arrays.characters), pieces)
        odds = vectors.take(odds, pieces)
        new_symbols = tf.where(begins, first_symbols, DROPPED)
        return Changes(*vectors.select(odds > 1, at, new_symbols, probability(odds)))


def _syllable_beginnings() -> np.ndarray:
    """[letter before, letter, letter after]: whether the middle one begins a syllable."""
    names = np.array([" ", *map(chr, range(ord("a"), ord("z") + 1))])
    before, letter, after = np.meshgrid(names, names, names, indexing="ij")
    begins_digraph = np.isin(letter, list("zcs")) & (after == "h")
    ends_digraph = np.isin(before, list("zcs")) & (letter == "h")
    is_onset = ~np.isin(letter, list(_VOWELS)) & np.isin(after, list(_VOWELS))
    cannot_be_final = ~np.isin(letter, list(_VOWELS + "ngr"))
    return (before == " ") | begins_digraph | ((is_onset | cannot_be_final) & ~ends_digraph)
