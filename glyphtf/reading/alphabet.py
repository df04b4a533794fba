"""The characters that a reader knows, numbered from the commonest."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from glyphtf.reading.language_model import LanguageModel, spellings
from glyphtf.reading.variants import CODE_POINT_LIMIT

BOUNDARY = 0
"""The symbol of the edge of a text, and of any character that the reader does not know."""


class Alphabet:
    """Symbols for code points, and the language model in terms of them.

    Attributes:
        characters: By symbol, its code point.
        symbols: By code point, its symbol. Variant forms share one.
        pairs: The first and second symbols of the pairs that the language model lists.
    """

    def __init__(self, model: LanguageModel, wanted: Iterable[np.ndarray]):
        is_known = np.zeros(CODE_POINT_LIMIT, bool)
        for points in model.boosts.row, model.boosts.col, *wanted:
            is_known[points] = True
        is_known[0] = False
        known = np.flatnonzero(is_known)
        commonest_first = known[np.argsort(-model.shares[known], kind="stable")]
        self.characters = np.concatenate([[0], commonest_first]).astype("int32")
        numbers = np.zeros(CODE_POINT_LIMIT, "int32")
        numbers[self.characters] = np.arange(len(self))
        self.symbols = numbers[spellings()]

        self.shares, self.weights = model.shares[self.characters], model.weights[self.characters]
        self.pairs = self.symbols[model.boosts.row], self.symbols[model.boosts.col]
        self.pair_shares, self.pair_boosts = model.pair_shares, model.boosts.data
        self._excess = sparse.csr_array((self.pair_boosts - 1, self.pairs), (len(self), len(self)))

    def __len__(self) -> int:
        return len(self.characters)

    def odds(self, points: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """By symbol, its chances of being typed as a disguise, against that of meaning itself."""
        return np.bincount(self.symbols[points], chances, len(self)) / self.weights

    def boosts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return 1 + self._excess[first, second] if len(first) else np.ones(0)
