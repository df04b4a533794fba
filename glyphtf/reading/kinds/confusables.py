"""Cyrillic, Greek and other letters in Latin words: frее with a Cyrillic е."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Context, Disguise, ForeignLetters

LANGUAGES = None

_SYMBOLS = "αβγεζηκμνρστχ"  # these mean themselves at a word's edge: μmol, TNFα


def disguises(context: Context) -> Iterator[Disguise]:
    pairs = shipped.table("latin_confusables")
    # One that looks like two Latin letters is read as the commoner.
    commonest_first = pairs[np.argsort(-context.shares[pairs[:, 1]], kind="stable")]
    typed, meant = commonest_first[np.unique(commonest_first[:, 0], return_index=True)[1]].T
    yield ForeignLetters(typed, meant, inside_only=np.isin(typed, list(map(ord, _SYMBOLS))))
