"""The characters that a trained model holds to be alike."""

from collections.abc import Iterable

import numpy as np

from glyphtf.cosines import nearest_by_cosine
from glyphtf.errors import InputError
from glyphtf.inference.interface import Classifier
from glyphtf.models.inference import character_layers
from glyphtf.text import normalize


def nearest(
    model: Classifier, character: str, k: int = 10, among: Iterable[str] | None = None
) -> list[tuple[str, float]]:
    """The `k` characters whose vectors are closest to `character`'s, with their cosines.

    They come from `among`, or else from every character that the model tells apart.
    """
    if len(character) != 1:
        raise InputError(f"Expected one character but got {character!r}.")
    target = model.embed_characters(character)
    layers = character_layers(model.network)
    tables = [layer.code_points for layer in layers] or (model.features.glyphs() or ())[:1]
    known = list(map(chr, np.unique(np.concatenate(tables))))
    [normal] = normalize([character])
    if normal not in known:
        raise InputError(f"The model has no vector of its own for {character!r}.")
    candidates = known if among is None else list(among)
    forms = zip(candidates, normalize(candidates), strict=True)
    others = [other for other, form in forms if other == form != normal]
    [rows], [cosines] = nearest_by_cosine(target, model.embed_characters(others), k)
    return [(others[row], cosine) for row, cosine in zip(rows, cosines.tolist(), strict=True)]
