"""The reader: typed characters to those that were probably meant, in the graph.

A gate picks the stretches that look disguised. In those, each step undoes one form of disguise:
masks, fillers, split characters, romanised syllables, and last the swaps.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import tensorflow as tf

from glyphtf.graph import vectors
from glyphtf.graph.branches import when
from glyphtf.reading.alphabet import BOUNDARY
from glyphtf.reading.steps import gate
from glyphtf.reading.steps.base import DROPPED, Changes, Knowledge
from glyphtf.reading.steps.decoder import decode
from glyphtf.reading.steps.fillers import drop_fillers
from glyphtf.reading.steps.joins import Join
from glyphtf.reading.steps.masks import unmask
from glyphtf.reading.steps.syllables import Syllables
from glyphtf.reading.tables import Tables

AS_TYPED = -1
_CERTAIN = 0.95  # an unchanged character that is this likely keeps its full weight

Step = Callable[[Knowledge, tf.Tensor], Changes]


class Reading(NamedTuple):
    """The positions that were read as something else, or are in doubt, in order."""

    at: tf.Tensor
    meant: tf.Tensor
    """A code point; `AS_TYPED`; or 0 for a character that is dropped or joins the one before."""
    probabilities: tf.Tensor

    @staticmethod
    def nothing() -> "Reading":
        return Reading(tf.zeros([0], tf.int32), tf.zeros([0], tf.int32), tf.zeros([0]))


class Reader:
    """Call it on code points in which each text follows a `MARK`."""

    def __init__(self, tables: Tables):
        self._knowledge = knowledge = Knowledge(tables)
        self._steps: list[Step] = [unmask] if tables.mask_odds.any() else []
        self._steps.append(drop_fillers)
        if len(tables.join_keys):
            self._steps.append(Join(knowledge))
        if len(tables.syllable_keys):
            self._steps.append(Syllables(knowledge))
        self._steps.append(decode)

    def __call__(self, points: tf.Tensor) -> Reading:
        symbols = self._knowledge.look_up("symbols", points)
        odds = gate.suspicion(self._knowledge, symbols)
        is_seed = odds > self._knowledge.settings.seed_odds
        return Reading(*when(is_seed, self._look_closer, [symbols, odds], [*Reading.nothing()]))

    def _look_closer(self, symbols: tf.Tensor, odds: tf.Tensor) -> list[tf.Tensor]:
        starts, stops = gate.suspects(self._knowledge, symbols, odds)
        return when(tf.size(starts) > 0, self._read, [symbols, starts, stops], [*Reading.nothing()])

    def _read(self, symbols: tf.Tensor, starts: tf.Tensor, stops: tf.Tensor) -> list[tf.Tensor]:
        # The stretches go end to end, each with a boundary in place of its first character.
        places, _ = vectors.ranges(tf.maximum(starts, vectors.previous(stops)), stops)
        goes_on = tf.equal(places, vectors.previous(places + 1))
        typed = tf.where(goes_on, vectors.take(symbols, places), BOUNDARY)

        state = [typed, tf.ones_like(typed, tf.float32)]  # the symbols, and their probabilities
        for step in self._steps:
            before = state[0]
            state = self._take(step, *state)
            if isinstance(step, Join):  # a character in three parts takes a second round
                has_joined = tf.not_equal(state[0], before)
                state = when(has_joined, partial(self._take, step), state, state)
        meant, probabilities = state

        is_changed = tf.not_equal(meant, typed)
        characters = self._knowledge.look_up("characters", tf.maximum(meant, BOUNDARY))
        characters = tf.where(is_changed, characters, AS_TYPED)
        is_listed = is_changed | (probabilities < _CERTAIN)
        return vectors.select(is_listed, places, characters, probabilities)

    def _take(self, step: Step, meant: tf.Tensor, probabilities: tf.Tensor) -> list[tf.Tensor]:
        """Show a step the symbols that remain, and make its changes."""
        remaining = vectors.positions_of(meant > DROPPED)
        changes = step(self._knowledge, vectors.take(meant, remaining))
        at = vectors.take(remaining, changes.at)
        joint = vectors.take(probabilities, at) * changes.probabilities
        return [
            vectors.replaced(meant, at, changes.symbols),
            vectors.replaced(probabilities, at, joint),
        ]
