"""What a corpus holds, as a model would read it."""

from typing import Any

import numpy as np

from glyphtf.corpus import Corpus
from glyphtf.glyphs import FontSet
from glyphtf.text import as_strings, code_points, script_sample


def summarize(corpus: Corpus, fonts: Any = None, face: str | None = None) -> dict[str, Any]:
    points = code_points(as_strings(corpus.texts))
    characters = list(map(chr, np.unique(points.flat_values)))
    font_set = FontSet.for_text(script_sample(points), fonts, face)
    lengths = np.percentile(points.row_lengths(), [0, 50, 95, 100]).astype(int).tolist()
    return {
        "read_as": corpus.description,
        "examples": len(corpus),
        "labels": dict(corpus.label_counts()),
        "multi_label": corpus.multi_label,
        "lengths": dict(zip(["min", "median", "p95", "max"], lengths, strict=True)),
        "characters": len(characters),
        "face": font_set.face,
        "missing_glyphs": font_set.missing(characters),
    }
