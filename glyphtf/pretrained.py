"""The glyph encoder that ships with the package, its vectors, and look-alikes by them.

Only running the encoder imports Keras, so that the default font's look-alikes come at once.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from glyphtf.cosines import nearest_by_cosine
from glyphtf.errors import InputError
from glyphtf.forking import check_not_forked
from glyphtf.glyphs import DEFAULT_FONT, FontSet

if TYPE_CHECKING:
    import keras

_BATCH = 512


def load_encoder() -> "keras.Model":
    """The pretrained encoder: bitmaps [n, 32, 32, 1] in 0..1 -> unit vectors [n, 64].

    Example:
        points = keras.Input((), dtype="int32")
        vectors = load_encoder()(glyphtf.layers.GlyphRender(size=32)(points))
    """
    from glyphtf.models.glyph_encoder import glyph_encoder

    check_not_forked()
    encoder = glyph_encoder()
    encoder.set_weights([_asset()[f"weight_{n:02}"] for n in range(len(encoder.weights))])
    return encoder


def glyph_vectors(code_points: Iterable[int], fonts: FontSet | None = None) -> np.ndarray:
    """Unit vectors [characters, 64]; zeros for a character that is blank or missing.

    The default font's vectors ship with the package. They are the SC face's, whichever face is
    asked for. Any other font is drawn and run through the encoder.
    """
    points = np.fromiter(code_points, dtype="int32")
    vectors = np.zeros((len(points), _asset()["vectors"].shape[1]), dtype="float32")
    if fonts is None or fonts.paths == [DEFAULT_FONT]:
        known = np.isin(points, _asset()["code_points"])
        rows = np.searchsorted(_asset()["code_points"], points[known])
        vectors[known] = _asset()["vectors"][rows]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    import keras

    encoder = load_encoder()
    size = encoder.input_shape[1]
    for start in range(0, len(points), _BATCH):
        bitmaps = fonts.render(points[start : start + _BATCH], size)
        encoded = keras.ops.convert_to_numpy(encoder(bitmaps[..., None] / np.float32(255)))
        vectors[start : start + _BATCH] = encoded * (bitmaps.max(axis=(1, 2)) > 0)[:, None]
    return vectors


def similar(character: str, k: int = 10, fonts: FontSet | None = None) -> list[tuple[str, float]]:
    """The `k` characters of the fonts that look most like `character`, with their cosines."""
    if len(character) != 1:
        raise InputError(f"Expected one character but got {character!r}.")
    if k < 1:
        raise InputError(f"The number of neighbours must be at least 1, not {k}.")
    target = glyph_vectors([ord(character)], fonts)
    if not target.any():
        raise InputError(
            f"The font has no visible glyph for {character!r} (U+{ord(character):04X}). "
            "Give a font that has one."
        )
    points = _asset()["code_points"] if fonts is None else fonts.code_points
    points = points[points != ord(character)]
    [rows], [cosines] = nearest_by_cosine(target, glyph_vectors(points, fonts), k)
    return list(zip(map(chr, points[rows]), cosines.tolist(), strict=True))


@cache
def _asset() -> dict[str, np.ndarray]:
    with files("glyphtf").joinpath("assets/glyph_encoder.npz").open("rb") as file:
        return dict(np.load(file))
