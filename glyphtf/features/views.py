"""A batch of texts as one sequence of symbols, and the integer keys of its n-grams.

Each view maps characters to symbols, whose n-grams are packed into an int64. The views' keys lie
in separate ranges, so one table holds them all.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.layers.shapes import ahead
from glyphtf.reading.variants import CODE_POINT_LIMIT

BASE = CODE_POINT_LIMIT
MARK = CODE_POINT_LIMIT - 1
"""Stands before each text, and so after each too. It is not a character."""

LENGTHS = (1, 2, 3, 5, 2)
"""Of each view's n-grams: characters thrice, kinds of character, Hangul skeletons."""
CHARACTER_VIEWS = 3
SKELETON_VIEW = 4

FIRST_SYLLABLE, LAST_SYLLABLE = ord("가"), ord("힣")
_AHEAD = max(LENGTHS) - 1
_KIND_BASE = 4096
_SCRIPTS = ("09", "az", "ぁゖ", "ァー", "㐀鿿", "가힣")
# Each jamo of Unicode's order, then what it is heard as when tenseness and glides are ignored.
_LEADS = ("ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ", "ㄱㄱㄴㄷㄷㄹㅁㅂㅂㅅㅅㅇㅈㅈㅈㄱㄷㅂㅎ")
_VOWELS = (
    "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ",
    "ㅏㅐㅏㅐㅓㅐㅓㅐㅗㅏㅐㅐㅗㅜㅓㅐㅣㅜㅡㅣㅣ",
)


class Marked(NamedTuple):
    """The texts end to end, each after a `MARK`. All but `starts` have an entry per position."""

    symbols: tf.Tensor
    rows: tf.Tensor
    starts: tf.Tensor

    def offsets(self) -> tf.Tensor:
        """Each position's distance from its text's mark."""
        return tf.range(tf.size(self.rows)) - tf.gather(self.starts, self.rows)


def form_table(variants: np.ndarray) -> np.ndarray:
    """Code point -> symbol, given rows of (form, the form to read it as)."""
    table = np.arange(CODE_POINT_LIMIT, dtype="int32")
    table[variants[:, 0]] = variants[:, 1]
    table[0] = MARK
    return table


def marked(points: tf.RaggedTensor, forms: tf.Tensor) -> Marked:
    """Join the texts, and fold their variant forms by a `form_table`."""
    splits = tf.cast(points.row_splits, tf.int32)[:-1]
    starts = splits + tf.range(tf.size(splits))
    size = tf.size(points.flat_values) + tf.size(starts)
    is_mark = tf.scatter_nd(starts[:, None], tf.ones_like(starts), [size])
    rows = tf.cumsum(is_mark) - 1
    sources = (tf.range(size) - rows) * (1 - is_mark)
    joined = tf.gather(tf.pad(points.flat_values, [[1, 0]]), sources)
    return Marked(tf.gather(forms, tf.minimum(joined, MARK - 1)), rows, starts)


def keys(symbols: tf.Tensor, skeletons: bool) -> list[tf.Tensor]:
    """For each view, the key of the n-gram that starts at each position.

    One with a mark inside spans two texts. No vocabulary holds those, or the key 0, so they count
    for nothing.
    """
    padded = tf.pad(symbols, [[0, _AHEAD]], constant_values=MARK)
    found = _prefixes(padded, BASE, CHARACTER_VIEWS)
    # The other views' tables cover the first plane. Their last entry is the mark's.
    small = tf.minimum(padded, 0xFFFE) + padded // MARK
    kinds = _prefixes(tf.gather(_kinds(), small), _KIND_BASE, LENGTHS[3])[-1]
    # A run of one script counts once, however long it is.
    is_new = (kinds != ahead(kinds, -1)) | (symbols == MARK)
    found.append(kinds * tf.cast(is_new, tf.int64))
    if skeletons:
        found += _prefixes(tf.gather(_skeletons(), small), BASE, LENGTHS[SKELETON_VIEW])[-1:]
    return found


def pack(symbols: Sequence[tf.Tensor]) -> tf.Tensor:
    """The keys of character n-grams, from their int64 symbols, which may broadcast."""
    key, *rest = symbols
    for symbol in rest:
        key = key * BASE + symbol
    return key


def unpack(key: int) -> str:
    """The characters of a key from `pack`, without its marks."""
    rest, symbol = divmod(key, BASE)
    return (unpack(rest) if rest else "") + ("" if symbol == MARK else chr(symbol))


def select(chosen: tf.Tensor, *vectors: tf.Tensor) -> list[tf.Tensor]:
    """`tf.boolean_mask` for vectors, in fewer operations."""
    at = tf.reshape(tf.where(chosen), [-1])
    return [tf.gather(vector, at) for vector in vectors]


def is_syllable(points: np.ndarray) -> np.ndarray:
    return (points >= FIRST_SYLLABLE) & (points <= LAST_SYLLABLE)


def _prefixes(padded: tf.Tensor, base: int, length: int) -> list[tf.Tensor]:
    """Keys of lengths 1 to `length`."""
    wide = tf.cast(padded, tf.int64)
    found = [wide[:-_AHEAD]]
    for offset in range(1, length):
        found.append(found[-1] * base + wide[offset : offset - _AHEAD or None])
    return found


@cache
def _kinds() -> np.ndarray:
    """A digit or a letter stands for its script; punctuation stays itself, give or take a clash."""
    first = 64  # puts five symbols' key above any three characters'
    table = first + 8 + np.arange(0x10000) % 4021
    for number, ends in enumerate(_SCRIPTS):
        table[ord(ends[0]) : ord(ends[1]) + 1] = first + number
    table[-1] = first + len(_SCRIPTS)
    return table.astype("int32")


@cache
def _skeletons() -> np.ndarray:
    """A syllable loses its final consonant, tenseness and glide. Negative, to keep keys apart."""
    leads, vowels = (
        np.array([order.index(j) for j in heard]) for order, heard in (_LEADS, _VOWELS)
    )
    table = np.arange(0x10000, dtype="int32")
    syllables = np.arange(LAST_SYLLABLE - FIRST_SYLLABLE + 1)
    plain = leads[syllables // 588] * 588 + vowels[syllables // 28 % 21] * 28
    table[FIRST_SYLLABLE + syllables] = FIRST_SYLLABLE + plain
    return -table
