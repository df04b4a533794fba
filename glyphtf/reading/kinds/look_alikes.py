"""Characters that look alike, most often by sharing a part: 砚扬 for 现场."""

from collections.abc import Iterator

import numpy as np

from glyphtf.cosines import nearest_by_cosine
from glyphtf.reading import scripts, shipped, sounds
from glyphtf.reading.kinds.base import Context, Disguise, Swaps
from glyphtf.reading.language_model import spellings

LANGUAGES = None

_WEIGHT = 1.0
_ALSO_SAME_SOUND = 1.5  # real spam prefers characters that look and sound alike
# In the user's own fonts, a glyph may stand for its few nearest among the commonest characters.
_NEIGHBOURS, _MEANT = 4, 4000
_WIDTH = 0.07  # a cosine this much lower makes a swap e times rarer


def disguises(context: Context) -> Iterator[Disguise]:
    if not context.glyphs:
        return
    if {"zh", "ja"} & set(context.languages):
        typed, meant = shipped.table("look_alike_pairs")
        classes = sounds.sound_classes(context.languages)
        sounds_alike = (classes[typed] == classes[meant]) & (classes[typed] > 0)
        weights = _WEIGHT * np.where(sounds_alike, _ALSO_SAME_SOUND, 1)
        if "ja" not in context.languages:
            # All kana are rare in a Chinese corpus, so any Japanese text would look disguised.
            weights *= ~scripts.is_kana(typed)
        yield Swaps(typed, meant, weights * shipped.table("look_alike_chances"))
    if context.own_glyphs:
        yield _in_own_fonts(context, *context.own_glyphs)


def _in_own_fonts(context: Context, points: np.ndarray, vectors: np.ndarray) -> Swaps:
    """The nearest common glyphs to each character that the shipped table lacks."""
    drawn = np.flatnonzero(vectors.any(axis=1) & (points < scripts.MARK))
    is_letter = scripts.is_han(points[drawn]) | scripts.is_kana(points[drawn])
    common = context.commonest(points[drawn[is_letter]], _MEANT)
    is_known = np.isin(spellings()[points[drawn]], shipped.table("look_alike_pairs")[0])
    new = drawn[~is_known & (points[drawn] > ord("㐀")) & ~scripts.is_syllable(points[drawn])]
    common_vectors = vectors[np.searchsorted(points, common)]
    rows, cosines = nearest_by_cosine(vectors[new], common_vectors, _NEIGHBOURS)
    typed = np.repeat(points[new], rows.shape[1])
    chances = _WEIGHT * np.exp((cosines.ravel() - 1) / _WIDTH)
    return Swaps(spellings()[typed], spellings()[common[rows.ravel()]], chances)
