"""Which stretches of text are worth reading again. Clean text pays for this step alone."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps.base import Knowledge, spread, windows


def suspicion(knowledge: Knowledge, symbols: tf.Tensor) -> tf.Tensor:
    """For each symbol, roughly the odds that it is a disguise, without trying any reading.

    They are high if it often stands for others and fits badly between its neighbours, and more so
    if its sound would fit well.
    """
    padded = tf.pad(symbols, [[1, 1]], constant_values=BOUNDARY)
    boosts = knowledge.boost(padded[:-1], padded[1:])
    sounds = knowledge.look_up("sound_classes", padded)
    class_count = int(knowledge.arrays.sound_classes.max()) + 1
    gains = knowledge.look_up("sound_gains", sounds[:-1] * class_count + sounds[1:])
    by_sound = knowledge.look_up("sound_suspicion", symbols) * gains[:-1] * gains[1:]
    return (knowledge.look_up("suspicion", symbols) + by_sound) / (boosts[:-1] * boosts[1:])


def suspects(knowledge: Knowledge, symbols: tf.Tensor, odds: tf.Tensor) -> tf.Tensor:
    """Whether each position lies in a window that is likelier to be disguised than clean."""
    settings = knowledge.settings
    positions = windows(symbols, vectors.positions_of(odds > settings.seed_odds), settings.reach)
    capped = tf.minimum(tf.gather(odds, positions), settings.most_odds)
    ratios = 1 - settings.swap_rate + settings.swap_rate * capped
    # What lies past the end of a text says nothing either way.
    evidence = tf.math.log(tf.where(tf.gather(symbols, positions) > BOUNDARY, ratios, 1.0))
    is_disguised = tf.reduce_sum(evidence, axis=0) > settings.least_evidence
    chosen = tf.reshape(tf.gather(positions, vectors.positions_of(is_disguised), axis=1), [-1])
    return (spread(tf.ones_like(chosen), chosen, symbols) > 0) & (symbols > BOUNDARY)
