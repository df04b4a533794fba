import keras
import numpy as np
import pytest

from glyphtf.analysis.glyph_parts import GlyphParts, embedding_parts
from glyphtf.layers.glyph_render import GlyphRender


@pytest.mark.filterwarnings("ignore:Layer .* mask")
def test_the_shift_of_raw_pixels_is_the_ink_that_is_hidden():
    points = keras.Input((), dtype="int32")
    pixels = keras.layers.Flatten()(GlyphRender(characters="鐵銅")(points))
    parts = embedding_parts(keras.Model(points, pixels), "銅好")
    assert list(parts) == ["銅"]
    ink = parts["銅"].bitmap / 255
    hidden = {"left": ink[:, :18], "right": ink[:, 18:], "top": ink[:18], "bottom": ink[18:]}
    expected = {half: np.linalg.norm(pixels) for half, pixels in hidden.items()}
    assert parts["銅"].halves == pytest.approx(expected, rel=1e-4)


def test_a_corner_adds_up_the_two_halves_that_cover_it():
    parts = GlyphParts(np.zeros((2, 2)), {"left": 1, "right": -30, "top": 4, "bottom": 8})
    assert parts.heat.tolist() == [[5, -26], [9, -22]]
    assert parts.main_half == "right"
