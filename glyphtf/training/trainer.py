"""Keras's `compile`, `fit` and `evaluate` on raw texts and labels."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from glyphtf import architectures
from glyphtf.architectures.base import Plan
from glyphtf.decisions.rule import DEFAULT_THRESHOLD
from glyphtf.errors import InputError
from glyphtf.features.base import Features
from glyphtf.forking import refuses_forks
from glyphtf.labels import ClassWeight, Label, LabelSet, as_rows
from glyphtf.layers.fusion import to_probabilities
from glyphtf.text import as_strings
from glyphtf.training import devices, pipelines
from glyphtf.training.optimizers.cosine import Annealed, cosine_schedule
from glyphtf.training.steps import traced_once


@refuses_forks
class TextTrainer(keras.Model):
    """The training half of `TextClassifier`.

    Its graph is the numeric `network` alone. The `features` and the labels are mapped over a
    `tf.data` pipeline, so that one path serves a CPU, XLA and a cluster.
    """

    train_function: Callable[[Any], Any] | None
    test_function: Callable[[Any], Any] | None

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

    def train_step(self, data: Any) -> dict[str, Any]:
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        with tf.GradientTape() as tape:
            y_pred = self(x, training=True)
            loss = self.compute_loss(x, y, y_pred, sample_weight, training=True)
            scaled_loss = self.optimizer.scale_loss(loss)
        if weights := self.trainable_weights:
            self.optimizer.apply(tape.gradient(scaled_loss, weights), weights)
        self._track_loss(loss, y)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def test_step(self, data: Any) -> dict[str, Any]:
        x, y, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
        y_pred = self(x, training=False)
        self._track_loss(self.compute_loss(x, y, y_pred, sample_weight, training=False), y)
        return self.compute_metrics(x, y, y_pred, sample_weight)

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        verbose: Any = "auto",
        callbacks: Sequence[keras.callbacks.Callback] | keras.callbacks.CallbackList | None = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool = True,
        class_weight: ClassWeight | None = None,
        sample_weight: Any = None,
        **kwargs: Any,
    ) -> keras.callbacks.History:
        """As in Keras, on raw texts and labels.

        `batch_size` and `epochs` default to the architecture's. `validation_split` holds out a
        random share of each label, not the tail. `class_weight` is keyed by label, or "balanced".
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
        y = _rereadable(y)
        steps_given = kwargs.get("steps_per_epoch")
        class_weights = self._class_weights(class_weight, x, y, sample_weight, steps_given)
        batches, steps = self._pipeline(
            x, y, sample_weight, batch_size, shuffle, class_weights, training=True
        )
        kwargs["steps_per_epoch"] = steps_given or steps
        if isinstance(callbacks, keras.callbacks.CallbackList):
            callbacks = callbacks.callbacks
        with cosine_schedule(getattr(self, "optimizer", None)) as schedule:
            return super().fit(
                batches,
                epochs=self.plan.epochs if epochs is None else epochs,
                verbose=verbose,
                callbacks=keras.tree.flatten([schedule, callbacks or []]),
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
        batch_spec = getattr(x, "element_spec", None)
        if not (isinstance(batch_spec, tuple) and self._is_encoded(batch_spec[0])):
            x, steps = self._pipeline(x, y, sample_weight, batch_size)
            kwargs["steps"] = kwargs.get("steps") or steps
        return super().evaluate(x, verbose=verbose, **kwargs)

    def train_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        class_weight: ClassWeight | None = None,
        return_dict: bool = False,
    ) -> Any:
        """As in Keras, on raw texts and labels."""
        if self._is_encoded(x):
            return super().train_on_batch(x, y, sample_weight, class_weight, return_dict)
        y = _rereadable(y)
        columns = pipelines.labelled_columns(x, y, sample_weight, self.label_set)
        class_weights = self._class_weights(class_weight, x, y, sample_weight)
        batch = self._encoder(class_weights, training=True)(*columns)
        return super().train_on_batch(*batch, return_dict=return_dict)

    def test_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, return_dict: bool = False
    ) -> Any:
        """As in Keras, on raw texts and labels."""
        if self._is_encoded(x):
            return super().test_on_batch(x, y, sample_weight, return_dict)
        columns = pipelines.labelled_columns(x, y, sample_weight, self.label_set)
        return super().test_on_batch(*self._encoder()(*columns), return_dict=return_dict)

    def predict_on_batch(self, x: Any) -> np.ndarray:
        """As in Keras, on raw texts."""
        return super().predict_on_batch(x) if self._is_encoded(x) else self.predict(x)

    def make_train_function(self, force: bool = False) -> None:
        if self.train_function is not None and not force:
            return
        self._build_metrics()
        if not self.optimizer.built:
            with self.distribute_strategy.scope():
                self.optimizer.build(self.trainable_variables)
        if self.run_eagerly or self.steps_per_execution > 1:
            super().make_train_function(force)
        else:
            self.train_function = self._traced(self.train_step)

    def make_test_function(self, force: bool = False) -> None:
        if self.test_function is not None and not force:
            return
        self._build_metrics()
        if self.run_eagerly or self.steps_per_execution > 1:
            super().make_test_function(force)
        else:
            self.test_function = self._traced(self.test_step)

    def get_compile_config(self) -> dict[str, Any]:
        config = super().get_compile_config()
        return config and {**config, "has_optimizer_state": self.optimizer.built}

    def compile_from_config(self, config: dict[str, Any]) -> None:
        # Keras would build the optimizer's slots, and then miss them in a finished model's file.
        recipe = architectures.get(self.architecture)  # importing it registers its losses
        config = keras.saving.deserialize_keras_object(config)
        has_state = config.pop("has_optimizer_state")
        own, stored = recipe.optimizer(), config["optimizer"]
        # The first release stored clcnn's optimizer as a plain Adam, known by its name.
        if isinstance(own, Annealed) and stored.name == own.name and isinstance(own, type(stored)):
            config["optimizer"] = own.from_config(stored.get_config())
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
        class_weights: np.ndarray | None = None,
        training: bool = False,
    ) -> tuple[Any, int | None]:
        """Encoded batches, and the steps in an epoch where the batches cannot tell."""
        batch_size = batch_size or self.plan.batch_size
        share = devices.replica_batch_size(batch_size, self.distribute_strategy)
        batches = pipelines.labelled_batches(x, y, sample_weight, self.label_set, share, shuffle)
        encode = self._encoder(class_weights, training)
        return devices.spread(
            batches, lambda part: part.map(encode).prefetch(2), self.distribute_strategy, training
        )

    def _encoder(
        self, class_weights: np.ndarray | None = None, training: bool = False
    ) -> Callable[..., pipelines.Columns]:
        return partial(
            pipelines.encode,
            features=self.features,
            training=training,
            static_shapes=self.jit_compile,
            class_weights=class_weights,
        )

    def _is_encoded(self, x: Any) -> bool:
        return isinstance(x, Mapping) and set(x) == set(self.network.input)

    def _class_weights(
        self,
        class_weight: ClassWeight | None,
        x: Any,
        y: Any,
        sample_weight: Any,
        steps: int | None = None,
    ) -> np.ndarray | None:
        if class_weight is None:
            return None
        count = partial(pipelines.count_labels, x, y, sample_weight, self.label_set, steps)
        return self.label_set.weights(class_weight, count)

    def _track_loss(self, loss: Any, targets: Any) -> None:
        """Weigh a batch by its texts. Keras goes by its first input, which may be flat."""
        tracker = next(metric for metric in self.metrics if metric.name == "loss")
        # Each replica's loss comes divided by their number, so that their gradients can be summed.
        replicas = self.distribute_strategy.num_replicas_in_sync
        tracker.update_state(loss * replicas, sample_weight=tf.shape(targets)[0])

    def _traced(self, step: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return traced_once(step, self.distribute_strategy, self.jit_compile)

    def _build_metrics(self) -> None:
        """A step that makes variables is traced twice, so make the metrics' ones without it."""

        def measure() -> None:
            answers = tf.zeros((1, len(self.labels)))
            self.compute_metrics(None, answers if self.multi_label else answers[:, 0], answers)

        tf.function(lambda: self.distribute_strategy.run(measure)).get_concrete_function()

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Nothing. Keras would average the replicas' first batches, whose shapes differ."""


def _rereadable(labels: Any) -> Any:
    """Labels that can be counted before they are encoded, even if they came from a generator."""
    return list(labels) if isinstance(labels, Iterator) else labels
