"""Choose what each symbol stands for: a noisy channel, decoded by belief propagation.

Each position has a few candidates with their odds, and the language model's boosts tie neighbours
together. Messages pass a fixed number of steps each way, so all positions are read at once.
"""

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.steps import gate
from glyphtf.reading.steps.base import Changes, Knowledge

# A position takes about two kilobytes. This many fit a processor's cache, and bound the memory.
_AT_ONCE = 2048


def decode(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    margin = int(knowledge.settings.rounds) + 1
    read_as = knowledge.look_up("first_readings", symbols)
    # A romanised syllable is certainly a disguise, so its readings keep their own odds.
    is_syllable = tf.not_equal(read_as, symbols)
    boldness = tf.where(is_syllable, 1.0, gate.boldness(knowledge, read_as))
    columns = [tf.pad(column, [[margin, margin]]) for column in (symbols, read_as, boldness)]

    def read_part(start: tf.Tensor, best: tf.Tensor, sure: tf.Tensor) -> list[tf.Tensor]:
        part = _likeliest(knowledge, *(c[start : start + (_AT_ONCE + 2 * margin)] for c in columns))
        best, sure = (tf.concat(pair, 0) for pair in zip([best, sure], part, strict=True))
        return [start + _AT_ONCE, best, sure]

    _, best, sure = tf.while_loop(
        lambda start, *_: start < tf.size(symbols),
        read_part,
        [tf.constant(0), symbols[:0], tf.zeros([0])],
        shape_invariants=[tf.TensorShape([]), tf.TensorShape([None]), tf.TensorShape([None])],
        parallel_iterations=1,
    )
    return Changes(tf.range(tf.size(symbols)), best, sure)


def shortlist(
    knowledge: Knowledge, left: tf.Tensor, symbols: tf.Tensor, right: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """A few readings of each symbol and their odds, both [readings, symbols], itself first.

    Each place on the list goes to whichever of its rivals fits the neighbours best, which takes
    far less time than sorting them all.
    """
    # Positions are the last axis, along which the processor works on many at once.
    rivals = tf.transpose(tf.cast(knowledge.look_up("candidates", symbols), tf.int32), [1, 2, 0])
    odds = tf.transpose(
        tf.cast(knowledge.look_up("candidate_odds", symbols), tf.float32), [1, 2, 0]
    )
    scores = odds * knowledge.fit(left, rivals, right)
    winners = vectors.at_greatest(scores, rivals)
    winning_odds = tf.reduce_max(tf.where(tf.equal(rivals, winners), odds, 0.0), axis=0)
    itself = tf.expand_dims(knowledge.look_up("first_readings", symbols), 0)
    return tf.concat([itself, winners], 0), tf.pad(
        winning_odds, [[1, 0], [0, 0]], constant_values=1
    )


def _likeliest(
    knowledge: Knowledge, symbols: tf.Tensor, read_as: tf.Tensor, boldness: tf.Tensor
) -> list[tf.Tensor]:
    """The best candidate and its probability, for all but a margin at each end."""
    candidates, odds = shortlist(knowledge, read_as[:-2], symbols[1:-1], read_as[2:])
    odds = tf.concat([odds[:1], odds[1:] * boldness[1:-1]], 0)
    boosts = knowledge.boost(
        tf.expand_dims(candidates[:, :-1], 1), tf.expand_dims(candidates[:, 1:], 0)
    )

    both_swapped = np.pad(
        np.ones([candidates.shape[0] - 1] * 2 + [1], "float32"), [(1, 0), (1, 0), (0, 0)]
    )
    # The bonus is for pairs that make a word, so it leaves a boost of 1 as it is.
    boosts += (knowledge.settings.run_bonus - 1) * both_swapped * tf.nn.relu(boosts - 1)

    rounds = int(knowledge.settings.rounds)
    from_left = from_right = odds
    for step in range(1, rounds + 1):
        # Each step loses the outermost position on its side.
        last = step - 1
        to_right = tf.reduce_sum(boosts[:, :, last:] * tf.expand_dims(from_left[:, :-1], 1), axis=0)
        to_left = tf.reduce_sum(
            boosts[:, :, : -last or None] * tf.expand_dims(from_right[:, 1:], 0), axis=1
        )
        from_left = _normalised(to_right * odds[:, step:])
        from_right = _normalised(to_left * odds[:, :-step])
    beliefs = _normalised(from_left[:, :-rounds] * to_left[:, rounds:])
    best, sure = (
        vectors.at_greatest(beliefs, candidates[:, rounds:-rounds]),
        tf.reduce_max(beliefs, axis=0),
    )
    margin = rounds + 1
    is_syllable = tf.not_equal(read_as, symbols)[margin:-margin]
    changes = (sure >= knowledge.settings.least_probability) | is_syllable
    return [tf.where(changes, best, symbols[margin:-margin]), tf.where(changes, sure, beliefs[0])]


def _normalised(values: tf.Tensor) -> tf.Tensor:
    return values * tf.math.reciprocal(tf.reduce_sum(values, axis=0))
