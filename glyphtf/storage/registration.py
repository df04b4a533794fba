"""Let `keras.saving.load_model` find our classes after a bare `import glyphtf`.

Keras imports no third-party module for a saved class, and importing ours up front would load
TensorFlow. So each class has a stand-in in Keras's registry until its own module replaces it.
Importing the modules as soon as Keras appears would not do: that may be half-way through one of
them, or through TensorFlow.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import wrapt

SAVED_CLASSES = {
    "glyphtf.classifier": "TextClassifier",
    "glyphtf.features.ngrams": "NGramFeatures",
    "glyphtf.features.prefix": "Prefix",
    "glyphtf.features.windows": "Windows",
    "glyphtf.layers": (
        "Bias CharacterEmbedding CharacterTable Fusion GlyphCNN GlyphRender IndexedCharacters "
        "Linear MarginFusion Mixture PackedGRU PerCharacter PooledConvolution Sampler SSA "
        "TrustingFusion WeightedBag Wildcard WindowCNN"
    ),
    "glyphtf.models.autoencoder": "BetaVAE CAE",
    "glyphtf.models.glyph_encoder": "GlyphEncoder",
    "glyphtf.text": "CodePoints",
    "glyphtf.training.optimizers.conv_muon": "ConvMuon",
    "glyphtf.training.optimizers.cosine": "AnnealedAdam",
    "glyphtf.training.optimizers.table_adam": "TableAdam",
}


def register_with_keras() -> None:
    """Now if Keras is loaded, and otherwise when it is."""
    wrapt.register_post_import_hook(_register_stand_ins, "keras")


def _register_stand_ins(keras: ModuleType) -> None:
    registry = keras.saving.get_custom_objects()
    for module, names in SAVED_CLASSES.items():
        for name in names.split():
            registry.setdefault(f"glyphtf>{name}", _StandIn(module, name))


class _StandIn:
    def __init__(self, module: str, name: str):
        self._module, self._name = module, name

    def from_config(self, config: dict[str, Any]) -> Any:
        return getattr(import_module(self._module), self._name).from_config(config)
