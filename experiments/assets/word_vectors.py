"""Distil a multilingual encoder into glyphtf/assets/word_vectors.npz.

The encoder gives each common word a vector. Vectors for character n-grams are then fitted by least
squares, so that their sum over a word, or over a string of words, is the sum of the words' vectors.

Needs the `assets` extra, Debian's unicode-data and mecab-ipadic, and a download of 1.1 GB. The
constants were chosen by the validation accuracy of a linear model on eight small corpora.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from assets import ngram_fitting, teacher_words, unihan
from assets.teacher import Teacher
from assets.teacher_words import Shares
from glyphtf.features.word_vectors import LANGUAGE_BITS, WordVectors

ASSET = Path(__file__).parents[2] / "glyphtf" / "assets" / "word_vectors.npz"

# These three trade accuracy for the file's size.
DIMENSIONS = 192
ROWS = 215_000
LARGEST_CODE = 7

LAYER_WEIGHTS = np.array([0.8, 0.8, 1.0], "float32")
# A word with this share of text counts half, and commoner ones less (Arora et al., 2017).
HALF_WEIGHT_SHARE = 7e-5
# A word's weight in the fit is its share in millionths to this power: rare words must count too.
FIT_POWER = 0.4
# Ridge penalties by n-gram length. A high one for trigrams leaves them only what the shorter
# n-grams, which also occur in unlisted words, cannot carry.
PENALTIES = np.array([0.3, 0.5, 3.0])
# Weights in the fit, beside 1 for a word with a millionth of the text.
GLOSS_WEIGHT = 4.0
READING_WEIGHT = 1.5
STRING_WEIGHT = 0.1
RARE_CHARACTER_SHARE = 3e-5
STRINGS_A_LANGUAGE = 60_000
WORDS_A_STRING = 8


class Words(NamedTuple):
    """Texts, their shares of each language [texts, languages], and their unweighted vectors."""

    texts: list[str]
    shares: np.ndarray
    vectors: np.ndarray


class Examples(NamedTuple):
    """Texts, the vector that each one's n-grams should sum to, and how much that matters."""

    texts: list[str]
    targets: np.ndarray
    weights: np.ndarray


def importance(shares: np.ndarray) -> np.ndarray:
    """How much each word should count in a text's sum, from its shares of the languages."""
    return HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares.max(axis=1))


