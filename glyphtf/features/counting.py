"""Counting a corpus's n-grams, and weighing them by what they say of the labels.

An n-gram that only one text has is never kept, unless it is a single CJK character. From such
n-grams that text could be pieced together again.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy import sparse
from scipy.special import entr

from glyphtf.features import views
from glyphtf.features.views import View
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.reading import language_model, scripts
from glyphtf.reading.scripts import MARK

# Chosen by accuracy on validation data.
_RARITY_POWER, _EVIDENCE_POWER = 0.75, 0.4
# Rarity stops counting between these two corpus sizes, in n-grams summed over the texts.
_FADING_SIZES, _TYPICAL_RARITY = (2.5e6, 8e6), 5.0
_LEAST_EVIDENCE = 0.04  # what an n-gram keeps that says nothing of the labels; a decisive one has 2
# Any prime does: the remainder only keeps the order of the corpus out of a tie.
_HASH_PRIME = 1009


class Texts(NamedTuple):
    """Distinct texts end to end, each after a `MARK`."""

    points: np.ndarray
    rows: np.ndarray

    @property
    def text_count(self) -> int:
        return int(self.rows[-1]) + 1


class Counted(NamedTuple):
    vocabulary: Vocabulary
    labels: sparse.csr_array
    """[n-grams, labels]: how many of the texts with each n-gram have each label."""


def text_groups(points: np.ndarray) -> np.ndarray:
    """For each of some marked texts, a number that it shares with those that read the same."""
    spelled = views.spelling_table()[points].astype("<i4").tobytes()
    numbers: dict[str, int] = {}
    texts = spelled.decode("utf-32-le", "surrogatepass").split(chr(MARK))[1:]
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts])


def label_shares(targets: np.ndarray, label_count: int) -> sparse.csr_array:
    """[texts, labels + 1], each row summing to one. The last label is that of having none."""
    if targets.ndim == 1:
        cells = np.arange(len(targets)), targets
        return sparse.csr_array((np.ones(len(targets)), cells), (len(targets), label_count + 1))
    has_none = targets.sum(axis=1, keepdims=True) == 0
    present = sparse.hstack([sparse.csr_array(targets), sparse.csr_array(has_none)])
    return sparse.csr_array(present.multiply(1 / present.sum(axis=1)[:, None]))


def count_for_language_model(texts: Texts) -> language_model.Counts:
    spelled = language_model.spellings()[texts.points].astype("int64")
    keys = spelled[:-1] * views.PAIRS.base + spelled[1:]
    pairs, _, occurs = _occurrences(keys, texts.rows[:-1], texts.text_count)
    # Counting texts, not occurrences, keeps one repetitive text from teaching a language.
    text_counts = np.diff(occurs.indptr)
    shared = text_counts > 1
    characters, counts = np.unique(spelled, return_counts=True)
    pair_points = views.symbols_of(pairs[shared], views.PAIRS).T
    return language_model.Counts.of(characters, counts, pair_points, text_counts[shared])


def count_ngrams(
    texts: Texts,
    labels: sparse.csr_array,
    model_views: Sequence[View],
    tables: Mapping[str, np.ndarray],
    size: int,
) -> Counted:
    """The `size` n-grams that most texts have. `labels` are from `label_shares`."""
    *columns, together = zip(*_counted_views(texts, labels, model_views, tables), strict=True)
    numbers, keys, counts, text_counts = map(np.concatenate, columns)
    # Most widespread first. Among equals, triples go last.
    is_triple = numbers == views.TRIPLES_NUMBER
    kept = np.lexsort((keys % _HASH_PRIME, is_triple, -text_counts))[:size]
    together = sparse.vstack(together, format="csr")[kept]
    weights = importance(together, labels) * emphasis(numbers[kept], model_views)
    vocabulary = Vocabulary(numbers[kept], keys[kept], counts[kept].astype("float32"), weights)
    return Counted(vocabulary, together[:, :-1])


def may_be_kept(view_numbers: np.ndarray, keys: np.ndarray, text_counts: np.ndarray) -> np.ndarray:
    """Whether enough texts have each n-gram that it gives none of them away."""
    is_cjk_character = (view_numbers == views.CHARACTERS_NUMBER) & scripts.is_cjk(keys)
    return text_counts >= np.where(is_cjk_character, 1, 2)


def emphasis(view_numbers: np.ndarray, model_views: Sequence[View]) -> np.ndarray:
    """What the n-grams of these views have their importance multiplied by."""
    by_view = [view.emphasis for view in model_views]
    return np.array(by_view, "float32")[view_numbers]


def importance(together: sparse.csr_array, labels: sparse.csr_array) -> np.ndarray:
    """Each n-gram's weight in a text: higher if it is rare, and if it tells labels apart.

    Args:
        together: [n-grams, labels]: the sum of `labels` over the texts that have each n-gram.
        labels: From `label_shares`.
    """
    text_counts = together.sum(axis=1)
    prior = labels.mean(axis=0)
    evidence = _LEAST_EVIDENCE + _evidence(together, text_counts, prior)
    # With lopsided labels only the rare one's n-grams seem to tell anything, mostly by chance.
    power = _EVIDENCE_POWER * _evenness(prior) ** 2
    return (_rarity(text_counts, labels.shape[0]) * evidence**power).astype("float32")


def _rarity(text_counts: np.ndarray, texts: int) -> np.ndarray:
    """A power of the inverse document frequency, which a large corpus flattens.

    With much text, the common n-grams' weights are known well and need no holding back. A typical
    n-gram keeps its value, so that fine-tuning can mix the n-grams of two corpora.
    """
    rarity = 1 + np.log((1 + texts) / (1 + text_counts))
    faded = np.interp(np.log1p(text_counts.sum()), np.log(_FADING_SIZES), [0, 1])
    return (rarity ** (1 - faded) * _TYPICAL_RARITY**faded) ** _RARITY_POWER


def _evenness(prior: np.ndarray) -> float:
    """From 1 if the labels are equally common, towards 0 if one has nearly all the texts."""
    return float(entr(prior).sum() / _greatest_entropy(prior))


def _greatest_entropy(prior: np.ndarray) -> float:
    return np.log(max(2, int(np.count_nonzero(prior))))


def _evidence(together: sparse.csr_array, text_counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """How far each n-gram's labels are from the corpus's: a KL divergence, scaled to about 0..2.

    The n-gram's distribution is smoothed by one imaginary text with the corpus's own.
    """
    cells = together.tocoo()
    smoothing = 1 / (text_counts + 1)
    share = (cells.data + prior[cells.col]) * smoothing[cells.row]
    terms = share * np.log(share / prior[cells.col])
    of_its_labels = np.bincount(cells.row, terms, len(text_counts))
    prior_of_the_others = 1 - np.bincount(cells.row, prior[cells.col], len(text_counts))
    divergence = of_its_labels + prior_of_the_others * smoothing * np.log(smoothing)
    return 2 * np.maximum(divergence, 0) / _greatest_entropy(prior)


def _counted_views(
    texts: Texts,
    labels: sparse.csr_array,
    model_views: Sequence[View],
    tables: Mapping[str, np.ndarray],
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, sparse.csr_array]]:
    """For each view, its n-grams' view numbers, keys, counts, numbers of texts, and labels."""
    is_mark = texts.points == MARK
    for number, view in enumerate(model_views):
        [keys] = views.keys(tf.constant(texts.points), [view], {view.table: tables[view.table]})
        keys = keys.numpy()
        wanted = keys != 0
        for inner in range(1, view.length - 1):  # a mark there would join two texts
            wanted &= ~np.roll(is_mark, -inner)
        distinct, counts, occurs = _occurrences(keys[wanted], texts.rows[wanted], texts.text_count)
        numbers, text_counts = np.full(len(distinct), number, "int8"), np.diff(occurs.indptr)
        has_no_gap = (views.symbols_of(distinct, view) != 0).all(axis=1)  # 0 is no sound
        kept = np.flatnonzero(may_be_kept(numbers, distinct, text_counts) & has_no_gap)
        yield numbers[kept], distinct[kept], counts[kept], text_counts[kept], occurs[kept] @ labels


def _occurrences(
    keys: np.ndarray, rows: np.ndarray, text_count: int
) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
    """The distinct keys, their counts, and which texts have each: bool [keys, texts]."""
    distinct, numbers, counts = (part.numpy() for part in tf.unique_with_counts(keys))
    flags = np.ones(len(numbers), bool)
    return distinct, counts, sparse.csr_array((flags, (numbers, rows)), (len(distinct), text_count))
