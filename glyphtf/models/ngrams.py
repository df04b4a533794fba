"""The `ngram` network, and `hybrid`, which adds a small CNN over glyph vectors."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.indexed_characters import IndexedCharacters
from glyphtf.layers.linear import Linear
from glyphtf.layers.margin_fusion import MarginFusion
from glyphtf.layers.pooled_convolution import PooledConvolution
from glyphtf.layers.weighted_bag import WeightedBag
from glyphtf.models.head import SCORES, outputs

CHARACTERS = "character_vectors"
GLYPHS = "glyphs"

_WIDEST_BAG = 32
_BAG_GAIN = 20.0
_CHARACTER_UNITS = 24
_FILTERS = 48
_CHARACTER_DROPOUT = 0.05


def bag_width(label_count: int) -> int:
    """A column for each label; many labels share the columns."""
    return min(label_count, _WIDEST_BAG)


def ngram(size: int, label_count: int, multi_label: bool = False) -> keras.Model:
    """A linear model over `size` n-grams, on the inputs that `features.ngrams.NGrams` makes."""
    inputs, bag, logits = _ngram_branch(size, label_count)
    return keras.Model(inputs, outputs([logits], bag, multi_label, MarginFusion), name="ngram")


def character_encoder(
    code_points: Sequence[int], glyphs: CharacterTable | None
) -> IndexedCharacters:
    """A learned vector for those in `code_points`, plus a projection of any character's glyph."""
    points = keras.Input((), dtype="int32")
    vectors = CharacterEmbedding(code_points, _CHARACTER_UNITS)(points)
    # Whole vectors are dropped, so that the CNN learns to read a character by its shape alone.
    vectors = keras.layers.Dropout(_CHARACTER_DROPOUT, noise_shape=(None, 1))(vectors)
    if glyphs is not None:
        vectors += keras.layers.Dense(_CHARACTER_UNITS, use_bias=False)(glyphs(points))
    return IndexedCharacters(keras.Model(points, vectors), name=CHARACTERS)


def hybrid(
    size: int, label_count: int, characters: IndexedCharacters, multi_label: bool = False
) -> keras.Model:
    """`ngram` fused with a CNN, on the inputs that `features.hybrid.HybridFeatures` makes."""
    inputs, bag, logits = _ngram_branch(size, label_count)
    inputs |= _inputs(characters="int32", character_rows="int32")
    pooled = PooledConvolution(_FILTERS, name="cnn")(
        characters(inputs["characters"]), inputs["character_rows"], inputs["starts"]
    )
    scores = Linear(label_count, name=f"{SCORES}_of_cnn")
    branches = [logits, scores(pooled)]
    embedding = keras.layers.Concatenate()([bag, pooled])
    return keras.Model(
        inputs, outputs(branches, embedding, multi_label, MarginFusion), name="hybrid"
    )


def _inputs(**dtypes: str) -> dict[str, Any]:
    return {name: keras.Input((), dtype=dtype, name=name) for name, dtype in dtypes.items()}


def _ngram_branch(size: int, label_count: int) -> tuple[dict[str, Any], Any, Any]:
    inputs = _inputs(ids="int32", weights="float32", rows="int32", starts="int32")
    width = bag_width(label_count)
    bag = WeightedBag(size + 1, width, name="bag")(*inputs.values())
    # The gain makes Adam's steps small beside this kernel, which would otherwise overfit.
    if width == label_count:
        start = keras.initializers.Identity(_BAG_GAIN)
    else:
        start = keras.initializers.Orthogonal(_BAG_GAIN * float(np.sqrt(label_count / width)))
    scores = Linear(label_count, kernel_initializer=start, dtype="float32", name=f"{SCORES}_of_bag")
    return inputs, bag, scores(bag)
