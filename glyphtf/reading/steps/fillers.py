"""Drop what was put between characters."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge, around, probability, supported
from glyphtf.reading.steps.decoder import shortlist


def drop_fillers(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    at = vectors.positions_of(knowledge.look_up("filler_odds", symbols) > 0)
    fillers, (left, right) = tf.gather(symbols, at), around(symbols, at)
    # An emoji may also mean a character, so staying is worth all of its readings.
    readings, reading_odds = shortlist(knowledge, left, fillers, right)
    staying = tf.reduce_sum(reading_odds * knowledge.fit(left, readings, right), axis=0)
    odds = knowledge.look_up("filler_odds", fillers) * knowledge.boost(left, right) / staying

    # Marks also crowd together in clean text, as in (^_^), but seldom alternate with letters.
    sides = tf.stack([left, right])
    is_letter = (sides > BOUNDARY) & (knowledge.look_up("filler_odds", sides) <= 0)
    between_letters = tf.reduce_min(tf.cast(is_letter, tf.float32), axis=0)
    prior = knowledge.settings.lone_filler_prior
    odds = supported(knowledge, symbols, at, odds, prior, between_letters)
    at, odds = vectors.select(odds > 1, at, odds)
    return Changes(at, tf.fill(tf.shape(at), DROPPED), probability(odds))
