"""The name under which `hybrid` models store their `PerCharacter`."""

import keras

from glyphtf.layers.per_character import PerCharacter


@keras.saving.register_keras_serializable("glyphtf")
class IndexedCharacters(PerCharacter):
    """A `PerCharacter`. A file finds a layer's weights by the name of its class, so this stays."""
