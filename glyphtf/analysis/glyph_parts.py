"""Which part of a glyph matters: hide each half and see what changes (Liu et al. 2017)."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from glyphtf import gdce, pretrained
from glyphtf.glyphs import FontSet, face_for
from glyphtf.inference.interface import Classifier
from glyphtf.layers.character_table import CharacterTable
from glyphtf.layers.glyph_render import GlyphRender
from glyphtf.layers.nesting import layers_in
from glyphtf.models import autoencoder, glyph_encoder
from glyphtf.text import as_strings, code_points

HALVES = ("left", "right", "top", "bottom")
_NOISE = 1e-4  # if hiding halves moves the evidence less, the model did not look at the glyph
# The relative distance within which a table's rows pass for a shipped encoder's.
_SAME_ENCODER = 0.5
# By the shape of a vector: the side of a bitmap, and a loader of the function between them.
_SHIPPED_ENCODERS: dict[tuple[int, ...], tuple[int, Callable[[], Any]]] = {
    (glyph_encoder.VECTOR_SIZE,): (glyph_encoder.GLYPH_SIZE, cache(pretrained.load_encoder)),
    (autoencoder.DIMENSIONS,): (autoencoder.GLYPH_SIZE, cache(lambda: gdce.load().embed)),
}


@dataclass(frozen=True)
class GlyphParts:
    """A glyph's bitmap, ink 255, and what is lost when each of its `HALVES` is hidden."""

    bitmap: np.ndarray
    halves: dict[str, float]

    @property
    def main_half(self) -> str:
        return max(self.halves, key=lambda half: abs(self.halves[half]))

    @property
    def heat(self) -> np.ndarray:
        """For each pixel, the sum of the two halves that cover it."""
        return np.tensordot([self.halves[half] for half in HALVES], _masks(len(self.bitmap)), 1)


def glyph_parts(
    model: Classifier,
    contexts: Mapping[str, str],
    evidence: Callable[[np.ndarray], np.ndarray],
) -> dict[str, GlyphParts]:
    """How far `evidence` falls for a text when half of one character's glyph is hidden.

    Args:
        model: If it does not look at glyphs, the result is empty.
        contexts: For each character, the text in which to hide it.
        evidence: From probabilities [texts, labels] to a number for each text.
    """
    views = _views(model.network, contexts, face_for("".join(model.character_counts)))
    if not views:
        return {}
    tables = list(views)
    run = _with_rows(lambda inputs: model.network(inputs)["probabilities"], tables)
    parts = {}
    for character, text in contexts.items():
        if any(character not in views[table] for table in tables):
            continue
        inputs = model.features.encode(code_points(as_strings([text])))
        variants = [
            _variants(table, inputs.values(), character, views[table][character][1])
            for table in tables
        ]
        scores = evidence(
            np.concatenate([run(inputs, rows) for rows in zip(*variants, strict=True)])
        )
        if np.ptp(scores) > _NOISE:
            falls = (scores[0] - scores[1:]).tolist()
            bitmap = views[tables[0]][character][0]
            parts[character] = GlyphParts(bitmap, dict(zip(HALVES, falls, strict=True)))
    return parts


def embedding_parts(encoder: keras.Model, characters: Iterable[str]) -> dict[str, GlyphParts]:
    """The paper's measure: how far, in L2, a character's vector moves when a half is hidden.

    Args:
        encoder: From code points to vectors, through one `GlyphRender`.
        characters: Those without a glyph are left out.
    """
    ((table, views),) = _views(encoder, characters).items()
    run = _with_rows(encoder, [table])
    parts = {}
    for character, (bitmap, rows) in views.items():
        point = tf.constant([ord(character)])
        variants = _variants(table, [point], character, rows)
        vectors = np.concatenate([run(point, (variant,)) for variant in variants])
        shifts = np.linalg.norm(vectors[1:] - vectors[0], axis=1).tolist()
        parts[character] = GlyphParts(bitmap, dict(zip(HALVES, shifts, strict=True)))
    return parts


