"""A network's character encoders, and the network with tables in their place."""

from collections.abc import Callable

import keras

from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.nesting import layers_in
from glyphtf.layers.per_character import PerCharacter


def character_layers(network: keras.Model) -> list[PerCharacter]:
    """Every `PerCharacter` layer, those of nested networks too."""
    return layers_in(network, PerCharacter)


def with_layers_changed(
    network: keras.Model, change: Callable[[keras.layers.Layer], keras.layers.Layer]
) -> keras.Model:
    """The network with `change` applied to each layer, also in nested networks that read text."""

    def replace(layer: keras.layers.Layer) -> keras.layers.Layer:
        if isinstance(layer, keras.Model) and character_layers(layer):
            return with_layers_changed(layer, change)
        return change(layer)

    return keras.models.clone_model(network, clone_function=replace)


def tabulated(network: keras.Model) -> keras.Model:
    """The network with each character's vector computed once and for all, and found by gathers.

    It shares the other layers, and is valid only until the network trains again.
    """

    def tabulate(layer: keras.layers.Layer) -> keras.layers.Layer:
        return layer.tabulated() if isinstance(layer, PerCharacter | CharacterTable) else layer

    return with_layers_changed(network, tabulate)
