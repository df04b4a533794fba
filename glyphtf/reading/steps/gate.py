"""Which stretches of text are worth reading again. Clean text pays for this step alone."""

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps.base import Knowledge, Windows

_MOST_EVIDENCE = 30.0  # far past the greatest boldness; it keeps the exponential finite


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


def suspects(knowledge: Knowledge, symbols: tf.Tensor, odds: tf.Tensor) -> tuple[tf.Tensor, ...]:
    """Where the stretches start and stop that lie around a seed, in text that looks disguised."""
    settings = knowledge.settings
    seeds = vectors.positions_of(odds > settings.seed_odds)
    windows, evidence = _evidence(knowledge, symbols, odds, seeds)
    starts, _ = windows.bounds(settings.reach + 1)  # the first character makes way for a boundary
    _, stops = windows.bounds(settings.reach)
    return tuple(vectors.select(evidence > settings.least_evidence, starts, stops))


def boldness(knowledge: Knowledge, symbols: tf.Tensor, odds: tf.Tensor, at: tf.Tensor) -> tf.Tensor:
    """What to multiply the odds of a swap by: little in text that may be clean after all."""
    settings = knowledge.settings
    _, evidence = _evidence(knowledge, symbols, odds, at)
    above_usual = tf.minimum(evidence, _MOST_EVIDENCE) - settings.usual_evidence
    factors = tf.exp(settings.boldness_slope * above_usual)
    return tf.clip_by_value(factors, settings.least_boldness, settings.most_boldness)


def _evidence(
    knowledge: Knowledge, symbols: tf.Tensor, odds: tf.Tensor, at: tf.Tensor
) -> tuple[Windows, tf.Tensor]:
    """Around each position, the log-likelihood ratio of disguised text to clean.

    A wide window sees a thin disguise. A narrow one sees a phrase that harmless text surrounds.
    """
    settings = knowledge.settings
    ratios = 1 - settings.swap_rate + settings.swap_rate * tf.minimum(odds, settings.most_odds)
    windows = Windows(symbols, tf.math.log(tf.where(symbols > BOUNDARY, ratios, 1.0)), at)
    narrow = windows.sums(settings.narrow_reach) - settings.narrow_handicap
    return windows, tf.maximum(windows.sums(settings.wide_reach), narrow)
