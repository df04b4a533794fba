"""Keras layers over code points. All are written in `keras.ops` and run on any backend."""

from glyphtf.layers.bias import Bias
from glyphtf.layers.character_embedding import CharacterEmbedding
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.fusion import Fusion
from glyphtf.layers.glyph_cnn import GlyphCNN
from glyphtf.layers.glyph_render import GlyphRender
from glyphtf.layers.indexed_characters import IndexedCharacters
from glyphtf.layers.linear import Linear
from glyphtf.layers.margin_fusion import MarginFusion
from glyphtf.layers.mixture import Mixture
from glyphtf.layers.packed_gru import PackedGRU
from glyphtf.layers.per_character import PerCharacter
from glyphtf.layers.pooled_convolution import PooledConvolution
from glyphtf.layers.sampler import Sampler
from glyphtf.layers.ssa import SSA
from glyphtf.layers.trusting_fusion import TrustingFusion
from glyphtf.layers.weighted_bag import WeightedBag
from glyphtf.layers.wildcard import Wildcard
from glyphtf.layers.window_cnn import WindowCNN

__all__ = [
    "SSA",
    "Bias",
    "CharacterEmbedding",
    "CharacterTable",
    "Fusion",
    "GlyphCNN",
    "GlyphRender",
    "IndexedCharacters",
    "Linear",
    "MarginFusion",
    "Mixture",
    "PackedGRU",
    "PerCharacter",
    "PooledConvolution",
    "Sampler",
    "TrustingFusion",
    "WeightedBag",
    "Wildcard",
    "WindowCNN",
]
