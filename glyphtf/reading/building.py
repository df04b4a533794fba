"""From a language model and the kinds of disguise to a reader's tables."""

import string
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from glyphtf.cells import as_columns, largest_of_each_row
from glyphtf.reading import language_model, pair_table, scripts, sounds
from glyphtf.reading.alphabet import BOUNDARY, Alphabet
from glyphtf.reading.kinds import all_disguises
from glyphtf.reading.kinds.base import Fillers, Joins, Masks, Romanised, Setting, Swaps
from glyphtf.reading.language_model import Counts
from glyphtf.reading.steps.syllables import LETTER_BASE
from glyphtf.reading.tables import Settings, Tables

# Reading takes time as the square of the places, but only in proportion to the rivals for each.
_PLACES, _RIVALS = 7, 5
_NEGLIGIBLE_ODDS = 2e-4
_MASK_CONTEXTS, _MASK_GUESSES = 3000, 12
# What an unlisted pair's chance is, against that of its two characters apart.
_UNLISTED_LIFT = 0.35
# The gate's gain for two letters that some syllable has in a row, and for any other two.
_SYLLABIC_LETTERS, _OTHER_LETTERS = 6.0, 0.1
# How readily the gate suspects a filler, and the second part of a split character.
_GATE_FILLERS, _GATE_PARTS = 2.0, 0.1
_JOINS_OUTRANK = 0.85  # the share of listed pairs that give their slot up to a split character
_TONED = {"a": "āáǎà", "e": "ēéěè", "i": "īíǐì", "o": "ōóǒò", "u": "ūúǔù", "v": "üǖǘǚǜ"}


def build_tables(
    languages: Mapping[str, float],
    corpus: Counts | None = None,
    glyphs: bool = True,
    own_glyphs: tuple[np.ndarray, np.ndarray] | None = None,
    more: Sequence[Swaps] = (),
    settings: Settings = Settings(),  # noqa: B008 (it is immutable)
) -> Tables:
    """Build a reader's tables. The arguments are as in `Setting`; `more` are further swaps."""
    model = language_model.estimate(languages, corpus)
    disguises = [*all_disguises(Setting(languages, model.shares, glyphs, own_glyphs)), *more]
    swaps, joins, fillers, masks = (
        _merged(form, disguises) for form in (Swaps, Joins, Fillers, Masks)
    )
    romanised = next((d for d in disguises if isinstance(d, Romanised)), _merged(Romanised, []))
    is_plausible = (
        model.weights[swaps.meant] * swaps.chances > _NEGLIGIBLE_ODDS * model.weights[swaps.typed]
    )
    swaps = Swaps(*(column[is_plausible & (swaps.typed != swaps.meant)] for column in swaps))
    toned = np.array(list(map(ord, string.ascii_lowercase + "".join(_TONED.values()))))
    seen = np.flatnonzero(corpus.characters) if corpus else toned
    alphabet = Alphabet(
        model, [*swaps[:2], *joins[:3], fillers.typed, masks.typed, romanised.meant, toned, seen]
    )

    size = len(alphabet), len(alphabet)
    cells = alphabet.symbols[swaps.typed], alphabet.symbols[swaps.meant]
    swap_chances = sparse.csr_array((swaps.chances, cells), size)
    filler_odds, mask_odds = (
        np.bincount(alphabet.symbols[d.typed], d.chances, len(alphabet)) / alphabet.weights
        for d in (fillers, masks)
    )
    join_tables, joined_pairs = _joins(alphabet, joins)
    as_parts = np.bincount(
        alphabet.symbols[joins.second], joins.chances * model.shares[joins.meant], len(alphabet)
    )
    other_odds = (
        _GATE_FILLERS * (filler_odds + mask_odds) + _GATE_PARTS * as_parts / alphabet.weights
    )
    letters = _letters(alphabet)
    arrays = {
        "settings": np.array(settings),
        "symbols": alphabet.symbols,
        "characters": alphabet.characters,
        "weights": alphabet.weights,
        "filler_odds": filler_odds,
        "mask_odds": mask_odds,
        "letters": letters,
        "pair_slots": _pair_slots(alphabet, joined_pairs),
        **_candidates(alphabet, swap_chances, romanised, settings.swap_rate),
        **_gate(alphabet, languages, swap_chances, other_odds, romanised),
        **_neighbours(alphabet),
        **join_tables,
        **_syllables(alphabet, romanised),
    }
    return Tables(**{name: _compact(array) for name, array in arrays.items()})


