"""`TextClassifier`: a Keras model that takes raw text."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from itertools import islice
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from glyphtf import architectures, serving
from glyphtf.analysis.explanations import Explanation, explain
from glyphtf.architectures.base import Plan, Setup
from glyphtf.decisions import fitting, tuning
from glyphtf.decisions.answers import Answers, ranked
from glyphtf.decisions.rule import DEFAULT_CONFIDENCE, DecisionRule
from glyphtf.decisions.selection import texts_at_once
from glyphtf.errors import InputError
from glyphtf.features.base import Features
from glyphtf.files import FilePath, replacing
from glyphtf.forking import refuses_forks
from glyphtf.glyphs import FontPath, FontSet
from glyphtf.inference.predictor import Predictor, collect, on_strings
from glyphtf.labels import Label, LabelSet, as_rows
from glyphtf.layers.nesting import layers_in
from glyphtf.limits import MAX_TEXT_BYTES
from glyphtf.models.head import FUSION
from glyphtf.models.inference import character_layers
from glyphtf.reading.restoring import Restored
from glyphtf.storage import format1
from glyphtf.storage.claims import check_claims
from glyphtf.text import as_strings, code_points, normalize, script_sample
from glyphtf.training import calibration, pipelines
from glyphtf.training.estimate import Estimate
from glyphtf.training.trainer import TextTrainer

FORMAT_VERSION = 2
_LEAST_SHARE_READ = 0.75  # of a corpus's characters; a maximum length that cuts more is reported

logger = logging.getLogger("glyphtf")


@keras.saving.register_keras_serializable("glyphtf")
@refuses_forks
class TextClassifier(TextTrainer):
    """A numeric `network`, with the `features` and `labels` that connect it to raw text.

    Make one with `from_corpus` or `glyphtf.train`. `fit`, `evaluate` and `predict` take lists,
    arrays, Series and `tf.data` datasets of strings and labels.
    """

    def __init__(
        self,
        network: keras.Model,
        features: Features,
        label_set: LabelSet,
        architecture: str,
        plan: Plan,
        character_counts: Mapping[str, int],
        decisions: DecisionRule | None = None,
        **kwargs: Any,
    ):
        super().__init__(network, features, label_set, architecture, plan, **kwargs)
        # Bypass Keras's tracking, which would walk thousands of entries at every save.
        object.__setattr__(self, "character_counts", dict(character_counts))
        self.decisions = decisions or DecisionRule.default(len(label_set), label_set.multi_label)
        self._predictor = Predictor(features, network, self.is_portable)
        self.estimate: Estimate | None = None
        """What `glyphtf.train` expects it to score on new text. It is not saved."""
        self.built = True

    @classmethod
    def from_corpus(
        cls,
        texts: Iterable[str],
        labels: Iterable[Any],
        architecture: str = architectures.DEFAULT,
        *,
        fonts: Sequence[FontPath] | FontPath | None = None,
        face: str | None = None,
        characters: Iterable[str] | None = None,
        max_length: int | None = None,
        examples: int | None = None,
        label_set: LabelSet | None = None,
        base: "TextClassifier | None" = None,
        **options: Any,
    ) -> Self:
        """Build and compile an untrained model, fixing its labels, vocabulary and length.

        Args:
            texts: The training texts.
            labels: A label for each text, or a list of labels for each.
            architecture: A key of `glyphtf.architectures.ARCHITECTURES`.
            fonts: Font files in fallback order. The default is Noto Sans CJK.
            face: JP, KR, SC, TC or HK. By default it follows the script of the texts.
            characters: Keep glyphs for these alone, instead of all that the fonts have.
            max_length: How many characters of a text to read.
            examples: The size of the whole corpus, if `texts` is a sample of it.
            label_set: The labels of the whole corpus, if `texts` is a sample of it.
            base: A trained model to start from. It decides the architecture and the glyphs, and
                keeps its labels; new ones are added after them.
            **options: The architecture's own options.
        """
        if keras.backend.backend() != "tensorflow":
            raise InputError(
                "Reading text needs KERAS_BACKEND=tensorflow. Only the layers run on others."
            )
        architecture = base.architecture if base else architecture
        recipe = architectures.get(architecture)
        architectures.check_options(architecture, options)
        if base:
            check_fine_tuning([*options.values(), fonts, face, characters, max_length])
            max_length = base.features.max_length
        strings, rows = as_strings(texts), as_rows(labels)
        pipelines.check_lengths(strings, rows)
        label_set = label_set or LabelSet.from_rows(rows, base and base.label_set)
        points = code_points(strings)
        if not len(points.flat_values):
            raise InputError("Every text is empty.")
        if max_length is not None and not 1 <= max_length <= MAX_TEXT_BYTES:
            raise InputError(
                f"The maximum length must be from 1 to {MAX_TEXT_BYTES:,}, not {max_length}."
            )
        setup = Setup(
            points=points,
            targets=label_set.encode(rows),
            examples=examples or len(rows),
            label_count=len(label_set),
            multi_label=label_set.multi_label,
            fonts=FontSet.for_text(script_sample(points), fonts, face),
            characters=None if characters is None else "".join(characters),
            max_length=max_length,
        )
        counts = Counter({chr(point): count for point, count in setup.frequencies.items()})
        if base:
            start = base.portable_copy()
            features, network = recipe.extend(setup, start.features, start.network)
            counts.update(base.character_counts)
        else:
            parts = {name: options[name].network for name in recipe.parts if options.get(name)}
            features, network = recipe.build(setup, **options | parts)
        model = cls(network, features, label_set, architecture, recipe.plan(setup), counts)
        if label_set.multi_label:
            model.decisions = fitting.starting_rule(setup.targets, base and base.decisions)
        if base and base.decisions.is_tuned:
            _warn_of_lost_tuning("Fine-tuning")
        _report_unread(setup, features, counts if character_layers(network) else ())
        model.compile()
        return model

    @property
    def decisions(self) -> DecisionRule:
        """The rule from probabilities to answers. It is immutable: assign another to change it."""
        return self._decisions

    @decisions.setter
    def decisions(self, rule: DecisionRule) -> None:
        if (len(rule.thresholds), rule.multi_label) != (len(self.label_set), self.multi_label):
            raise InputError(
                f"Expected a rule with {len(self.label_set)} thresholds and multi_label="
                f"{self.multi_label}, but got {len(rule.thresholds)} and {rule.multi_label}."
            )
        self._decisions = rule

    @property
    def is_tuned(self) -> bool:
        """Whether no answer means "unsure"."""
        return self.decisions.is_tuned

    @property
    def is_portable(self) -> bool:
        """Whether it is in float32 and on one device already, as a `portable_copy` is."""
        layers = layers_in(self.network)
        in_float32 = all(layer.compute_dtype == "float32" for layer in layers)
        return in_float32 and self.distribute_strategy.num_replicas_in_sync == 1

    def predict(
        self, x: Any, batch_size: int | None = None, verbose: Any = None, steps: int | None = None
    ) -> np.ndarray:
        """Probabilities, [texts, labels], in the order of `labels`."""
        return collect(self._predictor.probabilities, islice(self._batches(x, batch_size), steps))

    def predict_batches(self, texts: Any) -> Iterator[np.ndarray]:
        """`predict` a batch at a time, for when texts times labels is too much to hold."""
        return (self._predictor.probabilities(batch).numpy() for batch in self._batches(texts))

    def _batches(self, texts: Any, batch_size: int | None = None) -> Iterator[tf.Tensor]:
        batch_size = batch_size or pipelines.prediction_batch_size(self.features, self.label_set)
        return pipelines.text_batches(texts, batch_size)

    def classify(self, texts: Iterable[str], k: int | None = None) -> Answers:
        """For each text, the labels that `decisions` selects, with their probabilities.

        That is the likeliest label, or for a multi-label model each that reaches its threshold.
        Where a tuned model is unsure, the list is empty.

        Args:
            k: List the `k` likeliest labels instead, whatever the thresholds.
        """
        if k is not None and k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        names, answers = self.label_set.names, []
        for outputs in self.predict_outputs(texts):
            answers += ranked(names, outputs["probabilities"], outputs.get("selected"), k)
        return answers

    def embed(self, texts: Iterable[str]) -> np.ndarray:
        """A vector for each text, [texts, d]: what the network's last layers see."""
        return collect(self._predictor.embeddings, pipelines.text_batches(texts))

    def embed_characters(self, characters: Iterable[str]) -> np.ndarray:
        """A vector for each character, [characters, d]; a fused model's encoders side by side."""
        layers, characters = character_layers(self.network), list(characters)
        points = [
            ord(normal if len(normal) == 1 else character)
            for character, normal in zip(characters, normalize(characters), strict=True)
        ]
        if layers:
            return np.concatenate([layer.encode(points) for layer in layers], axis=1)
        if not (glyphs := self.features.glyphs()):
            raise InputError(f"This {self.architecture} model has no character vectors.")
        known, vectors = glyphs
        rows = np.minimum(np.searchsorted(known, points), len(known) - 1)
        return (vectors[rows] * (known[rows] == points)[:, None]).astype("float32")

    def restore(self, texts: Iterable[str]) -> list[str]:
        """The texts as this model reads them: as typed, but with their disguises undone."""
        return [restored.text for restored in self.restore_with_changes(texts)]

    def restore_with_changes(self, texts: Iterable[str]) -> list[Restored]:
        """`restore`, with the spans that changed and how sure that is."""
        return self._predictor.restorer(texts)

    def predict_outputs(self, texts: Iterable[str]) -> Iterator[dict[str, np.ndarray]]:
        """A batch at a time, an export's `probabilities`, `disguise` and any `selected`."""
        size = pipelines.prediction_batch_size(self.features, self.label_set)
        decide = self._predictor.decided(self.decisions)
        for batch in self._batches(texts, min(size, texts_at_once(self.decisions))):
            yield {name: output.numpy() for name, output in decide(batch).items()}

    def explain(self, text: str, label: Label | None = None) -> Explanation:
        """Which characters, and which parts of their glyphs, speak for the likeliest label."""
        return explain(self, text, label)

    def calibrate(self, texts: Iterable[str], labels: Iterable[Any]) -> None:
        """Fit the fusion weights and the temperature on texts that the model did not train on.

        A multi-label model's thresholds are fitted too. Any tuning is dropped.
        """
        strings, rows = as_strings(texts), as_rows(labels)
        targets = self.label_set.encode(rows)
        pipelines.check_lengths(strings, targets)
        part = calibration.fusion_inputs(self.network)
        run = on_strings(self.features, lambda inputs, _: part(inputs))
        inputs = collect(run, pipelines.text_batches(strings))
        calibration.fit_scales(self.network.get_layer(FUSION), inputs, targets)
        self._drop_tuning("Calibrating")
        self.fit_thresholds(strings, rows)

    def fit_thresholds(self, texts: Iterable[str], labels: Iterable[Any]) -> None:
        """Give a multi-label model the thresholds with the best micro-F1, in place of any tuning.

        Use texts that the model did not train on. A single-label model is left as it is.
        """
        if self.multi_label:
            probabilities, targets = self.predict(texts), self.label_set.encode(as_rows(labels))
            pipelines.check_lengths(probabilities, targets)
            self._drop_tuning("Fitting thresholds")
            self.decisions = fitting.fit_thresholds(self.decisions, probabilities, targets)

    def tune(
        self,
        texts: Iterable[str],
        labels: Iterable[Any],
        *,
        precision: float | None = None,
        recall: float | None = None,
        only: Iterable[Label] | Label | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
        overlap: bool = False,
    ) -> tuning.Tuning:
        """Set thresholds that reach a precision or a recall on new text, and return their cost.

        A label whose precision cannot be promised is never answered. If that is so of every label
        asked for, or if a recall cannot be promised, the model is left as it is and an
        `InputError` says why.

        Args:
            texts: Like those that the model will meet, and not ones that it trained on.
            labels: A label for each text, or a list of labels for each.
            precision: The share of each label's answers that must be right.
            recall: Or the share of each label's texts that must be found.
            only: The labels to tune; by default all. Another label keeps any target that it has,
                and its threshold is fitted again on these texts.
            confidence: For each label, the chance that it meets the target on new text.
            overlap: Let two exclusive labels that are both tuned for recall be answered together.
        """
        result = tuning.tune(self, texts, labels, precision, recall, only, confidence, overlap)
        self.decisions = result.rule
        return result

    def make_train_function(self, force: bool = False) -> None:
        self._drop_tuning("Training")  # both `fit` and `train_on_batch` come through here
        super().make_train_function(force)

    def _drop_tuning(self, cause: str) -> None:
        if self.decisions.is_tuned:
            self.decisions = self.decisions.untuned()
            _warn_of_lost_tuning(cause)

    def save(self, filepath: FilePath, overwrite: bool = True, **kwargs: Any) -> None:
        """Write a `.keras` file. One that is already there survives any failure."""
        if not overwrite and Path(filepath).exists():
            raise FileExistsError(filepath)
        with replacing(filepath) as temporary:
            super().save(temporary, **kwargs)

    def export(self, filepath: FilePath, format: str | None = None, verbose: Any = None) -> Path:
        """Write a text-in, label-out model for serving, and return its path.

        Args:
            format: "tf_saved_model" publishes `filepath`/<next version>; "onnx" writes that file.
                By default it is ONNX if the name ends in .onnx.
            verbose: Whether to print where it went.
        """
        is_named_onnx = Path(filepath).suffix.lower() == ".onnx"
        format = format or ("onnx" if is_named_onnx else "tf_saved_model")
        if format not in serving.FORMATS:
            raise InputError(
                f"Only a SavedModel and ONNX can read text. For {format}, export `network`."
            )
        model = self if self.is_portable else self.portable_copy()
        path = serving.FORMATS[format](model.finished(), filepath)
        if verbose:
            print(f"Saved {path}.")
        return path

    def with_parts(self, features: Features, network: keras.Model) -> Self:
        """A compiled classifier with these in place of its own."""
        rest = self.label_set, self.architecture, self.plan, self.character_counts, self.decisions
        model = type(self)(network, features, *rest)
        model.compile()
        return model

    def finished(self) -> Self:
        """A model that gives the same answers faster, or this one if there is none."""
        features, network = architectures.get(self.architecture).finish(self.features, self.network)
        return self if network is self.network else self.with_parts(features, network)

    def portable_copy(self) -> Self:
        """An independent copy in float32, whatever precision and devices trained this model."""
        config = json.loads(json.dumps(self.get_config()), object_hook=_in_float32)
        copy = self.from_config(config)
        copy.network.set_weights(self.network.get_weights())
        copy.features.copy_from(self.features)
        copy.compile()
        return copy

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "format_version": FORMAT_VERSION,
            "network": keras.saving.serialize_keras_object(self.network),
            "features": keras.saving.serialize_keras_object(self.features),
            "labels": self.labels,
            "multi_label": self.multi_label,
            "architecture": self.architecture,
            "plan": asdict(self.plan),
            "character_counts": [list(pair) for pair in self.character_counts.items()],
            "decisions": self.decisions.get_config(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"The model has format {config['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade glyphtf."
            )
        check_claims(config)
        if config["format_version"] == 1:
            config = format1.upgraded(config)
        network = keras.saving.deserialize_keras_object(config["network"])
        scored, named = network.output["probabilities"].shape[1], len(config["labels"])
        if scored != named:
            raise InputError(f"The model is damaged: it scores {scored} labels but names {named}.")
        features = config["features"]
        if not isinstance(features, Features):  # a migration may have built them already
            features = keras.saving.deserialize_keras_object(features)
        return cls(
            network,
            features,
            LabelSet(tuple(config["labels"]), config["multi_label"]),
            config["architecture"],
            Plan(**{field.name: config["plan"][field.name] for field in fields(Plan)}),
            dict(config["character_counts"]),
            DecisionRule.from_config(config["decisions"]),
            name=config["name"],
        )


def check_fine_tuning(options: Iterable[Any]) -> None:
    if any(option is not None for option in options):
        raise InputError("Fine-tuning keeps the model's glyphs, length and options. Omit them.")


def _warn_of_lost_tuning(cause: str) -> None:
    logger.warning("%s drops the tuned thresholds, which no longer hold. Tune again.", cause)


def _in_float32(config: dict[str, Any]) -> dict[str, Any]:
    is_policy = config.get("class_name") == "DTypePolicy"
    return {**config, "config": {"name": "float32"}} if is_policy else config


def _report_unread(setup: Setup, features: Features, characters: Iterable[str]) -> None:
    if missing := setup.fonts.missing(characters):
        logger.warning(
            "Characters that no font has: %d, such as %s. Their shapes are blank.",
            len(missing),
            ", ".join(f"{c!r} (U+{ord(c):04X})" for c in missing[-5:]),
        )
    lengths = setup.points.row_lengths().numpy()
    read = np.minimum(lengths, features.max_length or lengths).sum() / lengths.sum()
    if read < _LEAST_SHARE_READ:
        logger.warning(
            "The model reads the first %d characters of a text, %.0f%% of this corpus. "
            "Raise the maximum length to read more.",
            features.max_length,
            100 * read,
        )