def centred(states: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The teacher's layers at one scale, less each group's mean, which only names the language."""
    states = states.astype("float32")
    for group in np.unique(groups):
        rows = groups == group
        states[rows] -= np.einsum("i,ijk", weights[rows] / weights[rows].sum(), states[rows])
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", states, states))
    states *= (LAYER_WEIGHTS / lengths.mean(axis=0))[:, None]
    return states


def principal_axes(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[features, DIMENSIONS], the axis of most variance first."""
    weighted = vectors * np.sqrt(weights)[:, None]
    _, axes = np.linalg.eigh(weighted.T @ weighted)
    return axes[:, ::-1][:, :DIMENSIONS].copy()


def evened(vectors: np.ndarray) -> np.ndarray:
    """Lengths brought halfway to 1. A short vector often means that the teacher lacks the word."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.sqrt(lengths * lengths.mean())


def ask_teacher(
    teacher: Teacher, common: dict[str, Shares], glosses: dict[str, str]
) -> tuple[Words, Words]:
    """The common words, and the glossed characters, with vectors in one space."""

    def shares_of(texts: list[str]) -> np.ndarray:
        rows = [[common[language].get(text, 0) for language in LANGUAGE_BITS] for text in texts]
        return np.array(rows, "float32")

    texts = list(dict.fromkeys(word for words in common.values() for word in words))
    shares = shares_of(texts)
    # Weighted as in running text, so that the axes are those along which texts differ.
    weights = shares.max(axis=1) * importance(shares)
    states = centred(teacher.encode(texts), shares.argmax(axis=1), weights).reshape(len(texts), -1)
    axes = principal_axes(states, weights)
    words = Words(texts, shares, evened(states @ axes))

    # Only in the last layer does English lie where its translation does.
    alike = np.ones(len(glosses), "float32")
    last_layer = centred(teacher.encode(list(glosses.values())), alike, alike)[:, -1]
    vectors = evened(last_layer @ axes[-last_layer.shape[1] :])
    return words, Words(list(glosses), shares_of(list(glosses)), vectors)


def weighted_vectors(words: Words) -> np.ndarray:
    return words.vectors * importance(words.shares)[:, None]


def word_examples(words: Words) -> Examples:
    weights = (words.shares.max(axis=1) * 1e6) ** FIT_POWER
    return Examples(words.texts, weighted_vectors(words), weights)


def gloss_examples(characters: Words, words: Words) -> Examples:
    """The teacher does not know 鯖, but it knows "mackerel"."""
    seen: Counter[int] = Counter()
    for text, share in zip(words.texts, words.shares.max(axis=1), strict=True):
        seen.update(dict.fromkeys(ngram_fitting.spelled(text), share))
    shares = np.array([seen[ngram_fitting.spelled(text)[0]] for text in characters.texts])
    # A common character is better taught by its words.
    weights = GLOSS_WEIGHT * (shares < RARE_CHARACTER_SHARE)
    return Examples(characters.texts, weighted_vectors(characters), weights)


def reading_examples(words: Words, database: unihan.Unihan) -> Examples:
    """The teacher knows many of Korean's learned words better in ideographs."""
    row_of = {text: row for row, text in enumerate(words.texts)}
    pairs = teacher_words.korean_readings(words.texts, database)
    sources, korean = np.array([(row_of[w], row_of[r]) for w, r in pairs if r in row_of]).T
    # Homophones divide a reading's weight, the commoner taking more.
    claims = np.sqrt(words.shares[sources].max(axis=1))
    weights = READING_WEIGHT * claims / np.bincount(korean, claims)[korean]
    targets = words.vectors[sources] * importance(words.shares[korean])[:, None]
    return Examples([words.texts[row] for row in korean], targets, weights)


def string_examples(words: Words) -> Examples:
    """Random words end to end: they quieten the n-grams that also arise where two words meet."""
    random = np.random.default_rng(0)
    size = (STRINGS_A_LANGUAGE, WORDS_A_STRING)
    chances = words.shares.T.astype("float64")
    drawn = np.vstack([random.choice(len(p), size, p=p / p.sum()) for p in chances])
    texts = ["".join(words.texts[row] for row in rows) for rows in drawn]
    vectors = weighted_vectors(words)
    targets = np.sum([vectors[rows] for rows in drawn.T], axis=0)
    return Examples(texts, targets, np.full(len(texts), STRING_WEIGHT))


def fit_table(words: Words, characters: Words, examples: list[Examples]) -> WordVectors:
    """Fit every n-gram of the listed words, keep the most useful, and fit those again."""
    listed = words.texts + characters.texts
    ngrams = ngram_fitting.ngrams_of(listed)
    # A character with a gloss alone is taken to be as rare as the rarest Chinese or Japanese word.
    rarest = words.shares[words.shares > 0].min() * np.array([1, 1, 0])
    listed_shares = np.vstack([words.shares, np.tile(rarest, (len(characters.texts), 1))])
    shares = ngram_fitting.count(ngrams, listed).T @ listed_shares

    counts = sparse.vstack([ngram_fitting.count(ngrams, part.texts) for part in examples], "csr")
    targets = np.vstack([part.targets for part in examples])
    weights = np.concatenate([part.weights for part in examples])
    penalties = PENALTIES[np.count_nonzero(ngrams, axis=1) - 1]
    vectors = ngram_fitting.ridge(counts, targets, weights, penalties)

    usefulness = shares.max(axis=1) * np.square(vectors).sum(axis=1)
    kept = np.argsort(-usefulness, kind="stable")[:ROWS]
    vectors = ngram_fitting.ridge(counts[:, kept], targets, weights, penalties[kept])
    languages = (shares[kept] > 0) @ list(LANGUAGE_BITS.values())
    codes, scales = ngram_fitting.quantized(vectors, LARGEST_CODE)
    return WordVectors(ngrams[kept], codes, scales, languages.astype("uint8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unicode", type=Path, default=unihan.DEFAULT_FOLDER)
    parser.add_argument("--ipadic", type=Path, default=teacher_words.IPADIC_FOLDER)
    parser.add_argument("--cache", type=Path, help="a folder to keep the encoder's answers in")
    parser.add_argument("--output", type=Path, default=ASSET)
    arguments = parser.parse_args()

    database = unihan.read_unihan(arguments.unicode)
    with tempfile.TemporaryDirectory() as scratch:
        teacher = Teacher(arguments.cache or Path(scratch))
        common = teacher_words.common_words(teacher, arguments.ipadic)
        words, characters = ask_teacher(teacher, common, teacher_words.glosses(database))
    examples = [
        word_examples(words),
        gloss_examples(characters, words),
        reading_examples(words, database),
        string_examples(words),
    ]
    table = fit_table(words, characters, examples)
    np.savez_compressed(arguments.output, **table._asdict())
    print(f"{len(table.ngrams):,} n-grams in {arguments.output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
