"""From marked texts to an n-gram network's inputs, in the graph."""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from glyphtf.features import entries, views
from glyphtf.features.entries import Entries
from glyphtf.features.ngram_tables import NGramTables, Settings
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.graph import vectors
from glyphtf.graph.tables import KeyTable, constant
from glyphtf.reading.pipeline import ReadTexts
from glyphtf.reading.scripts import MARK

_CHARACTER_VIEWS = len(views.CHARACTER_VIEWS)
_MOST_KEYS_IN_AN_ARRAY = 2**19  # 2 MB, which holds single characters and most pairs of sounds


class Found(NamedTuple):
    """A batch's n-grams: for each view, a vector with an entry per position."""

    ids: list[tf.Tensor]
    weights: list[tf.Tensor]
    """Damped for repeats and divided by the text's norm, but without the n-gram's importance."""
    rows: tf.Tensor

    def entries(self, scales: tf.Tensor | None = None) -> Entries:
        """All the views as one list, each weight multiplied by its id's scale."""
        ids, weights = tf.concat(self.ids, 0), tf.concat(self.weights, 0)
        weights = weights if scales is None else weights * vectors.take(scales, ids)
        return Entries(ids, weights, tf.concat([self.rows] * len(self.ids), 0))


class _Damping(NamedTuple):
    """An n-gram that occurs n times weighs 1 + log n in all, which its occurrences share."""

    share: tf.Tensor
    square: tf.Tensor
    """Each one's part of the square of that weight."""

    @staticmethod
    def of(repeats: tf.Tensor) -> "_Damping":
        total = 1 + tf.math.log(repeats)
        share = total / repeats
        return _Damping(share, total * share)


