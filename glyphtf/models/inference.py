"""A network's character encoders, and the network with tables in their place."""

from collections.abc import Callable

import keras

from glyphtf.layers.per_character import PerCharacter


def character_layers(network: keras.Model) -> list[PerCharacter]:
    """Every `PerCharacter` layer, those of nested networks too."""
    return [layer for layer in network._flatten_layers() if isinstance(layer, PerCharacter)]


def with_character_layers(
    network: keras.Model, change: Callable[[PerCharacter], keras.layers.Layer]
) -> keras.Model:
    """The network with each `PerCharacter` changed. It shares the other layers."""

    def replace(layer: keras.layers.Layer) -> keras.layers.Layer:
        if isinstance(layer, PerCharacter):
            return change(layer)
        if isinstance(layer, keras.Model) and character_layers(layer):
            return with_character_layers(layer, change)
        return layer

    return keras.models.clone_model(network, clone_function=replace)


def tabulated(network: keras.Model) -> keras.Model:
    """The network with each character's vector computed once and for all.

    It is valid only until the network trains again.
    """
    return with_character_layers(network, lambda layer: layer.tabulated())
