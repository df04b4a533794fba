"""A bigram model of clean text: a corpus's own counts, backed off to the shipped ones."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glyphtf.reading import scripts, shipped
from glyphtf.reading.variants import CODE_POINT_LIMIT, fold_table

# All were chosen by the characters mended, and those wrongly changed, on validation data.
_DISCOUNT = 1.0  # taken off each pair's count, and left for pairs that the corpus lacks
_PRIOR_COUNT = 10.0  # a character's own counts take over once it has been seen this often
_TRUST_IN_WORD_LISTS = 0.63  # the rest of the shipped model takes each character alone
_SHIPPED_CHARACTERS = 50_000  # the shipped shares count as a corpus of this size
_SHARE_OF_MARKS = 0.13  # of marks, digits and foreign words, in the shipped counts
_RAREST_LETTER, _RAREST_MARK = 2e-7, 1e-5  # the share of one that was never seen
# How much the corpus counts, against the shipped model: in shares, and after an unknown pair.
_CORPUS_IN_SHARES, _CORPUS_IN_FRESH = 0.75, 0.5
_BACKOFF_POWER = 0.45  # below 1, more is left for unknown pairs than the counts say
_LEAST_BOOST = 1.3  # a pair with less is not worth its slot

_SQUARE = CODE_POINT_LIMIT, CODE_POINT_LIMIT


class Counts(NamedTuple):
    """A corpus's characters and pairs of characters, as `spellings` gives them."""

    characters: np.ndarray
    """By code point."""
    pairs: sparse.csr_array
    """[first, second]. It may lack rare pairs."""

    @staticmethod
    def of(
        points: np.ndarray, counts: np.ndarray, pairs: np.ndarray, pair_counts: np.ndarray
    ) -> "Counts":
        """From code points and pairs of them, [2, pairs], in any form and with repeats."""
        characters = np.bincount(spellings()[points], counts, CODE_POINT_LIMIT)
        characters[scripts.MARK] = 0
        inside = (pairs != scripts.MARK).all(axis=0)
        cells = tuple(spellings()[pairs[:, inside]])
        return Counts(characters, sparse.csr_array((pair_counts[inside], cells), _SQUARE))


class LanguageModel(NamedTuple):
    """P(text) = Π weights[character] · Π boosts[pair], where a pair that is not listed has 1.

    Vectors are by code point. Of P(b | a) = backoff(a) · fresh(b) · boost(a, b), the first two
    factors belong to one character each, so they are kept together as its weight.
    """

    shares: np.ndarray
    weights: np.ndarray
    boosts: sparse.coo_array
    pair_shares: np.ndarray
    """For each of `boosts`, the pair's share of running text."""


@cache
def spellings() -> np.ndarray:
    """Code point -> what the model takes it for: variant forms are one, and so are all digits."""
    table = fold_table().copy()
    table[ord("0") : ord("9") + 1] = ord("0")
    return table


def estimate(languages: Mapping[str, float], corpus: Counts | None = None) -> LanguageModel:
    """Absolute discounting of the corpus's pairs, with the shipped model as the lower order."""
    shares, starts, ends, inside_words = _shipped_mixture(languages)
    floor = np.full(CODE_POINT_LIMIT, _RAREST_LETTER)
    floor[scripts.marks()] = _RAREST_MARK
    if corpus is None:
        corpus = Counts(np.zeros(CODE_POINT_LIMIT), sparse.csr_array(_SQUARE))
    counts, kept = corpus.characters, corpus.pairs.astype(float)
    kept.data = np.maximum(kept.data - _DISCOUNT, 0)

    def mixed(shipped_shares: np.ndarray, own: np.ndarray, own_part: float) -> np.ndarray:
        smoothed = (own + _SHIPPED_CHARACTERS * shipped_shares) / (own.sum() + _SHIPPED_CHARACTERS)
        return (1 - own_part) * shipped_shares + own_part * smoothed + floor

    # What follows when no known pair does: the start of a word, or whatever the corpus had.
    trust = _TRUST_IN_WORD_LISTS
    fresh_starts = trust * starts / starts.sum() + (1 - trust) * shares
    unexplained = np.maximum(counts - kept.sum(axis=0), 0)
    fresh = mixed(fresh_starts, unexplained, _CORPUS_IN_FRESH)

    # After each character, what the corpus's pairs leave goes to the word lists, and then to fresh.
    left_over = (np.maximum(counts - kept.sum(axis=1), 0) + _PRIOR_COUNT) / (counts + _PRIOR_COUNT)
    word_goes_on = trust * (shares - ends) / (shares + floor)
    backoff = (left_over * (1 - word_goes_on)) ** _BACKOFF_POWER
    from_corpus = kept.multiply(1 / (counts + _PRIOR_COUNT)[:, None])
    from_words = inside_words.multiply((left_over * trust / (shares + floor))[:, None])
    known = (from_corpus.tocsr() + from_words.tocsr()).tocoo()

    boosts = 1 + known.data / (backoff[known.row] * fresh[known.col])
    worth_keeping = boosts > _LEAST_BOOST
    first, second = known.row[worth_keeping], known.col[worth_keeping]
    shares = mixed(shares, counts, _CORPUS_IN_SHARES)
    return LanguageModel(
        shares=shares,
        weights=backoff * fresh,
        boosts=sparse.coo_array((boosts[worth_keeping], (first, second)), _SQUARE),
        pair_shares=shares[first] * known.data[worth_keeping],
    )


def _shipped_mixture(
    languages: Mapping[str, float],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, sparse.csr_array]:
    """Shares, starts, ends and pairs inside words, of the languages together."""
    total = sum(languages.values())
    weights = {name: (1 - _SHARE_OF_MARKS) * share / total for name, share in languages.items()}
    weights["other"] = 1 - sum(weights.values())
    columns, pairs = np.zeros((3, CODE_POINT_LIMIT)), sparse.csr_array(_SQUARE)
    for language, weight in weights.items():
        counts = shipped.language_counts(language)
        columns[:, counts.points] += weight * np.stack([counts.shares, counts.starts, counts.ends])
        pairs += sparse.csr_array((weight * counts.pair_shares, tuple(counts.pairs)), _SQUARE)
    shares, starts, ends = columns
    return shares, starts, np.minimum(ends, shares), pairs
