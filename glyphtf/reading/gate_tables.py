"""The tables by which `steps.gate` suspects a character, without trying any reading."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from glyphtf.reading import sounds
from glyphtf.reading.alphabet import Alphabet
from glyphtf.reading.kinds.base import Joins, Romanised
from glyphtf.storage.arrays import Arrays

# What an unlisted pair's chance is, against that of its two characters apart.
_UNLISTED_LIFT = 0.35
# The gain for two letters that some syllable has in a row, and for any other two.
_SYLLABIC_LETTERS, _OTHER_LETTERS = 6.0, 0.1
# How readily a filler or a mask is suspected, and the second part of a split character.
_FILLERS, _PARTS = 2.0, 0.1


def other_odds(
    alphabet: Alphabet, filler_or_mask_odds: np.ndarray, joins: Joins, shares: np.ndarray
) -> np.ndarray:
    """By symbol, the odds that it is a disguise other than a swap. `shares` are by code point."""
    second = alphabet.symbols[joins.second]
    as_part = np.bincount(second, joins.chances * shares[joins.meant], len(alphabet))
    return _FILLERS * filler_or_mask_odds + _PARTS * as_part / alphabet.weights


def for_gate(
    alphabet: Alphabet,
    languages: Mapping[str, float],
    swap_chances: sparse.csr_array,
    other_odds: np.ndarray,
    romanised: Romanised,
) -> Arrays:
    classes = sounds.sound_classes(languages)[alphabet.characters]
    latin = alphabet.symbols[ord("a") : ord("z") + 1]
    classes[latin] = classes.max() + 1 + np.arange(len(latin))  # each is a sound of its own

    swaps = swap_chances.tocoo()
    typed, meant = swaps.row, swaps.col
    odds = swaps.data * alphabet.shares[meant] / alphabet.weights[typed] / _UNLISTED_LIFT
    keeps_sound = (classes[typed] == classes[meant]) & (classes[typed] > 0)
    sound_suspicion = np.bincount(typed, odds * keeps_sound, len(alphabet)).astype(float)
    sound_suspicion[latin] = 1 if len(romanised.syllables) else 0
    return {
        "suspicion": np.bincount(typed, odds * ~keeps_sound, len(alphabet)) + other_odds,
        "sound_suspicion": sound_suspicion,
        "sound_classes": classes,
        "sound_gains": _sound_gains(alphabet, classes, latin, romanised).ravel(),
    }


def _sound_gains(
    alphabet: Alphabet, classes: np.ndarray, latin: np.ndarray, romanised: Romanised
) -> np.ndarray:
    """[classes, classes]: how much likelier two sounds are in a row than apart."""
    count, latin_classes = classes.max() + 1, classes[latin]
    class_shares = np.bincount(classes, alphabet.shares, count) + 1e-9
    cells = tuple(classes[side] for side in alphabet.pairs)
    together = sparse.coo_array((alphabet.pair_shares, cells), (count, count)).toarray()
    gains = _UNLISTED_LIFT + together / np.outer(class_shares, class_shares)
    # A neighbour without a sound, or a Latin one, says nothing.
    gains[0] = gains[:, 0] = gains[latin_classes] = gains[:, latin_classes] = 1

    # Letters that could be pinyin are suspect however well they follow each other.
    letter_gains = np.full((len(latin), len(latin)), _OTHER_LETTERS)
    for syllable in romanised.syllables:
        places = [ord(letter) - ord("a") for letter in syllable]
        letter_gains[places[:-1], places[1:]] = _SYLLABIC_LETTERS
    boosts = alphabet.boosts(np.repeat(latin, len(latin)), np.tile(latin, len(latin)))
    gains[np.ix_(latin_classes, latin_classes)] = letter_gains * boosts.reshape(letter_gains.shape)
    return gains
