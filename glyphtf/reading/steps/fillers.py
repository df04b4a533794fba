"""Drop what was put between characters."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge, around, probability, supported
from glyphtf.reading.steps.decoder import shortlist


def drop_fillers(knowledge: Knowledge, symbols: tf.Tensor) -> Changes:
    may_fill = knowledge.look_up("filler_odds", symbols) > 0
    at = vectors.positions_of(may_fill)
    fillers, (left, right) = tf.gather(symbols, at), around(symbols, at)
    [letters] = vectors.select(~may_fill, symbols)
    letter_before, letter_after = around(letters, at - tf.range(tf.size(at)), width=0)

    # An emoji may also mean a character, so staying is worth all of its readings. And its own
    # neighbours may be fillers, so it may as well fit the nearest letters.
    readings, reading_odds = shortlist(knowledge, left, fillers, right)
    fits_left = tf.maximum(
        knowledge.boost(left, readings), knowledge.boost(letter_before, readings)
    )
    fits_right = tf.maximum(
        knowledge.boost(readings, right), knowledge.boost(readings, letter_after)
    )
    staying = tf.reduce_sum(reading_odds * fits_left * fits_right, axis=0)
    closing_up = tf.maximum(
        knowledge.boost(left, right), knowledge.boost(letter_before, letter_after)
    )
    odds = knowledge.look_up("filler_odds", fillers) * closing_up / staying
    settings = knowledge.settings
    odds *= tf.where(tf.minimum(left, right) > BOUNDARY, 1.0, settings.edge_filler_penalty)
    odds *= tf.where(
        tf.gather(_beside_latin_words(knowledge, symbols), at), settings.address_penalty, 1.0
    )

    # Marks also crowd together in clean text, as in (^_^), but seldom alternate with letters.
    between_letters = tf.equal(left, letter_before) & tf.equal(right, letter_after)
    odds = supported(
        knowledge,
        symbols,
        at,
        odds,
        settings.lone_filler_prior,
        tf.cast(between_letters, tf.float32),
    )
    at, odds = vectors.select(odds > 1, at, odds)
    return Changes(at, tf.fill(tf.shape(at), DROPPED), probability(odds))


def _beside_latin_words(knowledge: Knowledge, symbols: tf.Tensor) -> tf.Tensor:
    """Whether three Latin letters come right before or right after each position."""
    letters = tf.pad(knowledge.look_up("letters", symbols), [[3, 3]])
    begins_word = letters[:-2] * letters[1:-1] * letters[2:] > 0
    return begins_word[:-4] | begins_word[4:]
