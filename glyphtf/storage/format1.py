"""Models of format 1 as models of the present format.

Their networks are unchanged. Their n-gram features become settings and tables of the present ones,
which give the same numbers, and `hybrid` gets the present reader in place of its own.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import keras
import numpy as np

from glyphtf.architectures.ngram_building import as_sources
from glyphtf.decisions.rule import DecisionRule
from glyphtf.features import views
from glyphtf.features.ngram_tables import NGramTables, Settings
from glyphtf.features.ngrams import NGramFeatures
from glyphtf.features.views import View
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.layers.character_table import CharacterTable
from glyphtf.reading import hangul, scripts, sounds
from glyphtf.reading.building import build_tables
from glyphtf.reading.kinds.base import Swaps
from glyphtf.reading.language_model import Counts, spellings
from glyphtf.reading.pipeline import Pipeline
from glyphtf.reading.scripts import MARK
from glyphtf.reading.variants import CODE_POINT_LIMIT

# The numbers in this file are those of format 1, and cannot change.
_VIEWS = (
    *views.CHARACTER_VIEWS,
    View(views.KINDS, length=5, base=4096, once_a_run=True),
    View(views.SOUNDS, length=2, base=CODE_POINT_LIMIT),
)
_SHORT_TEXT, _OPENING = 64, 96
_LAST_OF_THE_FIRST_PLANE = 0xFFFE


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """A `TextClassifier`'s config, whose features then read a file of format 1."""
    rule = DecisionRule.default(len(config["labels"]), config["multi_label"])
    config = {**config, "decisions": rule.get_config()}
    if config["features"]["class_name"] in ("NGrams", "HybridFeatures"):
        config["features"] = _features(config["features"]["config"])
    return config


def _features(old: dict[str, Any]) -> NGramFeatures:
    is_hybrid = "candidates" in old
    settings = Settings(
        _VIEWS,
        old["length"],
        familiar_enough=None,
        exact_repeats_past=_SHORT_TEXT,
        opening=_OPENING if is_hybrid else 0,
    )
    features = NGramFeatures(settings, name=old["name"])

    def load(store: Any) -> None:
        features.set_tables(_tables(*(np.array(store[str(number)]) for number in range(4))))

    def add_reader(look_alikes: CharacterTable) -> None:
        features.set_tables(_with_reader(features.tables, look_alikes))
        del features.candidates

    features.older_format_loader = load
    if old.get("candidates"):
        # Keras loads a layer's own weights, and then those of this attribute.
        features.candidates = _LookAlikes.from_config(old["candidates"]["config"])
        features.candidates.when_loaded = add_reader
    return features


class _LookAlikes(CharacterTable):
    when_loaded: Callable[[CharacterTable], None]

    def load_own_variables(self, store: Any) -> None:
        super().load_own_variables(store)
        self.when_loaded(self)


def _tables(
    variants: np.ndarray, keys: np.ndarray, counts: np.ndarray, importance: np.ndarray
) -> NGramTables:
    # The views shared one table, in which skeletons were negative and the others lay in ranges.
    numbers = np.searchsorted(CODE_POINT_LIMIT ** np.arange(1, 4), keys, side="right")
    numbers[keys < 0] = len(_VIEWS) - 1
    forms = np.arange(CODE_POINT_LIMIT, dtype="int32")
    forms[variants[:, 0]] = variants[:, 1]
    in_first_plane = np.minimum(forms, _LAST_OF_THE_FIRST_PLANE) + (forms == MARK)
    symbols = {
        views.FORMS: forms,
        views.KINDS: _kinds()[in_first_plane],
        views.SOUNDS: _skeletons()[in_first_plane],
    }
    vocabulary = Vocabulary(numbers.astype("int8"), abs(keys), counts, importance)
    return NGramTables(Pipeline(), symbols, vocabulary)


def _kinds() -> np.ndarray:
    first_script, first_other, others = 64, 72, 4021
    table = first_other + np.arange(0x10000) % others
    for number, ends in enumerate(("09", "az", "ぁゖ", "ァー", "㐀鿿", "가힣"), first_script):
        table[ord(ends[0]) : ord(ends[1]) + 1] = number
    table[-1] = number + 1
    return table.astype("int16")


def _skeletons() -> np.ndarray:
    table = np.arange(0x10000, dtype="int32")
    leads, vowels, _ = hangul.parts(hangul.SYLLABLES)
    table[hangul.SYLLABLES] = hangul.syllables(
        sounds.PLAIN_LEADS[leads], sounds.PLAIN_VOWELS[vowels], 0
    )
    return table


def _with_reader(tables: NGramTables, look_alikes: CharacterTable) -> NGramTables:
    vocabulary = tables.vocabulary
    singles = vocabulary.take(vocabulary.of_view(views.CHARACTERS_NUMBER))
    pairs = vocabulary.take(vocabulary.of_view(views.PAIRS_NUMBER))
    pair_points = views.symbols_of(pairs.keys, views.PAIRS).T
    counts = Counts.of(singles.keys, singles.counts, pair_points, pairs.counts)
    languages = scripts.language_shares(counts.characters)
    reader = build_tables(languages, counts, more=[_own_swaps(look_alikes, counts)])
    sources = as_sources(counts, by_shape=True)
    return replace(tables, pipeline=Pipeline(tables=reader), sources=sources)


def _own_swaps(look_alikes: CharacterTable, counts: Counts) -> Swaps:
    """The model's own look-alikes, which may come from the user's font, as chances again."""
    swap_rate, unseen_count, weight, rare_share = 0.3, 2.0, 0.2, 5e-5
    meant, odds = keras.ops.convert_to_numpy(look_alikes.rows)[1:].swapaxes(0, 1)
    typed = np.broadcast_to(look_alikes.code_points[:, None], odds.shape)
    typed, meant = (spellings()[side[odds > 0].astype("int32")] for side in (typed, meant))
    smoothed = counts.characters + unseen_count
    chances = weight * odds[odds > 0] * smoothed[typed] / smoothed[meant] / swap_rate
    # The lists of common characters are mostly noise, and would change clean text.
    is_rare = counts.characters[typed] <= unseen_count + rare_share * counts.characters.sum()
    kept = is_rare & scripts.is_cjk(meant)
    return Swaps(typed[kept], meant[kept], chances[kept])
