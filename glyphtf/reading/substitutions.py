"""The user's own substitutions, which are always made, before anything is guessed."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.graph import vectors
from glyphtf.graph.tables import KeyTable, constant
from glyphtf.text import normalize

LONGEST = 12
# A phrase's key is its code points as digits of this base, modulo a prime that leaves room in 63
# bits for the next digit. Two phrases share a key once in 10^12.
_BASE, _PRIME = 1_114_117, 4_398_046_511_093


class Phrases(NamedTuple):
    """Code points, one phrase a row, padded with 0."""

    typed: np.ndarray
    meant: np.ndarray

    @staticmethod
    def of(pairs: Iterable[tuple[str, str]]) -> "Phrases":
        """From (typed, meant). Case, width and white space are ignored, as in any text."""
        pairs = list(pairs)
        if not all(map(_is_pair_of_strings, pairs)):
            raise InputError(
                "Substitutions must be pairs of strings: what is typed, and what is meant."
            )
        sides = ["".join(side.split()) for side in normalize([s for pair in pairs for s in pair])]
        meanings: dict[str, str] = {}
        for given, typed, meant in zip(pairs, sides[::2], sides[1::2], strict=True):
            if not (0 < len(typed) <= LONGEST and 0 < len(meant) <= LONGEST):
                raise InputError(
                    f"Both sides of a substitution need 1 to {LONGEST} characters: {given!r:.60}."
                )
            if meanings.setdefault(typed, meant) != meant:
                raise InputError(
                    f"{typed!r} is given as both {meanings[typed]!r} and {meant!r}. Keep one."
                )
        return Phrases(_as_rows(meanings.keys()), _as_rows(meanings.values()))


def _is_pair_of_strings(pair: Any) -> bool:
    if isinstance(pair, str):
        return False
    return len(pair) == 2 and all(isinstance(side, str) for side in pair)


def _as_rows(phrases: Iterable[str]) -> np.ndarray:
    return np.array(list(phrases), f"U{LONGEST}").view("int32").reshape(-1, LONGEST)


class Substituter:
    """Replaces the longest phrase at each place. One inside a longer Latin word is left alone."""

    def __init__(self, phrases: Phrases):
        typed_lengths, meant_lengths = ((side > 0).sum(axis=1, dtype="int32") for side in phrases)
        keys = np.zeros(len(typed_lengths), "int64")
        for column in phrases.typed.T:
            keys = np.where(column > 0, (keys * _BASE + column) % _PRIME, keys)
        self._lengths = set(typed_lengths.tolist())
        # Phrases are numbered from 1. Number 0 is no match: one character, which stays.
        self._numbers = KeyTable(keys, np.arange(1, len(keys) + 1, dtype="int32"), default=0)
        self._meant = constant(np.pad(phrases.meant, [(1, 0), (0, 0)]).ravel())
        self._meant_lengths = constant(np.pad(meant_lengths, (1, 0), constant_values=1))
        self._typed_lengths = constant(np.pad(typed_lengths, (1, 0)))

    def __call__(self, points: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The new points; where those of each old one begin; and which old ones were replaced."""
        numbers = self._longest_matches(points)
        # A match that begins inside an earlier one gives way to it.
        numbers = tf.where(self._is_inside_a_match(numbers), 0, numbers)
        is_inside = self._is_inside_a_match(numbers)
        # Each position gives a range of this pool: a phrase, its own character, or nothing.
        pool = tf.concat([self._meant, points], 0)
        starts = tf.where(numbers > 0, numbers * LONGEST, tf.range(len(self._meant), tf.size(pool)))
        lengths = tf.where(is_inside, 0, vectors.take(self._meant_lengths, numbers))
        places, splits = vectors.ranges(starts, starts + lengths)
        return vectors.take(pool, places), splits, is_inside | (numbers > 0)

    def _longest_matches(self, points: tf.Tensor) -> tf.Tensor:
        is_latin = (points >= ord("a")) & (points <= ord("z"))
        starts_in_a_word = is_latin & vectors.previous(is_latin, False)
        ends_in_a_word = vectors.following(starts_in_a_word, False)
        last = tf.cast(points, tf.int64)
        keys, numbers = tf.zeros_like(last), tf.zeros_like(points)
        for length in range(1, max(self._lengths) + 1):
            keys = (keys * _BASE + last) % _PRIME
            if length in self._lengths:
                found = self._numbers.lookup(keys)
                numbers = tf.where((found < 1) | starts_in_a_word | ends_in_a_word, numbers, found)
            last, ends_in_a_word = vectors.following(last), vectors.following(ends_in_a_word, False)
        return numbers

    def _is_inside_a_match(self, numbers: tf.Tensor) -> tf.Tensor:
        lengths = vectors.take(self._typed_lengths, numbers)
        is_inside = lengths < 0
        for distance in range(1, max(self._lengths)):
            lengths = vectors.previous(lengths)
            is_inside |= lengths > distance
        return is_inside
