"""N-grams read through look-alikes, and the opening characters for a CNN."""

from functools import cached_property
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from glyphtf.features import lookalikes, views
from glyphtf.features.ngrams import NGrams, occurrences, sort_out
from glyphtf.inference.pieces import out_of_line
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.shapes import ahead

_OPENING = 96
_SUSPECT_SHARE = 0.15
# Weighing a position's readings takes two kilobytes. The rest of a long text is read as typed.
_REREAD_LENGTH = 4096


@keras.saving.register_keras_serializable("glyphtf")
class HybridFeatures(NGrams):
    """The inputs of `NGrams`, and each text's opening `characters`, after a 0, with their rows.

    A text that looks disguised gives the n-grams of its likely readings instead of its own.

    Args:
        candidates: From `lookalikes.candidate_table`. Without it every text is read as typed.
    """

    flat_inputs = (*NGrams.flat_inputs, "characters", "character_rows")

    def __init__(self, *args: Any, candidates: CharacterTable | None = None, **kwargs: Any):
        super().__init__(*args, **kwargs)
        self.candidates = candidates

    def encode(self, points: tf.RaggedTensor, training: bool = False) -> dict[str, tf.Tensor]:
        text, ids = self._read(points)
        offsets = text.offsets()
        # The training texts are what defines clean text.
        if self.candidates and not training:
            bag = self._bag(text, *self._reread(text, ids, offsets))
        else:
            bag = self._bag(text, *sort_out(ids, text))
        opening, rows = views.select(offsets <= _OPENING, text.symbols, text.rows)
        return {**bag, "characters": opening % views.MARK, "character_rows": rows}

    def get_config(self) -> dict[str, Any]:
        candidates = keras.saving.serialize_keras_object(self.candidates)
        return {**super().get_config(), "candidates": candidates}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        candidates = keras.saving.deserialize_keras_object(config["candidates"])
        return cls(**{**config, "candidates": candidates})

    def _reread(self, text: views.Marked, ids: tf.Tensor, offsets: tf.Tensor) -> list[tf.Tensor]:
        """The occurrences as `sort_out` gives them, and how likely each of those that merge is."""
        assert self.candidates
        candidates = self.candidates
        suspects = self._looks_disguised(text, ids[1])

        @out_of_line
        def as_meant(
            text: views.Marked, ids: tf.Tensor, offsets: tf.Tensor, suspects: tf.Tensor
        ) -> list[tf.Tensor]:
            reread = tf.gather(suspects, text.rows) & (offsets < _REREAD_LENGTH)
            symbols, rows = views.select(reread, text.symbols, text.rows)
            meant, positions, shares = lookalikes.readings(
                symbols, candidates, self._lifts, self._index.ids.lookup
            )
            replaced = (np.arange(ids.shape[0])[:, None] < views.CHARACTER_VIEWS).astype("int32")
            kept = ids * (1 - replaced * tf.cast(reread, tf.int32))
            return [kept, occurrences(meant, tf.gather(rows, positions)), shares]

        ids, found, shares = tf.cond(
            tf.reduce_any(suspects),
            lambda: as_meant(text, ids, offsets, suspects),
            lambda: [ids, tf.zeros([0], tf.int64), tf.zeros([0])],
        )
        separate, merging = sort_out(ids, text)
        shares = tf.concat([tf.ones_like(merging, tf.float32), shares], 0)
        return [separate, tf.concat([merging, found], 0), shares]

    def _looks_disguised(self, text: views.Marked, bigram_ids: tf.Tensor) -> tf.Tensor:
        """For each text, whether many of its characters are rare look-alikes that fit badly."""
        lifts = tf.gather(self._lifts, bigram_ids)
        odds = tf.gather(self._suspicion, text.symbols)
        swapped = odds / (odds + lifts * ahead(lifts, -1))
        excess = tf.math.unsorted_segment_sum(
            swapped - _SUSPECT_SHARE, text.rows, tf.size(text.starts)
        )
        return excess > 0

    @cached_property
    def _lifts(self) -> tf.Tensor:
        lifts = lookalikes.bigram_lifts(self.vocabulary)
        with tf.init_scope(), tf.device("CPU:0"):
            return tf.constant(lifts)

    @cached_property
    def _suspicion(self) -> tf.Tensor:
        """For every symbol, the odds out of context that it stands for another."""
        assert self.candidates
        with tf.init_scope(), tf.device("CPU:0"), keras.StatelessScope(initialize_variables=False):
            return tf.reduce_sum(self.candidates(tf.range(views.BASE))[:, 1], axis=1)
