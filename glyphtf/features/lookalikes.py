"""Reading disguised text: which characters each one may stand for, and which the context favours.

This is a noisy channel. A writer swaps a character for another with a probability that falls with
the distance between their glyph vectors, and the training text's bigrams say what was meant.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from glyphtf.features import views
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.shapes import ahead

_CANDIDATES = 8
_MEANT_CHARACTERS = 4096  # a look-alike stands for one of the corpus's commonest
_SWAP_RATE = 0.3
_WIDTH = 0.07  # a cosine this much lower makes a swap e times rarer
_LONELY = 1e-3  # keeps a character without look-alikes from being swapped for distant ones
_UNSEEN_COUNT = 2.0
_BACK_OFF = 0.3
_DISCOUNT = 0.5
_NEGLIGIBLE = 0.01
_TYPED_AT_ONCE = 2048


def candidate_table(
    vocabulary: Vocabulary, points: np.ndarray, vectors: np.ndarray
) -> CharacterTable:
    """For each typed character, [2, candidates]: what it may stand for, and the odds of each.

    Args:
        points: The characters that have glyphs, in order.
        vectors: Their unit vectors.
    """
    counts = _character_counts(vocabulary)[np.minimum(points, views.MARK - 1)]
    meant = np.argsort(-counts, kind="stable")[:_MEANT_CHARACTERS]
    meant = meant[counts[meant] > _UNSEEN_COUNT]
    rows = np.zeros((len(points), 2, _CANDIDATES), "float32")

    def closeness(typed: np.ndarray) -> np.ndarray:
        kernel = np.exp((vectors[typed] / _WIDTH) @ vectors[meant].T - np.float32(1 / _WIDTH))
        return kernel * (typed[:, None] != meant)

    swaps = _SWAP_RATE / (closeness(meant).sum(axis=1) + _LONELY)
    # ASCII is taken as typed. So is Hangul, where skeletons do this job better.
    suspects = np.flatnonzero((points > 127) & ~views.is_syllable(points) & vectors.any(axis=1))
    for start in range(0, len(suspects), _TYPED_AT_ONCE):
        typed = suspects[start : start + _TYPED_AT_ONCE]
        # Ranking by the odds themselves would fill every list with the commonest characters.
        rank = closeness(typed) * (swaps * np.sqrt(counts[meant]))
        ranks, best = map(np.asarray, tf.math.top_k(rank, min(_CANDIDATES, len(meant))))
        odds = ranks * np.sqrt(counts[meant[best]]) / counts[typed, None]
        rows[typed, :, : best.shape[1]] = np.stack([points[meant[best]], _rounded(odds)], axis=1)
    kept = rows[:, 1].sum(axis=1) > _NEGLIGIBLE
    kept[0] = True  # a table cannot be empty
    return CharacterTable(points[kept], rows[kept], dtype="float32", name="lookalikes")


def bigram_lifts(vocabulary: Vocabulary) -> np.ndarray:
    """By n-gram id, how much likelier two characters are together than apart; 0 is unknown."""
    keys, counts = vocabulary.keys, _character_counts(vocabulary)
    pairs = np.flatnonzero((keys >= views.BASE) & (keys < views.BASE**2))
    first, second = np.divmod(keys[pairs], views.BASE)
    expected = counts[first] * counts[second] / vocabulary.characters()[1].sum()
    lifts = np.full(len(keys) + 1, _BACK_OFF, "float32")
    lifts[pairs + 1] += (1 - _BACK_OFF) * (vocabulary.counts[pairs] - _DISCOUNT) / expected
    return lifts


def readings(
    symbols: tf.Tensor,
    candidates: CharacterTable,
    lifts: tf.Tensor,
    find_ids: Callable[[tf.Tensor], tf.Tensor],
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The known n-grams that marked texts may hold: their ids, positions and probabilities."""
    others, odds = tf.unstack(candidates(symbols), axis=1)
    options = tf.concat([tf.cast(symbols, tf.int64)[:, None], tf.cast(others, tf.int64)], axis=1)
    prior = _normalised(tf.pad(odds, [[0, 0], [1, 0]], constant_values=1.0), 1)
    pair_ids = find_ids(views.pack([options[:, :, None], ahead(options)[:, None, :]]))
    lift = tf.gather(lifts, pair_ids)
    # One round of belief propagation; more do not help. A mark has one option, so nothing passes
    # through it from one text to the next.
    # These are not matrix products, which oneDNN would compile anew for each length of text.
    given_left = prior * ahead(tf.reduce_sum(lift * prior[:, :, None], 1), -1)
    right = tf.reduce_sum(lift * ahead(prior)[:, None, :], 2)
    singles = _normalised(given_left * right, 1)
    outer = given_left[:, :, None] * ahead(prior * right)[:, None, :]
    pairs = _normalised(lift * outer, (1, 2))

    best = tf.gather(options, tf.argmax(singles, axis=1), batch_dims=1)
    sure = tf.reduce_max(singles, axis=1)
    triple_ids = find_ids(views.pack([best, ahead(best), ahead(best, 2)]))
    triples = tf.minimum(tf.minimum(sure, ahead(sure)), ahead(sure, 2))

    width = _CANDIDATES + 1
    ids = tf.concat(
        [find_ids(options), tf.reshape(pair_ids, [-1, width**2]), triple_ids[:, None]], 1
    )
    shares = tf.concat([singles, tf.reshape(pairs, [-1, width**2]), triples[:, None]], 1)
    likely = tf.where((shares > _NEGLIGIBLE) & (ids > 0))
    return tf.gather_nd(ids, likely), likely[:, 0], tf.gather_nd(shares, likely)


def _character_counts(vocabulary: Vocabulary) -> np.ndarray:
    """Smoothed, for every symbol."""
    characters, counts = vocabulary.characters()
    table = np.full(views.BASE, _UNSEEN_COUNT, "float32")
    table[characters] += counts
    return table


def _rounded(values: np.ndarray) -> np.ndarray:
    """To eight bits of mantissa, which compress."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.round(mantissas * 256) / 256, exponents)


def _normalised(values: tf.Tensor, axis: int | tuple[int, ...]) -> tf.Tensor:
    return values / tf.reduce_sum(values, axis, keepdims=True)
