"""A network's character encoders, and the network with tables in their place."""

import keras

from glyphtf.layers.per_character import PerCharacter


def character_layers(network: keras.Model) -> list[PerCharacter]:
    """Every `PerCharacter` layer, those of nested networks too."""
    return [layer for layer in network._flatten_layers() if isinstance(layer, PerCharacter)]


def tabulated(network: keras.Model) -> keras.Model:
    """The network with each character's vector computed once and for all.

    It shares the other weights, so it is valid only until the network trains again.
    """

    def replace(layer: keras.layers.Layer) -> keras.layers.Layer:
        if isinstance(layer, PerCharacter):
            return layer.tabulated()
        if isinstance(layer, keras.Model) and character_layers(layer):
            return tabulated(layer)
        return layer

    return keras.models.clone_model(network, clone_function=replace)
