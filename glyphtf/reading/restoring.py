"""Texts as they were probably meant. What needs no mending stays exactly as it was typed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.graph import normalizing, vectors
from glyphtf.reading import spelling
from glyphtf.reading.changes import Change, Restored
from glyphtf.reading.pipeline import Pipeline
from glyphtf.reading.reader import AS_TYPED
from glyphtf.reading.scripts import MARK
from glyphtf.reading.tidying import tidied
from glyphtf.text import as_bytes

__all__ = ["Restored", "Restorer"]

_CHARACTERS_AT_ONCE = 200_000
_NUMBERS = tf.TensorSpec([None], tf.int32)


class Restorer:
    """Runs a pipeline, and follows what it changed back to the characters that were typed."""

    def __init__(self, pipeline: Pipeline):
        self._pipeline = pipeline

    def __call__(self, texts: Iterable[str]) -> list[Restored]:
        texts = [text.decode(errors="replace") for text in as_bytes(texts)]
        ends = np.cumsum([len(text) + 1 for text in texts], dtype=int)
        starts = np.unique(ends // _CHARACTERS_AT_ONCE, return_index=True)[1].tolist()
        batches = (texts[start:stop] for start, stop in pairwise([*starts, len(texts)]))
        return [restored for batch in batches for restored in self._restore(batch)]

    def _restore(self, texts: list[str]) -> Iterator[Restored]:
        joined = "".join(texts)
        text_splits = np.array([0, *accumulate(map(len, texts))], "int32")
        points = np.frombuffer(joined.encode("utf-32-le"), "<i4")
        # A cluster normalises by itself: a character, with any that compose with it or vanish.
        begins_cluster = np.append(~normalizing.joins_previous(points), True)
        begins_cluster[text_splits] = True
        clusters = np.flatnonzero(begins_cluster).astype("int32")
        first_clusters = np.searchsorted(clusters, text_splits).astype("int32")
        outputs = self._graph(points, clusters, first_clusters)
        normal, normal_splits, *trace = (output.numpy() for output in outputs)
        edits = _edits(*trace)

        changes: list[list[Change]] = [[] for _ in texts]
        for start, stop, meant, sure in _in_clusters(edits, normal, normal_splits, clusters):
            row = int(np.searchsorted(text_splits, start, side="right")) - 1
            offset, typed = int(text_splits[row]), joined[start:stop]
            changes[row].append(Change(start - offset, stop - offset, typed, meant, sure))
        for text, own in zip(texts, changes, strict=True):
            own = spelling.in_the_script_of(text, own)
            yield Restored.of(text, tidied(text, own) if self._pipeline.tables else own)

    @cached_property
    def _graph(self) -> Any:
        def run(
            points: tf.Tensor, clusters: tf.Tensor, first_clusters: tf.Tensor
        ) -> list[tf.Tensor]:
            normal = normalizing.normalized(vectors.ragged(points, clusters))
            splits = vectors.take(normal.row_splits, first_clusters)
            trace = self._pipeline.trace(vectors.ragged(normal.flat_values, splits))
            return [normal.flat_values, normal.row_splits, *trace[:-1], *trace.reading]

        return tf.function(run, autograph=False).get_concrete_function(*[_NUMBERS] * 3)


class _Edits(NamedTuple):
    """The normalised positions that changed, what each became, and how surely."""

    positions: np.ndarray
    replacements: list[str]
    probabilities: list[float]


def _edits(
    kept: np.ndarray,
    substituted: np.ndarray,
    splits: np.ndarray,
    replaced: np.ndarray,
    at: np.ndarray,
    meant: np.ndarray,
    probabilities: np.ndarray,
) -> _Edits:
    """From the columns of a `Trace`."""
    at, meant, probabilities = (column[meant != AS_TYPED] for column in (at, meant, probabilities))
    read, sure = substituted.copy(), np.ones(len(substituted))
    read[at], sure[at] = meant, probabilities
    changed = np.union1d(replaced, np.searchsorted(splits, at, side="right") - 1)
    marks_before = np.searchsorted(np.flatnonzero(substituted == MARK), splits[changed])
    bounds = list(zip(splits[changed].tolist(), splits[changed + 1].tolist(), strict=True))
    characters, sures = _as_string(read), sure.tolist()
    return _Edits(
        positions=kept[changed] - marks_before,
        replacements=[characters[start:stop].replace("\0", "") for start, stop in bounds],
        probabilities=[min(sures[start:stop], default=1.0) for start, stop in bounds],
    )


def _in_clusters(
    edits: _Edits, normal: np.ndarray, normal_splits: np.ndarray, clusters: np.ndarray
) -> Iterator[tuple[int, int, str, float]]:
    """The edits as (start, stop, meant, probability) among the raw characters.

    Args:
        normal_splits, clusters: Where each cluster begins in `normal`, and in the raw text.
    """
    positions, replacements, probabilities = edits
    characters, at = _as_string(normal), positions.tolist()
    cluster_of_edit = np.searchsorted(normal_splits, positions, side="right") - 1
    edited, first_edits = np.unique(cluster_of_edit, return_index=True)
    with_next = np.column_stack([edited, edited + 1])
    spans = zip(
        clusters[with_next].tolist(),
        normal_splits[with_next].tolist(),
        pairwise([*first_edits.tolist(), len(at)]),
        strict=True,
    )
    for (start, stop), (normal_start, normal_stop), (first, last) in spans:
        if stop - start == normal_stop - normal_start:
            for edit in range(first, last):
                typed = start + at[edit] - normal_start
                yield typed, typed + 1, replacements[edit], probabilities[edit]
            continue
        pieces = list(characters[normal_start:normal_stop])
        for edit in range(first, last):
            pieces[at[edit] - normal_start] = replacements[edit]
        # One of the three dots of … is not worth changing it for.
        if stop - start > 1 or len("".join(pieces)) <= 1:
            yield start, stop, "".join(pieces), min(probabilities[first:last])


def _as_string(points: np.ndarray) -> str:
    return points.astype("<i4").tobytes().decode("utf-32-le")
