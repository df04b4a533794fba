"""Code points to glyph bitmaps."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import keras
from keras import ops

from glyphtf.glyphs import FontPath, FontSet
from glyphtf.layers.character_table import CharacterTable


@keras.saving.register_keras_serializable("glyphtf")
class GlyphRender(CharacterTable):
    """Look up each character's bitmap: int32 [...] -> [..., size, size, 1], ink 1 on 0.

    Every character of the fonts is drawn once, here, and saved with the model, which then needs
    no font. Padding (0, masked) and characters that no font has are blank; `missing` lists those.

    Args:
        size: The side of a bitmap in pixels.
        fonts: Font files in fallback order, or a `FontSet`. The default is Noto Sans CJK.
        face: The regional face: JP, KR, SC, TC or HK.
        characters: Draw only these and their normal forms, for a smaller model.

    Example:
        points = keras.Input((None,), dtype="int32")
        vectors = GlyphCNN()(GlyphRender(size=36)(points))
    """

    def __init__(
        self,
        size: int = 36,
        fonts: FontSet | FontPath | Sequence[FontPath] | None = None,
        face: str | None = None,
        characters: Iterable[str] | None = None,
        **kwargs: Any,
    ):
        if size < 1:
            raise ValueError(f"Expected a positive `size`. Received: size={size}")
        font_set = fonts if isinstance(fonts, FontSet) else FontSet(fonts, face)
        points = font_set.code_points_among(characters)
        super().__init__(points, font_set.render(points, size), **kwargs)
        self.face = font_set.face

    @property
    def size(self) -> int:
        return self.rows.shape[1]

    def missing(self, characters: Iterable[str]) -> list[str]:
        """The distinct characters that have no glyph, white space aside."""
        drawn = set(map(chr, self.code_points))
        return sorted(c for c in set(characters) - drawn if not c.isspace())

    def call(self, points: Any) -> Any:
        return ops.expand_dims(super().call(points), -1) / 255

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*super().compute_output_shape(input_shape), 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "face": self.face}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        layer = super().from_config({key: config[key] for key in config if key != "face"})
        layer.face = config["face"]
        return layer