class NGramGraph:
    """`find` looks a batch's n-grams up. The other inputs are made from what it found."""

    def __init__(self, settings: Settings, tables: NGramTables):
        self._settings, self._tables = settings, tables
        vocabulary = tables.vocabulary
        self._symbols = {name: constant(table) for name, table in tables.symbols.items()}
        self._id_finders = [
            _id_finder(vocabulary, number, view) for number, view in enumerate(settings.views)
        ]

        # These are by id, so they begin with a 0 for unknown n-grams.
        familiarity = vocabulary.familiarity(settings.half_familiar_count)
        importance, familiarity = np.pad([vocabulary.importance, familiarity], [(0, 0), (1, 0)])
        squares = importance**2
        if settings.longest_only:  # an n-gram then stands for its prefixes too
            prefixes = vocabulary.prefixes(settings.views)
            squares, familiarity = prefixes @ squares, prefixes @ familiarity
        self._importance, self._squares = constant(importance), constant(squares)
        self._familiarity = constant(familiarity.astype("float16"))

    def inputs(self, text: ReadTexts) -> dict[str, tf.Tensor]:
        settings, count = self._settings, tf.size(text.disguise)
        found = self.find(text)
        listed = self.entries(found)
        if self._tables.support:
            starts, labels = self._support
            listed = entries.by_label(listed, starts, labels, settings.label_count)
        inputs = listed._asdict()
        if self._tables.words:
            inputs["meaning"] = self.meaning(found, count)
        if settings.familiar_enough:
            inputs["trust"] = self.trust(found, count)
        else:  # a network of format 1
            inputs["starts"] = vectors.positions_of(tf.equal(text.points, MARK))
        if settings.opening:
            inputs |= self._opening(text, inputs["starts"])
        return inputs

    def find(self, text: ReadTexts) -> Found:
        """Look every n-gram up, and weigh it: certainty · (1 + log repeats) / the text's norm."""
        settings, rows, count = self._settings, text.rows, tf.size(text.disguise)
        keys = views.keys(text.points, settings.views, self._symbols)
        ids = [find_ids(own) for find_ids, own in zip(self._id_finders, keys, strict=True)]
        tables = [view.table for view in settings.views]
        if settings.longest_only:
            chains = views.chains(settings.views)
            ids = [reduce(_longer_if_known, [ids[at] for at in chain]) for chain in chains]
            tables = [tables[chain[0]] for chain in chains]

        # Finding repeats is the slowest step of all, so the pairs' counts serve every view.
        if settings.exact_repeats_past is None:
            pairs = keys[views.PAIRS_NUMBER]
            dampings = [_Damping.of(entries.repeats(pairs, rows))] * len(ids)
        else:
            dampings = list(map(_Damping.of, self._exact_repeats(ids, rows, count)))

        # A text's squared norm sums a term for its length, and one for each view.
        weights, squares = [], [settings.length_weight * dampings[0].square * text.certainty]
        for own, table, damping in zip(ids, tables, dampings, strict=True):
            # A character that is in doubt still has its sound, and its kind.
            certainty = text.certainty if table == views.FORMS else 1.0
            weights.append(damping.share * certainty)
            squares.append(
                vectors.take(self._squares, own) * damping.square * (certainty * certainty)
            )
        squared_norms = vectors.spread(reduce(tf.add, squares), rows, count)
        scale = vectors.take(tf.math.rsqrt(squared_norms + 1e-12), rows)
        return Found(ids, [own * scale for own in weights], rows)

    def entries(self, found: Found) -> Entries:
        """A folded table holds the importance in its rows."""
        return found.entries(None if self._settings.longest_only else self._importance)

    def meaning(self, found: Found, count: tf.Tensor) -> tf.Tensor:
        """The sum of the vectors of each text's known words, [texts, dimensions]."""
        word_rows, codes, scales = self._words
        ids = [vectors.take(word_rows, own) for own in found.ids[:_CHARACTER_VIEWS]]
        words = Found(ids, found.weights[:_CHARACTER_VIEWS], found.rows)
        return entries.summed(words.entries(), codes, scales, count)

    def trust(self, found: Found, count: tf.Tensor) -> tf.Tensor:
        """From 0, for a text with nothing familiar in it, to 1."""
        assert self._settings.familiar_enough
        least, for_each_character, most = self._settings.familiar_enough
        runs = found.ids[: 1 if self._settings.longest_only else _CHARACTER_VIEWS]
        familiar = [tf.cast(vectors.take(self._familiarity, ids), tf.float32) for ids in runs]
        totals = vectors.spread(reduce(tf.add, familiar), found.rows, count)
        lengths = tf.maximum(vectors.counts_of(found.rows, count) - 1, 1)
        needed = tf.minimum(tf.minimum(least + for_each_character * lengths, most), lengths)
        return tf.minimum(totals / needed, 1)

    def _exact_repeats(
        self, ids: list[tf.Tensor], rows: tf.Tensor, count: tf.Tensor
    ) -> list[tf.Tensor]:
        """Each view's own repeats. In a short text only single characters have any."""
        lengths = vectors.counts_of(rows, count)
        is_long = vectors.take(lengths > self._settings.exact_repeats_past, rows)
        repeats = [entries.repeats(own, rows) for own in ids]
        return [repeats[0], *(tf.where(is_long, own, 1.0) for own in repeats[1:])]

    def _opening(self, text: ReadTexts, starts: tf.Tensor) -> dict[str, tf.Tensor]:
        """Each text's first characters, after a 0 in place of its mark."""
        offsets = tf.range(tf.size(text.rows)) - vectors.take(starts, text.rows)
        forms = tf.where(offsets > 0, vectors.take(self._symbols[views.FORMS], text.points), 0)
        characters, rows = vectors.select(offsets <= self._settings.opening, forms, text.rows)
        return {"characters": characters, "character_rows": rows}

    @cached_property
    def _words(self) -> list[tf.Tensor]:
        return list(map(constant, self._tables.words or ()))

    @cached_property
    def _support(self) -> list[tf.Tensor]:
        return list(map(constant, self._tables.support or ()))


def _id_finder(
    vocabulary: Vocabulary, number: int, view: views.View
) -> Callable[[tf.Tensor], tf.Tensor]:
    """From one view's keys to ids: by an array where there are few keys, as that is faster."""
    places = vocabulary.of_view(number)
    keys, ids = vocabulary.keys[places], (places + 1).astype("int32")
    if (key_limit := view.base**view.length) > _MOST_KEYS_IN_AN_ARRAY:
        return KeyTable(keys, ids, default=0).lookup
    by_key = np.zeros(key_limit, "int32")
    by_key[keys] = ids
    return partial(vectors.take, constant(by_key))


def _longer_if_known(shorter: tf.Tensor, longer: tf.Tensor) -> tf.Tensor:
    return tf.where(longer > 0, longer, shorter)
