"""Choose what each doubtful symbol stands for: a noisy channel, decoded by belief propagation.

Each has a few candidates with their odds, and the language model's boosts tie neighbours together.
Messages pass a fixed number of steps each way, so all positions are read at once. Positions are
the last axis throughout, along which the processor works on many at a time.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.steps import gate
from glyphtf.reading.steps.base import Changes, Knowledge, around

# A position takes about a kilobyte. This many fit a processor's cache, and bound the memory.
_AT_ONCE = 2048


class _Doubts(NamedTuple):
    """The doubtful positions, in order."""

    at: tf.Tensor
    symbols: tf.Tensor
    left: tf.Tensor
    right: tf.Tensor
    boldness: tf.Tensor


def decode(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    read_as = knowledge.look_up("first_readings", symbols)
    odds = gate.suspicion(knowledge, read_as)
    is_syllable = tf.not_equal(read_as, symbols)
    at = vectors.positions_of(is_syllable | (odds > knowledge.settings.least_suspicion))
    boldness = gate.boldness(knowledge, read_as, odds, at)
    # A romanised syllable is certainly a disguise, so its readings keep their own odds.
    boldness = tf.where(vectors.take(is_syllable, at), 1.0, boldness)
    margin = _margin(knowledge)
    doubts = [
        tf.pad(column, [[margin, margin]])
        for column in _Doubts(at, vectors.take(symbols, at), *around(read_as, at), boldness)
    ]

    def read_part(start: tf.Tensor, best: tf.Tensor, sure: tf.Tensor) -> list[tf.Tensor]:
        part = _Doubts(*(column[start : start + (_AT_ONCE + 2 * margin)] for column in doubts))
        more_best, more_sure = _likeliest(knowledge, part)
        return [start + _AT_ONCE, tf.concat([best, more_best], 0), tf.concat([sure, more_sure], 0)]

    _, best, sure = tf.while_loop(
        lambda start, *_: start < tf.size(at),
        read_part,
        [tf.constant(0), symbols[:0], tf.zeros([0])],
        shape_invariants=[tf.TensorShape([]), tf.TensorShape([None]), tf.TensorShape([None])],
        parallel_iterations=1,
    )
    # In heavily disguised text, a suspect that no candidate explains is still unlikely to be meant.
    settings = knowledge.settings
    unexplained = vectors.take(odds, at) * tf.nn.relu(boldness - settings.doubting_boldness)
    doubted = tf.minimum(sure, 1 / (1 + settings.doubt_gain * unexplained))
    return Changes(at, best, tf.where(tf.equal(best, vectors.take(symbols, at)), doubted, sure))


def shortlist(
    knowledge: Knowledge, left: tf.Tensor, symbols: tf.Tensor, right: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """A few readings of each symbol and their odds, both [readings, symbols], itself first.

    Each place on the list goes to whichever of its rivals fits the neighbours best, which takes
    far less time than sorting them all.
    """

    def by_symbol_last(name: str, dtype: tf.DType) -> tf.Tensor:
        return tf.transpose(tf.cast(knowledge.look_up(name, symbols), dtype), [1, 2, 0])

    rivals = by_symbol_last("candidates", tf.int32)  # [rivals, places, symbols]
    odds = by_symbol_last("candidate_odds", tf.float32)
    fits = knowledge.fit(left, rivals, right)
    winners = vectors.at_greatest(odds * fits, rivals)
    winning_odds = tf.reduce_max(odds * tf.cast(tf.equal(rivals, winners), tf.float32), axis=0)
    itself = tf.expand_dims(knowledge.look_up("first_readings", symbols), 0)
    with_own_odds = tf.pad(winning_odds, [[1, 0], [0, 0]], constant_values=1)
    return tf.concat([itself, winners], 0), with_own_odds


def _margin(knowledge: Knowledge) -> int:
    """A part's messages come from this far outside it. The farthest sender needs its neighbour."""
    return int(knowledge.settings.rounds) + 1


def _likeliest(knowledge: Knowledge, doubts: _Doubts) -> list[tf.Tensor]:
    """The best candidate and its probability, for all but a margin at each end."""
    candidates, odds = shortlist(knowledge, doubts.left, doubts.symbols, doubts.right)
    odds = tf.concat([odds[:1], odds[1:] * doubts.boldness], 0)

    # A neighbour that is not in doubt bears on the candidates directly. Any other sends messages.
    is_linked = tf.equal(doubts.at[:-1] + 1, doubts.at[1:])
    odds *= tf.where(tf.pad(is_linked, [[1, 0]]), 1.0, knowledge.boost(doubts.left, candidates))
    odds *= tf.where(tf.pad(is_linked, [[0, 1]]), 1.0, knowledge.boost(candidates, doubts.right))
    links = _links(knowledge, candidates, is_linked)
    beliefs = _beliefs(odds, links, int(knowledge.settings.rounds))[:, 1:-1]

    margin = _margin(knowledge)
    candidates, typed = candidates[:, margin:-margin], doubts.symbols[margin:-margin]
    best, sure = vectors.at_greatest(beliefs, candidates), tf.reduce_max(beliefs, axis=0)
    is_syllable = tf.not_equal(candidates[0], typed)
    is_taken = (sure >= knowledge.settings.least_probability) | is_syllable
    return [tf.where(is_taken, best, typed), tf.where(is_taken, sure, beliefs[0])]


def _links(knowledge: Knowledge, candidates: tf.Tensor, is_linked: tf.Tensor) -> tf.Tensor:
    """[candidates, the next position's candidates, positions - 1]: how well they go together."""
    first, second = tf.expand_dims(candidates[:, :-1], 1), tf.expand_dims(candidates[:, 1:], 0)
    above_one = (knowledge.boost(first, second) - 1) * tf.cast(is_linked, tf.float32)
    # The bonus is for two swaps that make a word, so it leaves a boost of 1 as it is.
    bonus = np.zeros([candidates.shape[0]] * 2 + [1], "float32")
    bonus[1:, 1:] = knowledge.settings.run_bonus - 1
    return 1 + above_one + bonus * tf.nn.relu(above_one)


def _beliefs(odds: tf.Tensor, links: tf.Tensor, rounds: int) -> tf.Tensor:
    """Each candidate's probability. Each round loses the outermost position on both sides."""
    from_left = from_right = odds
    for done in range(rounds):
        # Messages from the left now reach all but the first `done` positions, and the reverse.
        rightward, leftward = links[:, :, done:], links[:, :, : -done or None]
        to_right = tf.reduce_sum(rightward * tf.expand_dims(from_left[:, :-1], 1), axis=0)
        to_left = tf.reduce_sum(leftward * tf.expand_dims(from_right[:, 1:], 0), axis=1)
        from_left = _normalised(to_right * odds[:, done + 1 :])
        from_right = _normalised(to_left * odds[:, : -done - 1])
    return _normalised(from_left[:, :-rounds] * to_left[:, rounds:])


def _normalised(values: tf.Tensor) -> tf.Tensor:
    return values * tf.math.reciprocal(tf.reduce_sum(values, axis=0))
