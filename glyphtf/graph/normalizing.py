"""Unicode's NFKC_Casefold in core ops: replace each character by its form, then compose.

The tables come from TF.Text, which is the definition. One case differs from it: a stack of
combining marks is not sorted, and a mark composes only with the character right before it.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.branches import when
from glyphtf.graph.tables import constant
from glyphtf.limits import MAX_CHARACTERS

TABLE_SIZE = 0x30000
IGNORED_TAGS = range(0xE0000, 0xE1000)
"""Tags and variation selectors: the only characters past the table that change."""
_LONGEST_COMPOSITION = 4  # a Greek letter with three marks


class _Tables(NamedTuple):
    forms: tf.Tensor
    """By code point: its form if that is one plain character, and else minus its entry."""
    entry_starts: tf.Tensor
    entry_lengths: tf.Tensor
    entry_forms: tf.Tensor
    """Each entry's form, end to end. Entry 0 stands for the plain characters."""
    entry_composes: tf.Tensor
    """Whether a form has a character that may compose with the one before it."""
    firsts: tf.Tensor
    seconds: tf.Tensor
    compositions: tf.Tensor
    """At `firsts[a] + seconds[b]`, what a and b compose to, or 0."""


def normalized(texts: tf.RaggedTensor) -> tf.RaggedTensor:
    """Raw code points to normal ones, `MAX_CHARACTERS` a text at most. NUL becomes a space."""
    points, splits = texts.flat_values, texts.row_splits
    forms = vectors.take(_tables().forms, tf.clip_by_value(points, 0, TABLE_SIZE))
    arguments = [points, forms, splits]
    normal = vectors.ragged(*when(forms < 0, _with_entries, arguments, [forms, splits]))
    return vectors.truncated(normal, MAX_CHARACTERS)


def joins_previous(points: np.ndarray) -> np.ndarray:
    """Whether each raw character vanishes, or may compose with the one before it."""
    tables = _Tables(*(table.numpy() for table in _tables()))
    entries = np.maximum(-tables.forms[np.minimum(points, TABLE_SIZE)], 0)
    first_of_form = tables.entry_forms[tables.entry_starts[entries]]
    composes = tables.seconds[np.minimum(first_of_form, len(tables.seconds) - 1)] > 0
    is_tag = (points >= IGNORED_TAGS.start) & (points < IGNORED_TAGS.stop)
    return composes | (tables.entry_lengths[entries] == 0) | is_tag


def _with_entries(points: tf.Tensor, forms: tf.Tensor, splits: tf.Tensor) -> list[tf.Tensor]:
    """The rarer case, in which some character grows, vanishes or may compose."""
    tables = _tables()
    at = vectors.positions_of(forms < 0)
    entries, typed = -vectors.take(forms, at), vectors.take(points, at)
    is_tag = (typed >= IGNORED_TAGS.start) & (typed < IGNORED_TAGS.stop)
    # A form is a range of this pool. A character that has none of its own is taken from the text.
    pool = tf.concat([tables.entry_forms, vectors.replaced(forms, at, typed)], 0)
    own_places = tf.range(len(tables.entry_forms), tf.size(pool))
    entry_starts = tf.where(
        typed < TABLE_SIZE, vectors.take(tables.entry_starts, entries), at + len(tables.entry_forms)
    )
    entry_stops = entry_starts + tf.where(is_tag, 0, vectors.take(tables.entry_lengths, entries))
    places, form_splits = vectors.ranges(
        vectors.replaced(own_places, at, entry_starts),
        vectors.replaced(own_places + 1, at, entry_stops),
    )
    texts = vectors.ragged(places, vectors.take(form_splits, splits))
    texts = vectors.truncated(texts, MAX_CHARACTERS)
    replaced = [vectors.take(pool, texts.flat_values), texts.row_splits]
    return when(vectors.take(tables.entry_composes, entries), _composed, replaced, replaced)


def _composed(points: tf.Tensor, splits: tf.Tensor) -> list[tf.Tensor]:
    """Join each pair that composes: か and ゛, or two Hangul jamo."""
    tables = _tables()
    for _ in range(_LONGEST_COMPOSITION - 1):
        at = vectors.positions_of(_look_up(tables.seconds, points) > 0)
        begins_text = vectors.spread(tf.ones_like(splits), splits, tf.size(points) + 1)
        first = _look_up(tables.firsts, vectors.take(points, tf.maximum(at - 1, 0)))
        second = _look_up(tables.seconds, vectors.take(points, at))
        joined = vectors.take(tables.compositions, first + second)
        at, joined = vectors.select((joined > 0) & (vectors.take(begins_text, at) < 1), at, joined)
        points = vectors.replaced(vectors.replaced(points, at - 1, joined), at, tf.zeros_like(at))
        points, splits = vectors.filtered(points > 0, points, splits)
    return [points, splits]


def _look_up(table: tf.Tensor, points: tf.Tensor) -> tf.Tensor:
    """The last row serves every code point past the table."""
    return vectors.take(table, tf.minimum(points, len(table) - 1))


@cache
def _tables() -> _Tables:
    with files("glyphtf").joinpath("assets/normal_forms.npz").open("rb") as file:
        stored = dict(np.load(file))
    parts = np.split(stored["forms"], stored["lengths"].cumsum()[:-1])
    changed = dict(zip(stored["changed"].tolist(), (part.tolist() for part in parts), strict=True))
    first, second, joined = stored["compositions"].T
    composing = set(second.tolist())
    # A character that may compose needs an entry, even if it is its own form.
    changed = {point: [point] for point in sorted(composing)} | changed
    changed[0] = [ord(" ")]  # 0 pads a batch

    forms = np.arange(TABLE_SIZE + 1, dtype="int32")
    entries = [[ord(" ")]]
    for point, form in changed.items():
        if len(form) == 1 and form[0] not in composing:
            forms[point] = form[0]
        else:
            forms[point] = -len(entries)
            entries.append(form)
    forms[TABLE_SIZE] = -len(entries)
    entries.append(entries[0])  # for all that lie past the table; only its length is used
    lengths = np.array(list(map(len, entries)), "int32")

    seconds = _numbered(second)
    firsts = _numbered(first) * (seconds.max() + 1)
    compositions = np.zeros(firsts.max() + seconds.max() + 1, "int32")
    compositions[firsts[first] + seconds[second]] = joined
    tables = _Tables(
        forms=forms,
        entry_starts=lengths.cumsum(dtype="int32") - lengths,
        entry_lengths=lengths,
        entry_forms=np.array([point for form in entries for point in form], "int32"),
        entry_composes=np.array([not composing.isdisjoint(form) for form in entries]),
        firsts=firsts,
        seconds=seconds,
        compositions=compositions,
    )
    return _Tables(*map(constant, tables))


def _numbered(points: np.ndarray) -> np.ndarray:
    """By code point, a number from 1 for each of `points`, and 0 for all others."""
    distinct = np.unique(points)
    numbers = np.zeros(distinct[-1] + 2, "int32")
    numbers[distinct] = np.arange(1, len(distinct) + 1)
    return numbers
