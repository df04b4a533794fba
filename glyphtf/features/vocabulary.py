"""The n-grams that a model knows."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glyphtf.features import views
from glyphtf.features.views import View
from glyphtf.reading import scripts


class Vocabulary(NamedTuple):
    """An entry for each n-gram. Its id is its place here plus one; 0 is for unknown n-grams."""

    views: np.ndarray
    """The place of its view among the model's."""
    keys: np.ndarray
    counts: np.ndarray
    """How often the training texts had it; 0 for a word that is known from elsewhere."""
    importance: np.ndarray

    def take(self, places: np.ndarray | slice) -> "Vocabulary":
        return Vocabulary(*(column[places] for column in self))

    def squared_importance(self) -> float:
        """The sum over all that the training texts had, repeats included."""
        return self.counts @ self.importance**2

    def of_view(self, number: int) -> np.ndarray:
        """The places of one view's n-grams."""
        return np.flatnonzero(self.views == number)

    def ids(self, view_numbers: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """The ids of n-grams, 0 for unknown ones."""
        ids = np.zeros(len(keys), "int32")
        for number in np.unique(self.views):
            asked, own = np.flatnonzero(view_numbers == number), self.of_view(number)
            own = own[np.argsort(self.keys[own])]
            nearest = own[np.minimum(np.searchsorted(self.keys[own], keys[asked]), len(own) - 1)]
            ids[asked] = (nearest + 1) * (self.keys[nearest] == keys[asked])
        return ids

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        """With the other's new n-grams after these. Those in both add up their counts."""
        ids = self.ids(other.views, other.keys)
        shared, places = ids > 0, ids[ids > 0] - 1
        counts, importance = self.counts.copy(), self.importance.copy()
        counts[places] += other.counts[shared]
        own = importance[places]  # 0 for a word that is known from elsewhere
        importance[places] = np.where(own > 0, own, other.importance[shared])
        kept = self._replace(counts=counts, importance=importance)
        return Vocabulary(*map(np.concatenate, zip(kept, other.take(~shared), strict=True)))

    def prefixes(self, model_views: Sequence[View]) -> sparse.csr_array:
        """[ids, ids]: 1 where the column's n-gram is the row's, or the beginning of it."""
        all_ids = np.arange(len(self.keys) + 1)
        rows, columns = [all_ids], [all_ids]
        for chain in views.chains(model_views):
            for shorter, longer in combinations(chain, 2):
                own, view = self.of_view(longer), model_views[longer]
                keys = self.keys[own] // view.base ** (view.length - model_views[shorter].length)
                ids = self.ids(np.full(len(own), shorter), keys)
                rows.append(own[ids > 0] + 1)
                columns.append(ids[ids > 0])
        cells = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.ones(len(cells[0]), "float32"), cells))

    def familiarity(self, half_count: float) -> np.ndarray:
        """From 0 to 1: how far each n-gram shows a text to be of a kind that the model knows.

        A CJK character does. Any text has some Latin letters or marks, so those count in runs of
        three, and by half if the corpus had the run `half_count` times.
        """
        is_letter = (self.views == views.CHARACTERS_NUMBER) & scripts.is_cjk(self.keys)
        is_triple = self.views == views.TRIPLES_NUMBER
        return np.where(is_triple, self.counts / (self.counts + half_count), is_letter)

    def phrases(self, model_views: Sequence[View]) -> dict[str, float]:
        """The pairs and triples of characters that the training texts had, with their counts."""
        phrases: dict[str, float] = {}
        for number in views.PAIRS_NUMBER, views.TRIPLES_NUMBER:
            own = self.take((self.views == number) & (self.counts > 0))
            spelled = views.symbols_of(own.keys, model_views[number]).tolist()
            for symbols, count in zip(spelled, own.counts.tolist(), strict=True):
                phrase = "".join(chr(symbol) for symbol in symbols if symbol != scripts.MARK)
                phrases[phrase] = phrases.get(phrase, 0) + count
        phrases.pop("", None)
        return phrases
