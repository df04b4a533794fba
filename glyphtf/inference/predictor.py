"""The graph from strings to a network's outputs, which Python and the export share."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from glyphtf.decisions.rule import DecisionRule
from glyphtf.decisions.selection import select
from glyphtf.features.base import Features, Inputs
from glyphtf.inference.pieces import in_pieces
from glyphtf.inference.remembered import remembering
from glyphtf.reading.restoring import Restorer
from glyphtf.text import STRINGS, as_strings, code_points


def on_strings(
    features: Features,
    compute: Callable[[Inputs, tf.Tensor], Any],
    scope: Callable[[], AbstractContextManager[Any]] = nullcontext,
) -> Any:
    """A concrete function, traced once for every batch size and length.

    Args:
        compute: From the features' arrays and the texts' disguise to tensors with a row per text.
        scope: Entered around all that reads weights.
    """

    def whole(texts: tf.Tensor) -> Any:
        with scope():
            return compute(*features.encode_with_disguise(code_points(texts)))

    run = _traced(whole)
    return _traced(in_pieces(run)) if features.runs_in_pieces else run


def collect(run: Callable[[tf.Tensor], Any], batches: Iterable[tf.Tensor]) -> Any:
    """The outputs for all the batches of strings, joined."""
    outputs = list(map(run, batches)) or [run(as_strings([]))]
    return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *outputs)


class Predictor:
    """A classifier's functions of strings, each traced on first use.

    They are kept off the Keras model, whose every property is evaluated when it saves or loads.

    Args:
        remembers: Whether to keep each character's vector. That needs float32 and one device.
    """

    def __init__(self, features: Features, network: keras.Model, remembers: bool):
        self._features, self._network, self._remembers = features, network, remembers
        self._decided: tuple[DecisionRule | None, Any] = None, None

    def probabilities(self, texts: tf.Tensor) -> tf.Tensor:
        return self._answers(texts)["probabilities"]

    def decided(self, rule: DecisionRule) -> Callable[[tf.Tensor], Any]:
        """From strings to `probabilities`, `disguise` and `selected`. Each rule is traced once."""
        if not rule.selects:
            return self._answers
        traced_for, function = self._decided
        if traced_for is not rule:
            answer = self._answers

            def decide(texts: tf.Tensor) -> dict[str, tf.Tensor]:
                outputs = answer(texts)
                return {**outputs, "selected": select(rule, outputs["probabilities"])}

            function = _traced(decide)
            self._decided = rule, function
        return function

    @cached_property
    def embeddings(self) -> Callable[[tf.Tensor], Any]:
        network = self._twin
        return on_strings(self._features, lambda inputs, _: network(inputs)["embedding"])

    @cached_property
    def restorer(self) -> Restorer:
        return Restorer(self._features.pipeline)

    @cached_property
    def _answers(self) -> Callable[[tf.Tensor], Any]:
        network = self._twin

        def answer(inputs: Inputs, disguise: tf.Tensor) -> dict[str, tf.Tensor]:
            return {"probabilities": network(inputs)["probabilities"], "disguise": disguise}

        return on_strings(self._features, answer)

    @cached_property
    def _twin(self) -> keras.Model:
        if not self._remembers or tf.distribute.has_strategy():
            return self._network
        return remembering(self._network)


def _traced(function: Callable[[tf.Tensor], Any]) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(STRINGS)
