"""Guess the character behind a mask from the two beside it."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.steps.base import Changes, Knowledge, around

# The weight of all the characters that are not among the guesses.
_OTHER_CHARACTERS = 0.3


def unmask(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    at = vectors.positions_of(knowledge.look_up("mask_odds", symbols) > 0)
    masks, (left, right) = vectors.take(symbols, at), around(symbols, at)
    no_guesses = len(knowledge.arrays.successors) - 1  # the row of every rare symbol
    after_left = knowledge.look_up("successors", tf.minimum(left, no_guesses))
    before_right = knowledge.look_up("predecessors", tf.minimum(right, no_guesses))
    guesses = tf.transpose(tf.concat([after_left, before_right], axis=1))
    fits = knowledge.look_up("weights", guesses) * knowledge.fit(left, guesses, right)
    best = vectors.at_greatest(fits, guesses)
    # A guess that both neighbours make is listed twice, and must count once.
    best_fit = tf.reduce_max(fits, axis=0)
    rival_fits = tf.reduce_sum(tf.where(tf.equal(guesses, best), 0.0, fits), axis=0)

    settings = knowledge.settings
    as_filler = knowledge.look_up("filler_odds", masks) * knowledge.boost(left, right)
    as_itself = knowledge.fit(left, masks, right) / settings.mask_prior
    not_a_mask = (as_itself + as_filler) / knowledge.look_up("mask_odds", masks)
    sure = best_fit / (best_fit + rival_fits + _OTHER_CHARACTERS + not_a_mask)
    return Changes(*vectors.select(sure > settings.least_mask_probability, at, best, sure))