def _masks(size: int) -> np.ndarray:
    down, across = np.indices((size, size)) < size // 2
    return np.stack([across, ~across, down, ~down])


def _whole_and_hidden(bitmaps: np.ndarray) -> np.ndarray:
    """[n, size, size] -> [n, 5, size, size]: each glyph, then without each half."""
    whole = bitmaps[:, None]
    return np.concatenate([whole, whole * ~_masks(bitmaps.shape[-1])], axis=1)


def _views(
    network: keras.Model, characters: Iterable[str], face: str | None = None
) -> dict[CharacterTable, dict[str, tuple[np.ndarray, np.ndarray]]]:
    """For each table of glyphs and character: its bitmap, and its five rows, whole and hidden."""
    views, wanted = {}, [ord(character) for character in characters]
    for table in layers_in(network, CharacterTable):
        points = np.intersect1d(table.code_points, wanted).astype("int32")
        if len(points) and (found := _redrawn(table, points, face)):
            views[table] = dict(zip(map(chr, points), zip(*found, strict=True), strict=True))
    return views


def _redrawn(
    table: CharacterTable, points: np.ndarray, face: str | None
) -> tuple[np.ndarray, np.ndarray] | None:
    """Bitmaps and their five rows, if the table holds bitmaps or a shipped encoder's vectors."""
    rows = _rows(table, points)[1:]
    if isinstance(table, GlyphRender):
        return rows.astype("uint8"), _whole_and_hidden(rows)
    if rows.shape[1:] not in _SHIPPED_ENCODERS:
        return None
    size, load = _SHIPPED_ENCODERS[rows.shape[1:]]
    bitmaps = FontSet(face=face).render(points, size)
    flat = _whole_and_hidden(bitmaps).reshape(-1, size, size, 1) / np.float32(255)
    vectors = np.reshape(load()(flat), (len(points), 1 + len(HALVES), -1))
    # A frozen table does not say what filled it: a user's own encoder or font gives other rows.
    if np.linalg.norm(vectors[:, 0] - rows) > _SAME_ENCODER * np.linalg.norm(vectors[:, 0]):
        return None
    return bitmaps, rows[:, None] + vectors - vectors[:, :1]


def _rows(table: CharacterTable, points: np.ndarray) -> np.ndarray:
    """The table's default row, then those of `points`."""
    return tf.gather(table.rows, [0, *np.searchsorted(table.code_points, points) + 1]).numpy()


def _variants(
    table: CharacterTable, inputs: Iterable[tf.Tensor], character: str, rows: np.ndarray
) -> list[tuple[tf.Tensor, tf.Tensor]]:
    """Keys and rows of small tables that serve `inputs`, with each of `rows` for `character`."""
    numbers = [np.ravel(values) for values in inputs if values.dtype.is_integer]
    points = np.intersect1d(table.code_points, np.concatenate([[ord(character)], *numbers]))
    variants = np.repeat(_rows(table, points)[None], len(rows), axis=0)
    variants[:, np.searchsorted(points, ord(character)) + 1] = rows
    # The table still believes in its full size, so a last key keeps its search within these.
    keys = tf.constant(np.append(points, np.inf), table.keys.dtype)
    return [(keys, tf.constant(variant)) for variant in variants]


def _with_rows(network: Callable[[Any], Any], tables: list[CharacterTable]) -> Callable[..., Any]:
    """Run the network with other contents in its tables, which stay as they are."""

    def run(inputs: Any, contents: Any) -> Any:
        with keras.StatelessScope(initialize_variables=False) as scope:
            for table, (keys, rows) in zip(tables, contents, strict=True):
                scope.add_update((table.keys, keys))
                scope.add_update((table.rows, rows))
            return network(inputs)

    return tf.function(run, autograph=False, reduce_retracing=True)
