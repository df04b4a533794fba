"""Keras's `compile`, `fit` and `evaluate` on raw texts and labels."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from glyphtf import architectures
from glyphtf.architectures.base import Plan
from glyphtf.decisions.rule import DEFAULT_THRESHOLD
from glyphtf.errors import InputError
from glyphtf.features.base import Features
from glyphtf.labels import Label, LabelSet, as_rows
from glyphtf.layers.fusion import to_probabilities
from glyphtf.text import as_strings
from glyphtf.training import devices, pipelines


class TextTrainer(keras.Model):
    """The training half of `TextClassifier`.

    Its graph is the numeric `network` alone. The `features` and the labels are mapped over a
    `tf.data` pipeline, so that one path serves a CPU, XLA and a cluster.
    """

    def __init__(
        self,
        network: keras.Model,
        features: Features,
        label_set: LabelSet,
        architecture: str,
        plan: Plan,
        **kwargs: Any,
    ):
        super().__init__(**kwargs)
        self.network = network
        self.features = features
        self.label_set = label_set
        self.architecture = architecture
        self.plan = plan

    @property
    def labels(self) -> list[Label]:
        """The labels, in the order of the probabilities."""
        return list(self.label_set.names)

    @property
    def multi_label(self) -> bool:
        return self.label_set.multi_label

    def compile(
        self, optimizer: Any = "auto", loss: Any = "auto", *, metrics: Any = "auto", **kwargs: Any
    ) -> None:
        """As in Keras, with the architecture's own optimizer, loss and metric as defaults."""
        recipe = architectures.get(self.architecture)
        if optimizer == "auto":
            optimizer = recipe.optimizer()
        if loss == "auto":
            usual = "binary_crossentropy" if self.multi_label else "sparse_categorical_crossentropy"
            loss = recipe.loss(self.multi_label) if recipe.loss else usual
        if metrics == "auto" and self.multi_label:
            metrics = [keras.metrics.F1Score("micro", threshold=DEFAULT_THRESHOLD, name="micro_f1")]
        elif metrics == "auto":
            metrics = [keras.metrics.SparseCategoricalAccuracy(name="accuracy")]
        super().compile(optimizer, loss, metrics=metrics, **kwargs)

    def call(self, inputs: dict[str, Any], training: bool = False) -> Any:
        """The probabilities; in training, all the network's outputs, for the branches' losses."""
        outputs = self.network(inputs, training=training)
        return outputs if training else outputs["probabilities"]

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        if not isinstance(y_pred, dict):
            return super().compute_loss(x, y, y_pred, sample_weight, training)
        # Each branch learns by itself: fused, the stronger one would starve the other.
        losses = []
        for logits in keras.ops.unstack(y_pred["logits"], axis=1):
            probabilities = to_probabilities(logits, self.multi_label)
            losses.append(super().compute_loss(x, y, probabilities, sample_weight, training))
        return sum(losses) / len(losses)

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        probabilities = y_pred["probabilities"] if isinstance(y_pred, dict) else y_pred
        return super().compute_metrics(x, y, probabilities, sample_weight)

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        verbose: Any = "auto",
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool = True,
        class_weight: Mapping[Label, float] | None = None,
        sample_weight: Any = None,
        **kwargs: Any,
    ) -> keras.callbacks.History:
        """As in Keras, on raw texts and labels.

        `batch_size` and `epochs` default to the architecture's. `validation_split` holds out a
        random share of each label, not the tail. `class_weight` is keyed by label.
        """
        if validation_split and validation_data is None:
            if isinstance(x, tf.data.Dataset):
                raise InputError("A dataset cannot be split. Pass `validation_data`.")
            if not 0 < validation_split < 1:
                raise InputError(f"validation_split must be from 0 to 1, not {validation_split}.")
            columns = as_strings(x).numpy(), as_rows(y), sample_weight
            pipelines.check_lengths(*columns)
            kept, validation_data = pipelines.hold_out(
                columns, validation_split, seed=0, limit=math.inf
            )
            if not validation_data[0]:
                raise InputError(f"validation_split={validation_split} holds out no text.")
            x, y, sample_weight = kept
        if validation_data is not None:
            is_columns = isinstance(validation_data, tuple | list)
            valid = tuple(validation_data) if is_columns else validation_data
            texts, rows, weights = keras.utils.unpack_x_y_sample_weight(valid)
            size = kwargs.pop("validation_batch_size", None) or batch_size
            validation_data, steps = self._pipeline(texts, rows, weights, size)
            kwargs["validation_steps"] = kwargs.get("validation_steps") or steps
        batches, steps = self._pipeline(
            x, y, sample_weight, batch_size, shuffle, class_weight, training=True
        )
        kwargs["steps_per_epoch"] = kwargs.get("steps_per_epoch") or steps
        return super().fit(
            batches,
            epochs=self.plan.epochs if epochs is None else epochs,
            verbose=verbose,
            callbacks=[*architectures.get(self.architecture).callbacks(), *(callbacks or ())],
            validation_data=validation_data,
            shuffle=False,
            **kwargs,
        )

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: Any = None,
        **kwargs: Any,
    ) -> Any:
        """As in Keras, on raw texts and labels."""
        # `fit` passes on the validation data that it has already encoded.
        if not kwargs.get("_use_cached_eval_dataset"):
            x, steps = self._pipeline(x, y, sample_weight, batch_size)
            kwargs["steps"] = kwargs.get("steps") or steps
        return super().evaluate(x, verbose=verbose, **kwargs)

    def get_compile_config(self) -> dict[str, Any]:
        config = super().get_compile_config()
        return config and {**config, "has_optimizer_state": self.optimizer.built}

    def compile_from_config(self, config: dict[str, Any]) -> None:
        # Keras would build the optimizer's slots, and then miss them in a finished model's file.
        architectures.get(self.architecture)  # importing it registers its losses
        config = keras.saving.deserialize_keras_object(config)
        has_state = config.pop("has_optimizer_state")
        self.compile(**config)
        if has_state:
            self.optimizer.build(self.trainable_variables)

    def _pipeline(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        batch_size: int | None = None,
        shuffle: bool = False,
        class_weight: Mapping[Label, float] | None = None,
        training: bool = False,
    ) -> tuple[Any, int | None]:
        """Encoded batches, and the steps in an epoch where the batches cannot tell."""
        batch_size = batch_size or self.plan.batch_size
        share = devices.replica_batch_size(batch_size, self.distribute_strategy)
        batches = pipelines.labelled_batches(x, y, sample_weight, self.label_set, share, shuffle)
        encode = partial(
            pipelines.encoded,
            features=self.features,
            training=training,
            static_shapes=self.jit_compile,
            class_weights=self.label_set.weights(class_weight) if class_weight else None,
        )
        return devices.spread(batches, encode, self.distribute_strategy, training)

    def _make_function(self, step_function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        if self.run_eagerly or self.steps_per_execution > 1:
            return super()._make_function(step_function)
        return _traced_once(step_function, self.distribute_strategy, self.jit_compile)

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        # A step that makes variables is traced twice, so make the metrics' ones without it.
        def measure() -> None:
            answers = tf.zeros((1, len(self.labels)))
            self.compute_metrics(None, answers if self.multi_label else answers[:, 0], answers)

        tf.function(lambda: self.distribute_strategy.run(measure)).get_concrete_function()

    def make_train_function(self, force: bool = False) -> None:
        if not self.optimizer.built:
            with self.distribute_strategy.scope():
                self.optimizer.build(self.trainable_variables)
        super().make_train_function(force)


def _traced_once(
    step: Callable[[Any], Any], strategy: devices.Strategy, jit_compile: bool
) -> Callable[[Any], Any]:
    """What Keras calls for each batch, traced once from the dataset's signature.

    Keras's own traces again as shapes change, and fails to gather logs from several machines.
    """
    traced: list[tuple[Any, Any]] = []

    def run(batch: Any) -> Any:
        logs = strategy.run(step, args=(batch,))
        return {name: strategy.experimental_local_results(logs[name])[0] for name in logs}

    def on_next_batch(batches: Any) -> Any:
        batch = next(batches)
        # `train_on_batch` passes a plain iterator.
        signature = getattr(batches, "element_spec", None) or tf.nest.map_structure(
            tf.type_spec_from_value, batch
        )
        for known, function in traced:
            if known is signature or known == signature:
                return function(batch)
        function = tf.function(run, autograph=False, jit_compile=jit_compile)
        traced.append((signature, function.get_concrete_function(signature)))
        return traced[-1][1](batch)

    return on_next_batch
