"""The tables of the steps that change a text, by their names in `Tables`."""

import string

import numpy as np
from scipy import sparse

from glyphtf.cells import as_columns, largest_of_each_row
from glyphtf.reading import pair_table, scripts
from glyphtf.reading.alphabet import BOUNDARY, Alphabet
from glyphtf.reading.kinds.base import Joins, Romanised
from glyphtf.reading.steps.syllables import LETTER_BASE
from glyphtf.storage.arrays import Arrays

# Only the commonest symbols guess at a mask beside them, and each has only a few guesses.
_MASK_CONTEXTS, _MASK_GUESSES = 3000, 12
_JOINS_OUTRANK = 0.85  # the share of listed pairs that give their slot up to a split character
# Reading takes time as the square of the places, but only in proportion to the rivals for each.
_PLACES, _RIVALS = 7, 5
_MOST_ODDS = 6e4  # what float16 holds

_TONED = {"a": "āáǎà", "e": "ēéěè", "i": "īíǐì", "o": "ōóǒò", "u": "ūúǔù", "v": "üǖǘǚǜ"}
LATIN_LETTERS = np.array(list(map(ord, string.ascii_lowercase + "".join(_TONED.values()))))


def for_masks(alphabet: Alphabet) -> Arrays:
    is_letter = scripts.is_cjk(alphabet.characters)

    def likeliest(context: np.ndarray, guess: np.ndarray) -> np.ndarray:
        kept = (context < _MASK_CONTEXTS) & (context != BOUNDARY) & is_letter[guess]
        cells, shape = (context[kept], guess[kept]), (_MASK_CONTEXTS + 1, len(alphabet))
        shares = sparse.csr_array((alphabet.pair_shares[kept], cells), shape)
        guesses, _ = as_columns(largest_of_each_row(shares, _MASK_GUESSES), _MASK_GUESSES)
        return guesses

    first, second = alphabet.pairs
    return {"successors": likeliest(first, second), "predecessors": likeliest(second, first)}


def for_joins(alphabet: Alphabet, joins: Joins) -> Arrays:
    """A pair joins to its likeliest character alone. This lays out the boosts too."""
    first, second = alphabet.symbols[joins.first], alphabet.symbols[joins.second]
    meant = alphabet.symbols[joins.meant]
    as_typed = alphabet.weights[first] * alphabet.weights[second] * alphabet.boosts(first, second)
    odds = joins.chances * alphabet.weights[meant] / as_typed
    keys = first.astype("int64") * len(alphabet) + second
    likeliest_first = np.argsort(-odds, kind="stable")
    best = likeliest_first[np.unique(keys[likeliest_first], return_index=True)[1]]
    return {
        "join_keys": keys[best],
        "join_symbols": meant[best],
        "join_odds": odds[best],
        "pair_slots": _pair_slots(alphabet, first[best], second[best], odds[best]),
    }


def _pair_slots(
    alphabet: Alphabet, first: np.ndarray, second: np.ndarray, join_odds: np.ndarray
) -> np.ndarray:
    """The boosts. Those of pairs that may be one character are lowered, for the gate to notice."""
    lowered = alphabet.boosts(first, second) / np.sqrt(1 + join_odds)
    # Where such a pair is listed anyway, this takes its slot. It must not push common pairs out.
    priorities = (join_odds > 1) * np.quantile(np.append(alphabet.pair_shares, 0), _JOINS_OUTRANK)
    return pair_table.pack(
        first=np.concatenate([alphabet.pairs[0], first]),
        second=np.concatenate([alphabet.pairs[1], second]),
        values=np.concatenate([alphabet.pair_boosts, lowered]),
        priorities=np.concatenate([alphabet.pair_shares, priorities]),
    )


def for_syllables(alphabet: Alphabet, romanised: Romanised) -> Arrays:
    letters = np.zeros(len(alphabet), "int32")
    for number, letter in enumerate(string.ascii_lowercase, 1):
        letters[alphabet.symbols[list(map(ord, letter + _TONED.get(letter, "")))]] = number

    keys, as_letters = [], []
    for syllable in romanised.syllables:
        symbols = alphabet.symbols[list(map(ord, syllable))]
        keys.append(letters[symbols] @ LETTER_BASE ** np.arange(len(symbols)))
        boosts = alphabet.boosts(symbols[:-1], symbols[1:])
        as_letters.append(alphabet.weights[symbols].prod() * boosts.prod())
    as_characters = _spelling_chances(alphabet, romanised) @ alphabet.shares
    return {
        "letters": letters,
        "syllable_keys": np.array(keys, "int32"),
        "syllable_odds": as_characters / as_letters,
    }


def for_decoder(
    alphabet: Alphabet, swap_chances: sparse.csr_array, romanised: Romanised, swap_rate: float
) -> Arrays:
    def likeliest(chances: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        # Ranking by the odds themselves would fill every list with the commonest characters.
        ranks = chances.data * np.sqrt(alphabet.shares[chances.indices])
        meant, kept = as_columns(largest_of_each_row(chances, count, ranks), count)
        return meant, kept * alphabet.weights[meant]

    swapped, weights = likeliest(swap_chances, _PLACES * _RIVALS)
    swap_odds = swap_rate / (1 - swap_rate) * weights / alphabet.weights[:, None]
    # A romanised syllable cannot stay as it is. Its likeliest character takes that role.
    spelled, weights = likeliest(_spelling_chances(alphabet, romanised), 1 + _PLACES * _RIVALS)
    odds = np.vstack([swap_odds, weights[:, 1:] / weights[:, :1]])
    shape = -1, _RIVALS, _PLACES
    return {
        "first_readings": np.concatenate([np.arange(len(alphabet)), spelled[:, 0]]),
        "candidates": np.vstack([swapped, spelled[:, 1:]]).reshape(shape).astype("uint16"),
        "candidate_odds": np.minimum(odds, _MOST_ODDS).reshape(shape).astype("float16"),
    }


def _spelling_chances(alphabet: Alphabet, romanised: Romanised) -> sparse.csr_array:
    """[syllables, symbols]."""
    cells = romanised.typed, alphabet.symbols[romanised.meant]
    return sparse.csr_array((romanised.chances, cells), (len(romanised.syllables), len(alphabet)))
