"""Ways of looking at a text, and the integer keys of their n-grams.

A view maps each character to a symbol through a table. An n-gram's key has its symbols as digits.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.features.word_vectors import spelling_table
from glyphtf.graph import vectors
from glyphtf.reading import scripts, sounds
from glyphtf.reading.scripts import MARK
from glyphtf.reading.variants import CODE_POINT_LIMIT

FORMS, KINDS, SOUNDS = "forms", "kinds", "sounds"
_KIND_LIMIT = 2**13  # above the number of scripts and marks
# The first and last of the digits, Latin, hiragana, katakana, ideographs, Hangul and its jamo.
_SCRIPTS = ("09", "az", "ぁゖ", "ァー", "㐀鿿", "가힣", "\u1100\u11ff")


class View(NamedTuple):
    table: str
    length: int
    base: int
    """Of its keys: above every symbol of the table."""
    once_a_run: bool = False
    """Whether an n-gram that is the same as the one before it is passed over."""
    emphasis: float = 1.0
    """What its n-grams' importance is multiplied by. Chosen by accuracy on validation data."""


CHARACTERS, PAIRS = View(FORMS, 1, CODE_POINT_LIMIT), View(FORMS, 2, CODE_POINT_LIMIT)
TRIPLES = View(FORMS, 3, CODE_POINT_LIMIT, emphasis=1.3)
CHARACTER_VIEWS = [CHARACTERS, PAIRS, TRIPLES]
"""Every model's first views."""
CHARACTERS_NUMBER, PAIRS_NUMBER, TRIPLES_NUMBER = range(len(CHARACTER_VIEWS))


def views_for(languages: Collection[str]) -> tuple[list[View], dict[str, np.ndarray]]:
    """The views of a new model, and their tables by code point."""
    views = [*CHARACTER_VIEWS, View(KINDS, 3, _KIND_LIMIT, once_a_run=True, emphasis=1.3)]
    tables = {FORMS: spelling_table(), KINDS: _kinds()}
    if (classes := sounds.sound_classes(languages)).any():
        base = int(classes.max()) + 1
        # More emphasis loses less to Chinese homophones, and more on clean text.
        emphasis = 1.2 if "zh" in languages else 0.6
        views += [View(SOUNDS, length, base, emphasis=emphasis) for length in (1, 2)]
        tables[SOUNDS] = classes.astype("int16")
    return views, tables


def keys(
    points: tf.Tensor, views: Sequence[View], tables: Mapping[str, tf.Tensor]
) -> list[tf.Tensor]:
    """For each view, the key of the n-gram that starts at each position of marked texts.

    One with a mark inside spans two texts. No vocabulary holds those, or the key 0.
    """
    ahead = max(view.length for view in views) - 1
    padded = tf.pad(points, [[0, ahead]], constant_values=MARK)
    symbols = {
        name: tf.cast(vectors.take(table, padded), tf.int64) for name, table in tables.items()
    }

    @cache  # a longer n-gram's key goes on from a shorter one's
    def key(table: str, length: int, base: int) -> tf.Tensor:
        offset = length - 1
        last = symbols[table][offset : (offset - ahead) or None]
        return last if length == 1 else key(table, length - 1, base) * base + last

    found = []
    for view in views:
        own = key(view.table, view.length, view.base)
        if view.once_a_run:
            begins_run = tf.not_equal(own, vectors.previous(own)) | tf.equal(points, MARK)
            own *= tf.cast(begins_run, tf.int64)
        found.append(own)
    return found


def chains(views: Sequence[View]) -> list[list[int]]:
    """The views' numbers by table, shortest first. Each view's n-grams begin the next one's."""
    tables = dict.fromkeys(view.table for view in views)
    return [[number for number, view in enumerate(views) if view.table == name] for name in tables]


def symbols_of(keys: np.ndarray, view: View) -> np.ndarray:
    """The reverse of `keys`: [keys, view.length]."""
    return keys[:, None] // view.base ** np.arange(view.length)[::-1] % view.base


def keys_of(symbols: np.ndarray, view: View) -> np.ndarray:
    return symbols.astype("int64") @ view.base ** np.arange(view.length)[::-1]


@cache
def _kinds() -> np.ndarray:
    """A letter or a digit stands for its script, and each mark for itself."""
    other_letter, mark_between_texts, first_script = 1, 2, 3
    table = np.full(CODE_POINT_LIMIT, other_letter, "int16")
    table[scripts.marks()] = first_script + len(_SCRIPTS) + np.arange(len(scripts.marks()))
    for number, ends in enumerate(_SCRIPTS, first_script):
        table[ord(ends[0]) : ord(ends[1]) + 1] = number
    table[MARK] = mark_between_texts
    return table
