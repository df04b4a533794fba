"""From a corpus to an n-gram model's tables."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy import sparse

from glyphtf.architectures.base import Setup
from glyphtf.architectures.linear_weights import MOST_LABELS_IN_A_FULL_TABLE, strongest
from glyphtf.features import counting, views
from glyphtf.features.counting import Texts
from glyphtf.features.ngram_tables import Glyphs, Words
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.features.word_vectors import WordVectors, load_word_vectors
from glyphtf.graph import vectors
from glyphtf.reading import scripts
from glyphtf.reading.building import build_tables
from glyphtf.reading.language_model import Counts
from glyphtf.reading.pipeline import Pipeline
from glyphtf.reading.variants import CODE_POINT_LIMIT
from glyphtf.storage.arrays import Arrays

_COUNTED_CHARACTERS = 8_000_000  # a larger corpus is sampled, to bound time and memory
_READ_AT_ONCE = 500_000  # characters
# These keep a file under 40 MB.
_FULL_TABLE_BYTES, _BYTES_BESIDE_A_ROW = 24_000_000, 10
_MOST_SPARSE_NGRAMS = 400_000
_WORDS_OF_A_LANGUAGE, _MOST_WORDS = 55_000, 100_000


class Sample(NamedTuple):
    """The distinct texts that a model's tables are counted on."""

    points: tf.RaggedTensor
    labels: sparse.csr_array

    @staticmethod
    def of(setup: Setup, pipeline: Pipeline) -> "Sample":
        points = setup.points
        points = pipeline.truncated(points, setup.max_length) if setup.max_length else points
        groups = counting.text_groups(read(points, pipeline).points)
        rows = np.unique(groups, return_index=True)[1]
        if (share := _COUNTED_CHARACTERS / len(points.flat_values)) < 1:
            rows = np.random.default_rng(0).permutation(rows)[: int(share * len(rows)) + 1]
        labels = counting.label_shares(setup.targets, setup.label_count)
        return Sample(tf.gather(points, rows), labels[rows])


def read(points: tf.RaggedTensor, pipeline: Pipeline) -> Texts:
    """All the texts as the pipeline reads them, in NumPy."""
    parts = [(start, pipeline(part)) for start, part in vectors.in_parts(points, _READ_AT_ONCE)]
    return Texts(
        np.concatenate([text.points for _, text in parts]),
        np.concatenate([text.rows + start for start, text in parts]),
    )


def languages_of(points: np.ndarray) -> dict[str, float]:
    return scripts.language_shares(np.bincount(points[points != scripts.MARK]))


def with_reader(
    pipeline: Pipeline, counts: Counts, by_shape: bool, glyphs: Glyphs | None
) -> tuple[Pipeline, Arrays]:
    """The pipeline with a reader for text like the counted one, and what `source_counts` needs."""
    own_glyphs = glyphs and (glyphs.points, glyphs.vectors.astype("float32"))
    tables = build_tables(scripts.language_shares(counts.characters), counts, by_shape, own_glyphs)
    return Pipeline(pipeline.padding, pipeline.phrases, tables), as_sources(counts, by_shape)


def as_sources(counts: Counts, by_shape: bool) -> Arrays:
    pairs = counts.pairs.tocoo()
    return {
        "by_shape": np.array(by_shape),
        "characters": counts.characters.astype("float32"),
        "pairs": np.stack([pairs.row, pairs.col]).astype("int32"),
        "pair_counts": pairs.data.astype("float32"),
    }


def source_counts(sources: Arrays) -> Counts:
    points = np.arange(CODE_POINT_LIMIT)
    return Counts.of(points, sources["characters"], sources["pairs"], sources["pair_counts"])


def default_size(label_count: int, word_count: int) -> int:
    """How many of a corpus's n-grams to keep."""
    if label_count > MOST_LABELS_IN_A_FULL_TABLE:
        return _MOST_SPARSE_NGRAMS
    # About half of the known words are among the corpus's n-grams anyway.
    return _FULL_TABLE_BYTES // (4 * label_count + _BYTES_BESIDE_A_ROW) - word_count // 2


def known_words(languages: Mapping[str, float]) -> WordVectors | None:
    """The shipped vectors that a model of these languages takes, the most useful first."""
    if not languages:
        return None
    words = load_word_vectors().of_languages(*languages)
    count = min(_WORDS_OF_A_LANGUAGE * len(languages), _MOST_WORDS)
    return WordVectors(*(column[:count] for column in words))


def as_vocabulary(words: WordVectors) -> Vocabulary:
    """The words' n-grams, with no importance: only their vectors count."""
    numbers = (words.ngrams > 0).sum(axis=1) - 1  # the character views go by length
    keys = np.zeros(len(words.ngrams), "int64")
    for number, view in enumerate(views.CHARACTER_VIEWS):
        own = numbers == number
        keys[own] = views.keys_of(words.ngrams[own, : view.length], view)
    counts, importance = np.zeros((2, len(keys)), "float32")
    return Vocabulary(numbers.astype("int8"), keys, counts, importance)


def word_table(vocabulary: Vocabulary, words: WordVectors) -> Words:
    """The words' vectors by the vocabulary's ids."""
    listed = as_vocabulary(words)
    rows = np.zeros(len(vocabulary.keys) + 1, "int32")
    rows[vocabulary.ids(listed.views, listed.keys)] = 1 + np.arange(len(listed.keys))
    rows[0] = 0  # the words that the vocabulary lacks were written here
    words = WordVectors(*(column[: rows.max()] for column in words))  # a size limit cuts the last
    # Scaled so that a text's meaning is about as long as its n-grams' weights, which is 1.
    squares = np.einsum("ij,ij->i", words.codes, words.codes, dtype="int32") * words.scales**2
    squared_meaning = np.pad(vocabulary.counts, (1, 0)) @ np.pad(squares, (1, 0))[rows]
    scale = np.sqrt((vocabulary.squared_importance() + 1e-9) / (squared_meaning + 1e-9))
    return Words(
        rows=rows,
        codes=np.pad(words.codes, [(1, 0), (0, 0)]),
        scales=np.pad(words.scales * np.float32(scale), (1, 0)),
    )


def empty_head(words: Words | None, label_count: int) -> np.ndarray:
    return np.zeros((words.codes.shape[1] if words else 0, label_count), "float32")


def empty_table(
    size: int, ids: np.ndarray, together: sparse.csr_array
) -> np.ndarray | sparse.csr_array:
    """Zeros for `size` n-grams. With many labels, only for those that each occurs with most.

    Args:
        together: For the n-grams with these `ids`, how many texts of each label have them.
    """
    shape = size + 1, together.shape[1]
    if together.shape[1] <= MOST_LABELS_IN_A_FULL_TABLE:
        return np.zeros(shape, "float32")
    cells = strongest(together).tocoo()
    table = sparse.csr_array((cells.data, (ids[cells.row], cells.col)), shape)
    table.data[:] = 0
    return table
