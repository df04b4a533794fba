"""Finding layers inside layers."""

from collections.abc import Iterator
from typing import Any

import keras


def layers_in(layer: keras.layers.Layer, kind: Any = keras.layers.Layer) -> list[Any]:
    """The layer and all those inside it, at any depth, that are of this class. Each comes once."""
    distinct = {id(part): part for part in _walk(layer)}
    return [part for part in distinct.values() if isinstance(part, kind)]


def _walk(layer: keras.layers.Layer) -> Iterator[keras.layers.Layer]:
    yield layer
    # Only a model lists its layers. Any other layer holds them as attributes.
    members = layer.layers if isinstance(layer, keras.Model) else list(vars(layer).values())
    for member in keras.tree.flatten(members):
        if isinstance(member, keras.layers.Layer):
            yield from _walk(member)
