"""A text as a weighted bag of n-grams."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from glyphtf import pretrained
from glyphtf.features.base import Features, Inputs
from glyphtf.features.ngram_graph import NGramGraph
from glyphtf.features.ngram_tables import Glyphs, NGramTables, Settings
from glyphtf.glyphs import FontSet
from glyphtf.reading.pipeline import Pipeline, ReadTexts
from glyphtf.storage import arrays


@keras.saving.register_keras_serializable("glyphtf")
class NGramFeatures(Features):
    """Reads each text, then lists its n-grams' `ids` and `weights`, and their texts' `rows`.

    Each text also gets a `trust`, and a `meaning` if the model has word vectors.

    Args:
        tables: Without them, the layer is ready only once its weights are loaded.
    """

    runs_in_pieces = True

    def __init__(self, settings: Settings, tables: NGramTables | None = None, **kwargs: Any):
        super().__init__(**kwargs)
        self.settings, self._tables = settings, tables
        self.older_format_loader: Callable[[Any], None] | None = None

    @property
    def tables(self) -> NGramTables:
        if self._tables is None:
            raise ValueError("This model was made from a config alone. Load its weights first.")
        return self._tables

    def set_tables(self, tables: NGramTables) -> None:
        self._tables = tables
        self.__dict__.pop("graph", None)

    @cached_property
    def graph(self) -> NGramGraph:
        return NGramGraph(self.settings, self.tables)

    @property
    def flat_inputs(self) -> tuple[str, ...]:  # type: ignore[override]
        opening = ("characters", "character_rows") if self.settings.opening else ()
        return "ids", "weights", "rows", *opening

    @property
    def max_length(self) -> int | None:
        return self.settings.length

    @property
    def pipeline(self) -> Pipeline:
        return self.tables.pipeline

    def read(self, points: tf.RaggedTensor) -> ReadTexts:
        length = self.settings.length
        return self.pipeline(self.pipeline.truncated(points, length) if length else points)

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> Inputs:
        return self.graph.inputs(self.read(points))

    def encode_with_disguise(self, points: tf.RaggedTensor) -> tuple[Inputs, tf.Tensor]:
        text = self.read(points)
        return self.graph.inputs(text), text.disguise

    def phrases(self) -> dict[str, float]:
        return self.tables.vocabulary.phrases(self.settings.views)

    def glyphs(self) -> Glyphs | None:
        if self.tables.glyphs or not self.tables.sources.get("by_shape"):
            return self.tables.glyphs
        points = FontSet().code_points
        return Glyphs(points, pretrained.glyph_vectors(points))

    def copy_from(self, other: Features) -> None:
        assert isinstance(other, NGramFeatures)
        self.set_tables(other.tables)  # they never change, so they can be shared

    def save_own_variables(self, store: Any) -> None:
        store["tables"] = arrays.packed(self.tables.to_arrays())

    def load_own_variables(self, store: Any) -> None:
        if load := self.older_format_loader:
            self.older_format_loader = None
            load(store)
        else:
            self.set_tables(NGramTables.from_arrays(arrays.unpacked(np.array(store["tables"]))))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "settings": self.settings.get_config()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{**config, "settings": Settings.from_config(config["settings"])})
