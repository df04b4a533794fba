"""Counting a corpus's n-grams, and choosing and weighting those that a model keeps."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy import sparse

from glyphtf.features import views
from glyphtf.reading.variants import variant_pairs

_COUNTED_CHARACTERS = 8_000_000
_KOREAN_SHARE = 0.02
# What an n-gram that says nothing of the labels keeps, against 2 for one that decides them.
_LEAST_EVIDENCE = 0.04


class Vocabulary(NamedTuple):
    """Rows of (form, the form to read it as), then an entry per n-gram, the commonest first."""

    variants: np.ndarray
    keys: np.ndarray
    counts: np.ndarray
    importance: np.ndarray

    def characters(self) -> tuple[np.ndarray, np.ndarray]:
        """The single characters, the mark among them, and their counts."""
        single = (self.keys > 0) & (self.keys < views.BASE)
        return self.keys[single], self.counts[single]


def count_ngrams(
    points: tf.RaggedTensor, targets: np.ndarray, size: int, base: Vocabulary | None = None
) -> Vocabulary:
    """The `size` n-grams found in most texts, after all those of `base`, which keep their places.

    Args:
        points: The normalised texts. A large corpus is sampled.
        targets: For each text its label's position, or a row of 0 and 1.
    """
    if (share := _COUNTED_CHARACTERS / len(points.flat_values)) < 1:
        sample = np.random.default_rng(0).permutation(len(targets))[: int(share * len(targets)) + 1]
        points, targets = tf.gather(points, sample), targets[sample]
    characters, occurrences = np.unique(points.flat_values, return_counts=True)
    preferred = characters[np.argsort(-occurrences, kind="stable")]
    known = base.characters()[0] if base else preferred[:0]
    variants = variant_pairs(np.concatenate([known, preferred]))
    text = views.marked(points, views.form_table(variants))
    is_korean = views.is_syllable(text.symbols.numpy()).mean() > _KOREAN_SHARE

    labels = _label_shares(targets)
    counted = [
        _count_view(view, keys.numpy(), text, labels)
        for view, keys in enumerate(views.keys(text.symbols, is_korean))
    ]
    keys, counts, importance, texts, view = map(np.concatenate, zip(*counted, strict=True))
    # The key breaks ties: the order of appearance would favour a sorted corpus's first labels.
    kept = np.lexsort((keys % 1009, view == views.CHARACTER_VIEWS - 1, -texts))[:size]
    found = Vocabulary(variants, keys[kept], counts[kept], importance[kept])
    return _appended(base, found) if base else found


def _label_shares(targets: np.ndarray) -> sparse.csr_array:
    """[texts, labels], each row summing to one. Having no label counts as one more label."""
    if targets.ndim == 1:
        return sparse.csr_array((np.ones(len(targets)), (np.arange(len(targets)), targets)))
    present = np.column_stack([targets, ~targets.any(axis=1)])
    return sparse.csr_array(present / present.sum(axis=1, keepdims=True))


def _count_view(
    view: int, keys: np.ndarray, text: views.Marked, labels: sparse.csr_array
) -> tuple[np.ndarray, ...]:
    """One view's keys and, for each, its count, importance, number of texts and view."""
    symbols, length = text.symbols.numpy(), views.LENGTHS[view]
    wanted = keys != 0
    for offset in range(1, length - 1):
        wanted &= np.roll(symbols, -offset) != views.MARK
    if view == views.SKELETON_VIEW:
        wanted = views.is_syllable(symbols) | views.is_syllable(np.roll(symbols, -1))
    distinct, numbers, counts = (part.numpy() for part in tf.unique_with_counts(keys[wanted]))
    occurs = sparse.csr_array(
        (np.ones(len(numbers), bool), (numbers, text.rows.numpy()[wanted])),
        shape=(len(distinct), labels.shape[0]),
    )
    texts = np.diff(occurs.indptr)
    idf = 1 + np.log((1 + labels.shape[0]) / (1 + texts))
    importance = idf**0.75 * (_LEAST_EVIDENCE + _evidence(occurs @ labels, texts, labels)) ** 0.4
    return distinct, counts, importance, texts, np.full(len(distinct), view)


def _evidence(
    together: sparse.csr_array, texts: np.ndarray, labels: sparse.csr_array
) -> np.ndarray:
    """How far each n-gram's labels are from the corpus's: a KL divergence, scaled to about 0..2.

    The n-gram's distribution is smoothed by one imaginary text with the corpus's own.
    """
    prior = labels.mean(axis=0)
    cells = together.tocoo()
    smoothing = 1 / (texts + 1)
    share = (cells.data + prior[cells.col]) * smoothing[cells.row]
    met = np.bincount(cells.row, share * np.log(share / prior[cells.col]), len(texts))
    unmet = 1 - np.bincount(cells.row, prior[cells.col], len(texts))
    divergence = met + unmet * smoothing * np.log(smoothing)
    return 2 * divergence / np.log(max(2, int(np.count_nonzero(prior))))


def _appended(base: Vocabulary, new: Vocabulary) -> Vocabulary:
    _, old_rows, new_rows = np.intersect1d(base.keys, new.keys, True, return_indices=True)
    counts = base.counts.copy()
    counts[old_rows] += new.counts[new_rows]
    return Vocabulary(
        new.variants,
        np.concatenate([base.keys, np.delete(new.keys, new_rows)]),
        np.concatenate([counts, np.delete(new.counts, new_rows)]),
        np.concatenate([base.importance, np.delete(new.importance, new_rows)]),
    )
