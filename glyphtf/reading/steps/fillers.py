"""Drop what was put between characters."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge, around, probability, supported
from glyphtf.reading.steps.decoder import shortlist


def drop_fillers(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    may_fill = knowledge.look_up("filler_odds", symbols) > 0
    at = vectors.positions_of(may_fill)
    fillers, (left, right) = vectors.take(symbols, at), around(symbols, at)
    # Its own neighbours may be fillers too, so the nearest symbols that cannot be count as well.
    [letters] = vectors.select(~may_fill, symbols)
    gaps_in_letters = at - tf.range(tf.size(at))
    letter_before, letter_after = around(letters, gaps_in_letters, width=0)

    # An emoji may also mean a character, so staying is worth all of its readings.
    boost, settings = knowledge.boost, knowledge.settings
    readings, reading_odds = shortlist(knowledge, left, fillers, right)
    fits_left = tf.maximum(boost(left, readings), boost(letter_before, readings))
    fits_right = tf.maximum(boost(readings, right), boost(readings, letter_after))
    staying = tf.reduce_sum(reading_odds * fits_left * fits_right, axis=0)
    closing_up = tf.maximum(boost(left, right), boost(letter_before, letter_after))
    odds = knowledge.look_up("filler_odds", fillers) * closing_up / staying

    is_inside_text = tf.minimum(left, right) > BOUNDARY
    odds *= tf.where(is_inside_text, 1.0, settings.edge_filler_penalty)
    may_be_in_address = vectors.take(_beside_latin_words(knowledge, symbols), at)
    odds *= tf.where(may_be_in_address, settings.address_penalty, 1.0)

    # Marks also crowd together in clean text, as in (^_^), but seldom alternate with letters.
    between_letters = tf.equal(left, letter_before) & tf.equal(right, letter_after)
    witnesses = tf.cast(between_letters, tf.float32)
    odds = supported(knowledge, symbols, at, odds, settings.lone_filler_prior, witnesses)
    at, odds = vectors.select(odds > 1, at, odds)
    return Changes(at, tf.fill(tf.shape(at), DROPPED), probability(odds))


def _beside_latin_words(knowledge: Knowledge, symbols: tf.Tensor) -> tf.Tensor:
    """Whether three Latin letters come right before or right after each position."""
    letters = tf.pad(knowledge.look_up("letters", symbols), [[3, 3]])
    begins_word = letters[:-2] * letters[1:-1] * letters[2:] > 0
    return begins_word[:-4] | begins_word[4:]
