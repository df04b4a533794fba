"""The network of the pretrained glyph encoder."""

from typing import Any

import keras

GLYPH_SIZE = 32
VECTOR_SIZE = 64


def glyph_encoder() -> keras.Model:
    """Bitmaps [n, 32, 32, 1] in 0..1 -> unit vectors [n, 64], untrained.

    `glyphtf.pretrained.load_encoder` returns it with the shipped weights. A mask passes through.
    """
    x = bitmaps = keras.Input((GLYPH_SIZE, GLYPH_SIZE, 1), name="bitmaps")
    for filters, kernel, stride in [(32, 4, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2)]:
        x = keras.layers.Conv2D(filters, kernel, stride, padding="same", use_bias=False)(x)
        x = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.95)(x))
    # No pooling: where a component stands is part of a character's identity.
    x = keras.layers.Dense(384, use_bias=False)(keras.layers.Flatten()(x))
    x = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.95)(x))
    vectors = keras.layers.UnitNormalization()(keras.layers.Dense(VECTOR_SIZE)(x))
    return GlyphEncoder(bitmaps, vectors, name="glyph_encoder")


@keras.saving.register_keras_serializable("glyphtf")
class GlyphEncoder(keras.Model):
    """A functional model that keeps its bitmaps' mask from the convolutions, which would warn."""

    def __init__(self, *args: Any, **kwargs: Any):
        super().__init__(*args, **kwargs)
        self.supports_masking = True

    def call(self, bitmaps: Any, training: bool | None = None) -> Any:
        # Reshaping makes a tensor without the mask.
        unmasked = keras.ops.reshape(bitmaps, (-1, GLYPH_SIZE, GLYPH_SIZE, 1))
        return super().call(unmasked, training=training)
