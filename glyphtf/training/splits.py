"""A corpus divided for training and validation, in memory or streamed from disk."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np
import tensorflow as tf

from glyphtf.corpus import Corpus
from glyphtf.errors import InputError
from glyphtf.labels import LabelSet, as_rows
from glyphtf.text import STRINGS, as_bytes, as_strings
from glyphtf.training import pipelines
from glyphtf.training.pipelines import Columns
from glyphtf.training.privacy import shared_runs, without_secrets

MOST_CHARACTERS_IN_MEMORY = 10_000_000

_VALIDATION_SHARE = 0.1
_CHUNK_BYTES = 32_000
_SHUFFLED_CHUNKS = 256
_SAMPLE_CHUNKS = 800
_BLOCK_ROWS = 4096


@dataclass
class Split:
    """Training texts in memory, and the validation texts, of which there may be none."""

    texts: Any
    labels: list[Any]
    valid: Columns
    label_set: LabelSet
    examples: int
    sample_weight: Any = None
    made_up: Columns = ((), ())

    @staticmethod
    def of(
        texts: Any, labels: Any, valid: Any, sample_weight: Any, base: LabelSet | None
    ) -> "Split":
        """Without `valid`, nothing is held out yet."""
        texts, labels = [text.decode(errors="replace") for text in as_bytes(texts)], as_rows(labels)
        pipelines.check_lengths(texts, labels, sample_weight)
        if sample_weight is not None:
            sample_weight = np.asarray(sample_weight, "float32")
            is_in_range = np.isfinite(sample_weight) & (sample_weight >= 0)
            if not (is_in_range.all() and sample_weight.any()):
                raise InputError("Sample weights must be 0 or more, and not all 0.")
        label_set = LabelSet.from_rows(labels, base)
        valid = _checked(valid or ([], []), label_set)
        return Split(without_secrets(texts), labels, valid, label_set, len(labels), sample_weight)

    @staticmethod
    def of_shards(shards: Iterable[Any], valid: Any, seed: int, base: LabelSet | None) -> "Split":
        """In memory if they are small enough, and otherwise streamed."""
        shards, size = map(_checked_shard, shards), 0
        read: list[Corpus] = []
        while size <= MOST_CHARACTERS_IN_MEMORY:
            if (shard := next(shards, None)) is None:
                texts = [text for shard in read for text in shard.texts]
                labels = [row for shard in read for row in shard.labels]
                return Split.of(texts, labels, valid, sample_weight=None, base=base)
            read.append(shard)
            size += sum(map(len, shard.texts))
        del shard
        # Each is let go once it has been copied.
        already_read = (read.pop(0) for _ in range(len(read)))
        return StreamedSplit(chain(already_read, shards), valid, seed, base)

    @property
    def has_valid(self) -> bool:
        return bool(self.valid[1])

    @property
    def is_small(self) -> bool:
        """Whether all of it can be held as matrices."""
        return sum(map(len, self.texts)) <= MOST_CHARACTERS_IN_MEMORY

    def hold_out(self, seed: int) -> None:
        """Set a tenth aside as the validation texts."""
        columns = self.texts, self.labels, self.sample_weight
        (self.texts, self.labels, self.sample_weight), held = pipelines.hold_out(
            columns, _VALIDATION_SHARE, seed
        )
        self.valid, self.examples = _checked(held, self.label_set), len(self.labels)

    def add(self, texts: list[str], labels: list[Any]) -> None:
        """Train on these rows too, but count nothing from them."""
        self.made_up = texts, labels
        self.examples += len(texts)

    def fit_arguments(self, batch_size: int) -> dict[str, Any]:
        (texts, labels), weights = self.made_up, self.sample_weight
        if weights is not None:
            weights = np.pad(weights, (0, len(texts)), "mean")
        return {"x": [*self.texts, *texts], "y": [*self.labels, *labels], "sample_weight": weights}


class StreamedSplit(Split):
    """Shards of any total size. `texts` and `labels` are only a random sample of them.

    Each shard is read once, shuffled and copied in small chunks to a temporary file. An epoch
    reads the chunks in a new random order, so shards that are sorted by label train as well.
    """

    def __init__(self, shards: Iterable[Any], valid: Any, seed: int, base: LabelSet | None):
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the split)
        self._chunks: list[tuple[int, int]] = []  # offset, rows
        self._random = np.random.default_rng(seed)
        kinds: dict[Any, Any] = {}
        for shard in shards:
            rows = as_rows(shard.labels)
            self._append(list(shard.texts), rows)
            kinds |= {tuple(row) if isinstance(row, list) else row: row for row in rows}
        label_set = LabelSet.from_rows(list(kinds.values()), base)
        self._random.shuffle(self._chunks)
        valid = self._hold_out() if valid is None else valid
        texts, labels = self._read(self._chunks[:_SAMPLE_CHUNKS])
        self._shared_runs = shared_runs(texts)
        texts = without_secrets(texts, self._shared_runs)
        examples = sum(rows for _, rows in self._chunks)
        super().__init__(texts, labels, _checked(valid, label_set), label_set, examples)

    @property
    def is_small(self) -> bool:
        return False

    def hold_out(self, seed: int) -> None:
        """That was done as the shards were read."""

    def add(self, texts: list[str], labels: list[Any]) -> None:
        self._append(texts, labels)
        self.examples += len(texts)

    def fit_arguments(self, batch_size: int) -> dict[str, Any]:
        no_targets = self.label_set.encode([])
        targets = tf.TensorSpec([None, *no_targets.shape[1:]], no_targets.dtype)
        blocks = tf.data.Dataset.from_generator(
            self._blocks, output_signature=pipelines.Targeted(STRINGS, targets)
        )
        batches = blocks.rebatch(batch_size)
        count = -(-self.examples // batch_size)
        return {"x": batches.apply(tf.data.experimental.assert_cardinality(count))}

    def _append(self, texts: list[str], labels: list[Any]) -> None:
        pipelines.check_lengths(texts, labels)
        count = 3 * sum(map(len, texts)) // _CHUNK_BYTES + 1
        for rows in np.array_split(self._random.permutation(len(texts)), min(count, len(texts))):
            self._write([texts[row] for row in rows], [labels[row] for row in rows])

    def _write(self, texts: list[str], labels: list[Any]) -> None:
        self._chunks.append((self._file.seek(0, 2), len(texts)))
        line = json.dumps([texts, labels], ensure_ascii=False) + "\n"
        self._file.write(line.encode(errors="replace"))

    def _read(self, chunks: Iterable[Any]) -> Columns:
        texts, labels = [], []
        for offset, _ in chunks:
            self._file.seek(offset)
            chunk = json.loads(self._file.readline())
            texts += chunk[0]
            labels += chunk[1]
        return texts, labels

    def _hold_out(self) -> Columns:
        """Take validation rows from a random block of chunks, and put the others back."""
        block = self._read(self._chunks[:_SHUFFLED_CHUNKS])
        del self._chunks[:_SHUFFLED_CHUNKS]
        kept, held = pipelines.hold_out(block, _VALIDATION_SHARE, int(self._random.integers(2**31)))
        self._drop_repeats_of(set(pipelines.repeat_keys(held[0])))
        self._append(*kept)
        self._random.shuffle(self._chunks)
        return held

    def _drop_repeats_of(self, keys: set[str]) -> None:
        chunks, self._chunks = self._chunks, []
        for chunk in chunks:
            texts, labels = self._read([chunk])
            is_new = [key not in keys for key in pipelines.repeat_keys(texts)]
            if all(is_new):
                self._chunks.append(chunk)
            elif any(is_new):
                self._write(list(compress(texts, is_new)), list(compress(labels, is_new)))

    def _blocks(self) -> Iterator[pipelines.Targeted]:
        """Many batches at a time, since each call into Python holds up the training step."""
        chunks = self._random.permutation(self._chunks)
        for start in range(0, len(chunks), _SHUFFLED_CHUNKS):
            texts, labels = self._read(chunks[start : start + _SHUFFLED_CHUNKS])
            texts = without_secrets(texts, self._shared_runs)
            order = self._random.permutation(len(texts)).tolist()
            for first in range(0, len(order), _BLOCK_ROWS):
                rows = order[first : first + _BLOCK_ROWS]
                targets = self.label_set.encode([labels[row] for row in rows])
                yield pipelines.Targeted(as_strings([texts[row] for row in rows]), targets)


def _checked_shard(shard: Any) -> Corpus:
    if not isinstance(shard, Corpus):
        raise InputError("Labels are missing. Pass texts and labels, or corpora.")
    return shard


def _checked(valid: Any, label_set: LabelSet) -> Columns:
    texts, labels = as_strings(valid[0]), as_rows(valid[1])
    try:
        if labels or len(texts):
            pipelines.check_lengths(texts, label_set.encode(labels))
    except InputError as error:
        raise InputError(f"The validation data does not fit the training data. {error}") from None
    return texts, labels
