"""The five networks of Liu et al. 2017.

Each takes `points`, int32 [batch, length] padded with 0, and `unique`, the batch's characters.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.glyph_cnn import GlyphCNN
from glyphtf.layers.glyph_render import GlyphRender
from glyphtf.layers.mixture import Mixture
from glyphtf.layers.packed_gru import PackedGRU
from glyphtf.layers.per_character import PerCharacter
from glyphtf.models.head import FUSION, SCORES, outputs

LENGTH = 10
EMBEDDING_UNITS = 128
GRU_UNITS = 400


def lookup(
    vocabulary: Sequence[int], label_count: int, length: int = LENGTH, multi_label: bool = False
) -> keras.Model:
    """A learned vector for each code point of the vocabulary, read by a GRU."""
    encoder = CharacterEmbedding(vocabulary, EMBEDDING_UNITS)
    return _reader("lookup", encoder, label_count, length, multi_label)


def visual(
    glyphs: GlyphRender, label_count: int, length: int = LENGTH, multi_label: bool = False
) -> keras.Model:
    """A CNN's vector for each glyph, read by a GRU."""
    points = keras.Input((), dtype="int32")
    encoder = keras.Model(points, GlyphCNN(EMBEDDING_UNITS)(glyphs(points)), name="glyph_encoder")
    return _reader("visual", encoder, label_count, length, multi_label)


def early(lookup: keras.Model, visual: keras.Model) -> keras.Model:
    """One GRU over both networks' character vectors, starting from copies of their encoders."""
    points = keras.Input((), dtype="int32")
    parts = [_copy(part.get_layer("characters").encoder)(points) for part in (lookup, visual)]
    mix = keras.layers.Dense(EMBEDDING_UNITS, activation="tanh")
    encoder = keras.Model(points, mix(ops.tanh(ops.concatenate(parts, -1))), name="fused_encoder")
    label_count, length = lookup.output["logits"].shape[-1], lookup.input["points"].shape[1]
    return _reader("early", encoder, label_count, length, lookup.get_layer(FUSION).multi_label)


def late(lookup: keras.Model, visual: keras.Model) -> keras.Model:
    """The mean of the two networks' probabilities. It shares their weights."""
    return _mixture("late", _inputs(lookup.input["points"].shape[1]), lookup, visual)


def fallback(
    lookup: keras.Model, visual: keras.Model, frequencies: Mapping[int, int], threshold: float = 0
) -> keras.Model:
    """`visual` where a text's mean character frequency is at most `threshold`, else `lookup`."""
    inputs = _inputs(lookup.input["points"].shape[1])
    table = CharacterTable(list(frequencies), np.array([*frequencies.values()]), dtype="float32")
    total = ops.sum(table(inputs["points"]), axis=1)
    length = ops.sum(ops.cast(inputs["points"] > 0, "float32"), axis=1)
    is_rare = ops.cast(total <= threshold * length, "int32")
    return _mixture("fallback", inputs, lookup, visual, choice=is_rare)


def _inputs(length: int) -> dict[str, Any]:
    return {
        "points": keras.Input((length,), dtype="int32", name="points"),
        "unique": keras.Input((), dtype="int32", name="unique"),
    }


def _reader(
    name: str, encoder: keras.layers.Layer, label_count: int, length: int, multi_label: bool
) -> keras.Model:
    inputs = _inputs(length)
    characters = PerCharacter(encoder, expand=False, name="characters")
    state = PackedGRU(GRU_UNITS, name="gru")(*characters(inputs["points"], inputs["unique"]))
    logits = keras.layers.Dense(label_count, name=SCORES)(state)
    return keras.Model(inputs, outputs([logits], state, multi_label), name=name)


def _mixture(
    name: str, inputs: dict[str, Any], lookup: keras.Model, visual: keras.Model, **choice: Any
) -> keras.Model:
    parts = [lookup(inputs), visual(inputs)]
    logits = [part["logits"][:, 0] for part in parts]
    embedding = ops.concatenate([part["embedding"] for part in parts], axis=-1)
    multi_label = lookup.get_layer(FUSION).multi_label
    return keras.Model(
        inputs, outputs(logits, embedding, multi_label, Mixture, **choice), name=name
    )


def _copy(layer: keras.layers.Layer) -> keras.layers.Layer:
    copy = type(layer).from_config(layer.get_config())
    for target, source in zip(copy.weights, layer.weights, strict=True):
        target.assign(source.value)  # shares a glyph table's memory, which `set_weights` would not
    return copy
