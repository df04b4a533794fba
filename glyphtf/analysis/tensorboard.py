"""A TensorBoard callback that also shows the confusion matrix and the glyphs."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from PIL import Image

from glyphtf.files import FilePath
from glyphtf.glyphs import FontSet
from glyphtf.labels import as_rows
from glyphtf.models.inference import character_layers
from glyphtf.text import as_strings
from glyphtf.training import pipelines

_TEXTS = 5000
_PROJECTED_TEXTS = 1000
_CHARACTERS = 4096
_SPRITE = 32
_SHOWN_LENGTH = 80


class TensorBoard(keras.callbacks.TensorBoard):
    """Keras's callback for a `TextClassifier`, with a confusion matrix and a projector.

    Curves and the matrix are written after each epoch. When training ends, the projector gets the
    commonest training characters, drawn as glyphs, and some of the validation texts.

    Args:
        log_dir: The folder to give to `tensorboard --logdir`.
        validation_data: Texts and labels, for the matrix. Up to 5,000 of them are used.
        **kwargs: As for `keras.callbacks.TensorBoard`.
    """

    def __init__(
        self,
        log_dir: FilePath = "logs",
        validation_data: tuple[Iterable[str], Iterable[Any]] | None = None,
        **kwargs: Any,
    ):
        super().__init__(os.fspath(log_dir), **{"write_graph": False, **kwargs})
        self.texts: list[bytes] = []
        self.labels: list[Any] = []
        if validation_data is not None:
            self.show(*validation_data)

    def show(self, texts: Iterable[str], labels: Iterable[Any]) -> None:
        """Take some of these texts for the matrix and the projector."""
        strings, rows = as_strings(texts).numpy(), as_rows(labels)
        pipelines.check_lengths(strings, rows)
        shown = np.random.default_rng(0).permutation(len(rows))[:_TEXTS]
        self.texts, self.labels = list(strings[shown]), [rows[row] for row in shown]

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        super().on_epoch_end(epoch, logs)
        if self.texts:
            self.write_confusion(self.labels, self.model.predict_batches(self.texts), epoch)

    def write_confusion(self, labels: list[Any], batches: Iterable[np.ndarray], epoch: int) -> None:
        """Draw the matrix of some texts' labels, and batches of their probabilities."""
        # Imported late: Matplotlib would slow every training.
        from glyphtf.analysis.metrics import Outcome
        from glyphtf.analysis.plots import confusion_image

        outcome = Outcome.of(self.model.label_set, self.model.decisions, labels, batches)
        with self._image_writer.as_default(step=epoch):
            tf.summary.image("confusion_matrix", confusion_image(outcome.confusion())[None])
        self._image_writer.flush()

    def on_train_end(self, logs: Any = None) -> None:
        from tensorboard.plugins import projector

        # TensorBoard looks for a projector only in folders that hold events.
        folder = Path(self.log_dir) / "train"
        folder.mkdir(parents=True, exist_ok=True)
        config = projector.ProjectorConfig()
        self._project_characters(config, folder)
        if self.texts:
            texts = self.texts[:_PROJECTED_TEXTS]
            shown = [text.decode(errors="replace") for text in texts]
            columns = {"text": shown, "label": self.labels[:_PROJECTED_TEXTS]}
            _add_embedding(config, folder, "texts", self.model.embed(texts), columns)
        projector.visualize_embeddings(str(folder), config)
        super().on_train_end(logs)

    @cached_property
    def _image_writer(self) -> tf.summary.SummaryWriter:
        # In a folder of its own: TensorBoard may follow only the newest file of a folder.
        return tf.summary.create_file_writer(str(Path(self.log_dir) / "confusion"))

    def _project_characters(self, config: Any, folder: Path) -> None:
        counts = Counter(self.model.character_counts)
        characters = [character for character, _ in counts.most_common(_CHARACTERS)]
        has_vectors = character_layers(self.model.network) or self.model.features.glyphs()
        # A model without character vectors still has one for a text of one character.
        vectors = (self.model.embed_characters if has_vectors else self.model.embed)(characters)
        columns: dict[str, Sequence[Any]] = {
            "character": characters,
            "code point": [f"U+{ord(character):04X}" for character in characters],
            "count": [counts[character] for character in characters],
        }
        sprite = _add_embedding(config, folder, "characters", vectors, columns).sprite
        sprite.image_path = "glyphs.png"
        sprite.single_image_dim.extend([_SPRITE, _SPRITE])
        _sprite_sheet(characters).save(folder / sprite.image_path)


def _add_embedding(
    config: Any, folder: Path, name: str, vectors: np.ndarray, columns: Mapping[str, Sequence[Any]]
) -> Any:
    embedding = config.embeddings.add(
        tensor_name=name, tensor_path=f"{name}.tsv", metadata_path=f"{name}_metadata.tsv"
    )
    np.savetxt(folder / embedding.tensor_path, vectors, "%.5g", "\t")
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    lines = ["\t".join(map(_cell, row)) + "\n" for row in rows]
    (folder / embedding.metadata_path).write_text("".join(lines), encoding="utf-8")
    return embedding


def _cell(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return " ".join(text[:_SHOWN_LENGTH].split()) or "␣"


def _sprite_sheet(characters: list[str]) -> Image.Image:
    """Black glyphs on white, row by row in a square."""
    side = math.ceil(math.sqrt(len(characters)))
    cells = np.zeros((side * side, _SPRITE, _SPRITE), "uint8")
    fonts = FontSet.for_text("".join(characters))
    cells[: len(characters)] = fonts.render(map(ord, characters), _SPRITE)
    sheet = cells.reshape(side, side, _SPRITE, _SPRITE).swapaxes(1, 2)
    return Image.fromarray(255 - sheet.reshape(side * _SPRITE, -1))
