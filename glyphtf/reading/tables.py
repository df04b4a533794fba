"""Everything that a reader looks up. It is saved with the model."""

from typing import NamedTuple

import numpy as np


class Settings(NamedTuple):
    """Each trades characters mended against clean ones changed. Chosen on validation data."""

    swap_rate: float = 0.3
    """The share of characters taken to be swapped, where a text is disguised at all."""
    seed_odds: float = 3.0
    """The gate looks closer at a character that is this much likelier to be a disguise than not."""
    most_odds: float = 150.0
    """Caps what one character can say, as clean text has rare characters too."""
    wide_reach: float = 16
    narrow_reach: float = 3
    narrow_handicap: float = 1.8
    """The gate weighs a wide window on each side of a seed, and a narrow one less this."""
    least_evidence: float = 1.5
    """The log-likelihood ratio at which it has text read. This also trades speed on clean text."""
    reach: float = 6
    """How many characters on each side of the seed are then read."""
    usual_evidence: float = 7.0
    boldness_slope: float = 0.5
    least_boldness: float = 0.35
    most_boldness: float = 1.3
    """The more the text around it looks disguised, the more readily a character is changed."""
    least_suspicion: float = 0.7
    """The decoder saves time on a character to which the gate gives lower odds than these."""
    run_bonus: float = 1.5
    """Writers often swap a whole word, so two swaps in a row are this much likelier."""
    support_reach: float = 6
    support_prior: float = 0.3
    support_gain: float = 0.12
    """Disguises come in bursts: see `steps.base.supported`."""
    most_prior: float = 2.0
    """Caps what that support multiplies the odds by."""
    lone_filler_prior: float = 0.004
    """Each `lone_` prior is for a disguise with no other of its kind nearby."""
    edge_filler_penalty: float = 0.05
    """For one at the start or the end of a text, where it parts nothing."""
    address_penalty: float = 0.01
    """For one beside a Latin word, as in a URL or a path."""
    lone_join_prior: float = 0.02
    lone_syllable_prior: float = 0.05
    broken_word_penalty: float = 0.02
    """For a syllable, once for each other piece of its Latin word, as for the ne of iphone."""
    mask_prior: float = 0.05
    least_mask_probability: float = 0.4
    least_probability: float = 0.2
    """A symbol stays as typed unless another reading is this likely."""
    doubting_boldness: float = 0.5
    doubt_gain: float = 0.15
    """Past that boldness, a suspect that stays as typed counts less for the classifier."""
    rounds: float = 2
    """Of belief propagation: how many characters on each side bear on a reading."""


class Tables(NamedTuple):
    """Arrays are by symbol unless they say otherwise. Odds are against the text as typed."""

    settings: np.ndarray
    symbols: np.ndarray
    """By code point."""
    characters: np.ndarray
    """Each symbol's code point."""
    foreign_letters: np.ndarray
    """By code point, as `latin_words.letter_table` lays it out."""
    pair_slots: np.ndarray
    """The language model's boosts, as `pair_table.pack` lays them out."""

    first_readings: np.ndarray
    """Each symbol itself; then, for each romanised syllable, its likeliest character."""
    candidates: np.ndarray
    candidate_odds: np.ndarray
    """[symbols and syllables, rivals, places]: what else each may stand for, likeliest first."""

    suspicion: np.ndarray
    """The odds, out of context, that a symbol is a disguise of a kind that changes its sound."""
    sound_suspicion: np.ndarray
    """And of one that keeps it."""
    sound_classes: np.ndarray
    sound_gains: np.ndarray
    """By first class · classes + second: how much likelier two sounds are together than apart."""

    filler_odds: np.ndarray
    mask_odds: np.ndarray
    weights: np.ndarray
    """As in `LanguageModel`."""
    successors: np.ndarray
    predecessors: np.ndarray
    """[common symbols + 1, guesses]: what most often follows and precedes each. Then zeros."""

    join_keys: np.ndarray
    """For each pair that may be one character: first · symbols + second."""
    join_symbols: np.ndarray
    join_odds: np.ndarray

    letters: np.ndarray
    """From 1 for a to 26 for z, whatever its tone mark; else 0."""
    syllable_keys: np.ndarray
    """For each romanised syllable, its letters as digits of base 27, the first one lowest."""
    syllable_odds: np.ndarray
