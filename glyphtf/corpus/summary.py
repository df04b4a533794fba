"""What a corpus holds, as a model would read it."""

import sys
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from glyphtf.corpus import Corpus
from glyphtf.corpus.request import fold
from glyphtf.glyphs import FontSet
from glyphtf.text import as_strings, code_points, script_sample

_AT_ONCE = 4096


def summarize(corpus: Corpus, fonts: Any = None, face: str | None = None) -> dict[str, Any]:
    seen, row_lengths = np.zeros(sys.maxunicode + 1, bool), []
    for start in range(0, len(corpus), _AT_ONCE):
        points = code_points(as_strings(corpus.texts[start : start + _AT_ONCE]))
        seen[points.flat_values.numpy()] = True
        row_lengths.append(points.row_lengths().numpy())
    characters = list(map(chr, np.flatnonzero(seen)))
    sample = code_points(as_strings(corpus.texts[:: len(corpus) // _AT_ONCE + 1]))
    font_set = FontSet.for_text(script_sample(sample), fonts, face)
    lengths = np.percentile(np.concatenate(row_lengths), [0, 50, 95, 100]).astype(int).tolist()
    return {
        "read_as": corpus.description,
        "examples": len(corpus),
        "labels": dict(corpus.label_counts()),
        "multi_label": corpus.multi_label,
        "lengths": dict(zip(["min", "median", "p95", "max"], lengths, strict=True)),
        "characters": len(characters),
        "face": font_set.face,
        "missing_glyphs": font_set.missing(characters),
        **_repeats(corpus),
    }


def _repeats(corpus: Corpus) -> dict[str, Any]:
    """Find texts that come again, whatever their case, width or surrounding spaces."""
    keys = list(map(fold, corpus.texts))
    counts = Counter(keys)
    answers = defaultdict(list)
    for key, text, label in zip(keys, corpus.texts, corpus.labels, strict=True):
        if counts[key] > 1:
            answers[key].append((text, tuple(sorted(label)) if corpus.multi_label else label))
    contradictions = [
        {"text": rows[0][0], "labels": labels}
        for rows in answers.values()
        if len(labels := list(dict.fromkeys(label for _, label in rows))) > 1
    ]
    return {
        "repeated_texts": len(answers),
        "repeated_rows": len(keys) - len(counts),
        "contradictions": contradictions,
    }
