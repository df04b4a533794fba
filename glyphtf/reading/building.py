"""From a language model and the kinds of disguise to a reader's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from glyphtf.reading import gate_tables, language_model, latin_words, step_tables
from glyphtf.reading.alphabet import Alphabet
from glyphtf.reading.kinds import all_disguises
from glyphtf.reading.kinds.base import (
    Context,
    Fillers,
    ForeignLetters,
    Joins,
    Masks,
    Romanised,
    Swaps,
)
from glyphtf.reading.language_model import Counts, LanguageModel
from glyphtf.reading.tables import Settings, Tables

_NEGLIGIBLE_ODDS = 2e-4  # out of context; no neighbours would make up for less


def build_tables(
    languages: Mapping[str, float],
    corpus: Counts | None = None,
    glyphs: bool = True,
    own_glyphs: tuple[np.ndarray, np.ndarray] | None = None,
    more: Sequence[Swaps] = (),
    settings: Settings = Settings(),  # noqa: B008 (it is immutable)
) -> Tables:
    """Build a reader's tables. The arguments are as in `Context`; `more` are further swaps."""
    model = language_model.estimate(languages, corpus)
    disguises = [*all_disguises(Context(languages, model.shares, glyphs, own_glyphs)), *more]
    swaps, joins = _plausible(_merged(Swaps, disguises), model), _merged(Joins, disguises)
    fillers, masks = _merged(Fillers, disguises), _merged(Masks, disguises)
    # Its places refer to its own list of syllables, so there can only be one.
    romanised = next((d for d in disguises if isinstance(d, Romanised)), _merged(Romanised, []))

    typed = [swaps.typed, joins.first, joins.second, fillers.typed, masks.typed]
    meant = [swaps.meant, joins.meant, romanised.meant]
    seen = [np.flatnonzero(corpus.characters)] if corpus else []
    alphabet = Alphabet(model, [*typed, *meant, *seen, step_tables.LATIN_LETTERS])

    cells = alphabet.symbols[swaps.typed], alphabet.symbols[swaps.meant]
    swap_chances = sparse.csr_array((swaps.chances, cells), (len(alphabet), len(alphabet)))
    filler_odds = alphabet.odds(fillers.typed, fillers.chances)
    mask_odds = alphabet.odds(masks.typed, masks.chances)
    other_odds = gate_tables.other_odds(alphabet, filler_odds + mask_odds, joins, model.shares)
    arrays = {
        "settings": np.array(settings),
        "symbols": alphabet.symbols,
        "characters": alphabet.characters,
        "weights": alphabet.weights,
        "filler_odds": filler_odds,
        "mask_odds": mask_odds,
        "foreign_letters": latin_words.letter_table(_merged(ForeignLetters, disguises)),
        **gate_tables.for_gate(alphabet, languages, swap_chances, other_odds, romanised),
        **step_tables.for_masks(alphabet),
        **step_tables.for_joins(alphabet, joins),
        **step_tables.for_syllables(alphabet, romanised),
        **step_tables.for_decoder(alphabet, swap_chances, romanised, settings.swap_rate),
    }
    return Tables(**{name: _compact(array) for name, array in arrays.items()})


def _merged(form: Any, disguises: Sequence[Any]) -> Any:
    """All the disguises of one form as one."""
    none = [np.zeros(0, "int32")] * len(form._fields)
    found = [disguise for disguise in disguises if isinstance(disguise, form)]
    return form(*map(np.concatenate, zip(none, *found, strict=True)))


def _plausible(swaps: Swaps, model: LanguageModel) -> Swaps:
    as_meant = model.weights[swaps.meant] * swaps.chances
    kept = (as_meant > _NEGLIGIBLE_ODDS * model.weights[swaps.typed]) & (swaps.typed != swaps.meant)
    return Swaps(*(column[kept] for column in swaps))


def _compact(array: np.ndarray) -> np.ndarray:
    """In 32 bits where that holds it. Reals keep eight bits of mantissa, so that they compress."""
    if array.itemsize < 4:
        return array
    if array.dtype.kind == "f":
        mantissas, exponents = np.frexp(array)
        return np.ldexp(np.round(mantissas * 256) / 256, exponents).astype("float32")
    return array.astype("int32") if array.max(initial=0) < 2**31 else array