def _merged(form: Any, disguises: Sequence[Any]) -> Any:
    """All the disguises of one form as one."""
    none = [np.zeros(0, "int32")] * len(form._fields)
    found = [disguise for disguise in disguises if isinstance(disguise, form)]
    return form(*map(np.concatenate, zip(none, *found, strict=True)))


def _candidates(
    alphabet: Alphabet, swap_chances: sparse.csr_array, romanised: Romanised, swap_rate: float
) -> dict[str, np.ndarray]:
    def likeliest(chances: sparse.csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
        # Ranking by the odds themselves would fill every list with the commonest characters.
        ranks = chances.data * np.sqrt(alphabet.shares[chances.indices])
        meant, kept = as_columns(largest_of_each_row(chances, count, ranks), count)
        return meant, kept * alphabet.weights[meant]

    others, weights = likeliest(swap_chances, _PLACES * _RIVALS)
    odds = swap_rate / (1 - swap_rate) * weights / alphabet.weights[:, None]
    # A romanised syllable cannot stay as it is. Its likeliest character takes that role.
    spelled, weights = likeliest(_spelling_chances(alphabet, romanised), 1 + _PLACES * _RIVALS)
    all_odds = np.vstack([odds, weights[:, 1:] / weights[:, :1]])
    shape = -1, _RIVALS, _PLACES
    return {
        "first_readings": np.concatenate([np.arange(len(alphabet)), spelled[:, 0]]),
        "candidates": np.vstack([others, spelled[:, 1:]]).reshape(shape).astype("uint16"),
        "candidate_odds": np.minimum(all_odds, 6e4).reshape(shape).astype("float16"),
    }


def _spelling_chances(alphabet: Alphabet, romanised: Romanised) -> sparse.csr_array:
    cells = romanised.typed, alphabet.symbols[romanised.meant]
    return sparse.csr_array((romanised.chances, cells), (len(romanised.syllables), len(alphabet)))


def _syllables(alphabet: Alphabet, romanised: Romanised) -> dict[str, np.ndarray]:
    keys, as_letters = [], []
    for syllable in romanised.syllables:
        numbers = [ord(letter) - ord("a") + 1 for letter in syllable]
        keys.append(sum(number * LETTER_BASE**place for place, number in enumerate(numbers)))
        symbols = alphabet.symbols[list(map(ord, syllable))]
        boosts = alphabet.boosts(symbols[:-1], symbols[1:])
        as_letters.append(alphabet.weights[symbols].prod() * boosts.prod())
    as_characters = _spelling_chances(alphabet, romanised) @ alphabet.shares
    return {"syllable_keys": np.array(keys, "int32"), "syllable_odds": as_characters / as_letters}


def _letters(alphabet: Alphabet) -> np.ndarray:
    letters = np.zeros(len(alphabet), "int32")
    for number, letter in enumerate(string.ascii_lowercase, 1):
        letters[alphabet.symbols[list(map(ord, letter + _TONED.get(letter, "")))]] = number
    return letters


def _joins(
    alphabet: Alphabet, joins: Joins
) -> tuple[dict[str, np.ndarray], tuple[np.ndarray, ...]]:
    """The tables, and each pair with its odds. A pair joins to its likeliest character alone."""
    first, second, meant = (alphabet.symbols[column] for column in joins[:3])
    as_typed = alphabet.weights[first] * alphabet.weights[second] * alphabet.boosts(first, second)
    odds = joins.chances * alphabet.weights[meant] / as_typed
    order = np.argsort(-odds, kind="stable")
    keys, best = np.unique((first.astype("int64") * len(alphabet) + second)[order], True)
    best = order[best]
    tables = {"join_keys": keys, "join_symbols": meant[best], "join_odds": odds[best]}
    return tables, (first[best], second[best], odds[best])


def _pair_slots(alphabet: Alphabet, joined_pairs: tuple[np.ndarray, ...]) -> np.ndarray:
    """The boosts. Those of pairs that may be one character are lowered, for the gate to notice."""
    first, second, odds = joined_pairs
    lowered = alphabet.boosts(first, second) / np.sqrt(1 + odds)
    # Where such a pair is listed anyway, this takes its slot. It must not push common pairs out.
    priorities = (odds > 1) * np.quantile(np.append(alphabet.pair_shares, 0), _JOINS_OUTRANK)
    return pair_table.pack(
        np.concatenate([alphabet.pairs[0], first]),
        np.concatenate([alphabet.pairs[1], second]),
        np.concatenate([alphabet.pair_boosts, lowered]),
        np.concatenate([alphabet.pair_shares, priorities]),
    )


def _gate(
    alphabet: Alphabet,
    languages: Mapping[str, float],
    swap_chances: sparse.csr_array,
    other_odds: np.ndarray,
    romanised: Romanised,
) -> dict[str, np.ndarray]:
    classes = sounds.sound_classes(languages)[alphabet.characters]
    latin = alphabet.symbols[ord("a") : ord("z") + 1]
    latin_classes = classes.max() + 1 + np.arange(len(latin))
    classes[latin] = latin_classes

    count = classes.max() + 1
    class_shares = np.bincount(classes, alphabet.shares, count) + 1e-9
    cells = tuple(classes[side] for side in alphabet.pairs)
    together = sparse.coo_array((alphabet.pair_shares, cells), (count, count)).toarray()
    gains = _UNLISTED_LIFT + together / np.outer(class_shares, class_shares)
    gains[0] = gains[:, 0] = gains[latin_classes] = gains[:, latin_classes] = 1

    # Letters that could be pinyin are suspect however well they follow each other.
    letter_gains = np.full((len(latin), len(latin)), _OTHER_LETTERS)
    for syllable in romanised.syllables:
        places = [ord(letter) - ord("a") for letter in syllable]
        letter_gains[places[:-1], places[1:]] = _SYLLABIC_LETTERS
    boosts = alphabet.boosts(np.repeat(latin, len(latin)), np.tile(latin, len(latin)))
    gains[np.ix_(latin_classes, latin_classes)] = letter_gains * boosts.reshape(letter_gains.shape)

    swaps = swap_chances.tocoo()
    odds = swaps.data * alphabet.shares[swaps.col] / alphabet.weights[swaps.row] / _UNLISTED_LIFT
    keeps_sound = (classes[swaps.row] == classes[swaps.col]) & (classes[swaps.row] > 0)
    sound_suspicion = np.bincount(swaps.row, odds * keeps_sound, len(alphabet))
    sound_suspicion[latin] = bool(len(romanised.syllables))
    suspicion = np.bincount(swaps.row, odds * ~keeps_sound, len(alphabet)) + other_odds
    return {
        "suspicion": suspicion,
        "sound_suspicion": sound_suspicion,
        "sound_classes": classes,
        "sound_gains": gains.ravel(),
    }


def _neighbours(alphabet: Alphabet) -> dict[str, np.ndarray]:
    is_letter = scripts.is_cjk(alphabet.characters)
    tables = {}
    for name, (context, guess) in {
        "successors": alphabet.pairs,
        "predecessors": alphabet.pairs[::-1],
    }.items():
        kept = (context < _MASK_CONTEXTS) & (context != BOUNDARY) & is_letter[guess]
        cells, shape = (context[kept], guess[kept]), (_MASK_CONTEXTS + 1, len(alphabet))
        shares = sparse.csr_array((alphabet.pair_shares[kept], cells), shape)
        tables[name] = as_columns(largest_of_each_row(shares, _MASK_GUESSES), _MASK_GUESSES)[0]
    return tables


def _compact(array: np.ndarray) -> np.ndarray:
    """In 32 bits where that holds it. Reals keep eight bits of mantissa, so that they compress."""
    if array.itemsize < 4:
        return array
    if array.dtype.kind == "f":
        mantissas, exponents = np.frexp(array)
        return np.ldexp(np.round(mantissas * 256) / 256, exponents).astype("float32")
    return array.astype("int32") if array.max(initial=0) < 2**31 else array
