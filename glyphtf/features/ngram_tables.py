"""All that decides an n-gram model's inputs. It is saved with the model."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from glyphtf.features.views import View
from glyphtf.features.vocabulary import Vocabulary
from glyphtf.reading.pipeline import Pipeline
from glyphtf.storage.arrays import Arrays, prefixed, under

LENGTH_SHARE = 0.12
"""What a text's length adds to its squared norm in a new model, against what its n-grams do. More
lets unknown words dilute known ones more. Chosen by accuracy on validation data."""


@dataclass(frozen=True)
class Settings:
    views: tuple[View, ...]
    length: int | None = None
    """How many characters of a text are read, if not all."""
    length_weight: float = 0.0
    """What each position adds to a text's squared norm, so that unknown words dilute known ones."""
    longest_only: bool = False
    """Whether a position gives only its longest run of characters: see `architectures.folding`."""
    label_count: int = 0
    """If each n-gram has weights for a few labels only, the number of all labels."""
    familiar_enough: tuple[float, float, float] | None = (2.0, 0.15, 6.0)
    """(a, b, c): a text is trusted fully at min(a + b · its length, c) familiar n-grams."""
    half_familiar_count: float = 10.0
    """See `Vocabulary.familiarity`."""
    exact_repeats_past: int | None = None
    """Format 1 counts each view's own repeats in texts longer than this. Else pairs serve all."""
    opening: int = 0
    """How many characters the CNN of a `hybrid` of format 1 reads."""

    def get_config(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_config(config: Mapping[str, Any]) -> "Settings":
        views = tuple(View(*view) for view in config["views"])
        return Settings(**{**config, "views": views})


class Words(NamedTuple):
    """Vectors of the n-grams that are known from elsewhere. Row 0 is zeros."""

    rows: np.ndarray
    """By n-gram id."""
    codes: np.ndarray
    scales: np.ndarray


class Support(NamedTuple):
    """The labels that each n-gram has weights for, as the rows of a CSR matrix by id."""

    starts: np.ndarray
    labels: np.ndarray


class Glyphs(NamedTuple):
    """The glyph vectors of the user's own fonts."""

    points: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True, eq=False)
class NGramTables:
    pipeline: Pipeline
    symbols: Mapping[str, np.ndarray]
    """Each view's table, by name."""
    vocabulary: Vocabulary
    words: Words | None = None
    support: Support | None = None
    glyphs: Glyphs | None = None
    sources: Arrays = field(default_factory=dict)
    """What the reader was built from, for fine-tuning to go on from."""

    def to_arrays(self) -> Arrays:
        # A table by code point rises mostly by 1, so its differences compress to nothing.
        steps = {name: np.diff(t, prepend=t.dtype.type(0)) for name, t in self.symbols.items()}
        arrays = self.pipeline.to_arrays() | prefixed("symbols", steps)
        for name in "vocabulary", "words", "support", "glyphs":
            if part := getattr(self, name):
                arrays |= prefixed(name, part._asdict())
        return arrays | prefixed("sources", self.sources)

    @staticmethod
    def from_arrays(arrays: Arrays) -> "NGramTables":
        def part(name: str, kind: Any) -> Any:
            return kind(**own) if (own := under(name, arrays)) else None

        steps = under("symbols", arrays)
        return NGramTables(
            pipeline=Pipeline.from_arrays(arrays),
            symbols={name: own.cumsum(dtype=own.dtype) for name, own in steps.items()},
            vocabulary=part("vocabulary", Vocabulary),
            words=part("words", Words),
            support=part("support", Support),
            glyphs=part("glyphs", Glyphs),
            sources=under("sources", arrays),
        )
