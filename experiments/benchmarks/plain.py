"""The papers' models in stock Keras layers, to time and test ours against. On any backend."""

import keras
from keras import layers, ops

from glyphtf import gdce
from glyphtf.layers import SSA, GlyphRender
from glyphtf.models import liu
from glyphtf.models.autoencoder import GLYPH_SIZE

TITLE_WINDOW = 80


def plain_visual(glyphs: GlyphRender, label_count: int) -> keras.Model:
    """Liu et al.'s `visual` in stock Keras layers, with the weights in the order of ours."""
    cnn = keras.Sequential(
        [
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(32, 3, activation="relu"),
            layers.Flatten(),
            layers.Dense(128, activation="relu"),
            layers.Dense(128, activation="relu"),
        ]
    )
    points = keras.Input((liu.LENGTH,), dtype="int32")
    # One large batch of bitmaps is faster than TimeDistributed, so the baseline gets that.
    bitmaps = ops.reshape(glyphs(points), (-1, 36, 36, 1))
    vectors = ops.reshape(cnn(bitmaps), (-1, liu.LENGTH, 128))
    gru = layers.GRU(liu.GRU_UNITS)
    gru.supports_masking = True  # or Keras warns that the last state has no mask
    state = gru(vectors, mask=points > 0)
    model = keras.Model(points, layers.Dense(label_count, activation="softmax")(state))
    model.compile(keras.optimizers.Adam(1e-3, clipvalue=5), "sparse_categorical_crossentropy")
    return model


def plain_clcnn(glyphs: GlyphRender, label_count: int) -> keras.Model:
    """The frozen encoder over every position's image, then the CLCNN in stock Keras layers."""
    autoencoder = gdce.load()
    autoencoder.trainable = False
    points = keras.Input((TITLE_WINDOW,), dtype="int32")
    bitmaps = ops.reshape(glyphs(points), (-1, GLYPH_SIZE, GLYPH_SIZE, 1))
    vectors = autoencoder.encoder(bitmaps)["mean"]
    x = SSA()(ops.reshape(vectors, (-1, TITLE_WINDOW, autoencoder.dimensions)))
    for pools in (True, True, False, False):
        x = layers.Conv1D(512, 3, activation="relu")(x)
        x = layers.MaxPool1D(3)(x) if pools else x
    scores = layers.Dense(label_count, activation="softmax")(layers.Flatten()(x))
    model = keras.Model(points, scores)
    model.compile("adam", "sparse_categorical_crossentropy")
    return model
