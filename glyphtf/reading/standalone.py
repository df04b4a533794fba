"""Restoring text without a model, from the shipped tables alone."""

import re
from collections.abc import Iterable
from functools import cache

from glyphtf.glyphs import face_for
from glyphtf.reading.building import build_tables
from glyphtf.reading.changes import Restored
from glyphtf.reading.pipeline import Pipeline, padding_rule
from glyphtf.reading.restoring import Restorer
from glyphtf.reading.spelling import SAMPLE
from glyphtf.reading.tables import Settings
from glyphtf.text import as_bytes

Languages = tuple[tuple[str, float], ...]

# A text without kana may yet be Japanese, so the Chinese reader knows its words too.
_BY_FACE = {"JP": (("ja", 1.0),), "KR": (("ko", 1.0),)}
_CHINESE = (("zh", 0.95), ("ja", 0.05))
_HANGUL_OR_KANA_OR_HAN = re.compile("[\u1100-\u11ff\u3040-\u9fff\uac00-\ud7a3]")
# Without a corpus, names and jargon look like disguises. Chosen as `Settings` were.
_WARY = Settings(least_evidence=2.5, most_odds=50.0, reach=10, least_probability=0.3)
_WARY_IN_CHINESE = _WARY._replace(least_evidence=4.0)  # where every character has homophones


def restore(texts: Iterable[str]) -> list[str]:
    """Each text as it was probably meant. What needs no mending stays as it was typed.

    Example:
        restore(["加★微★信★领★红★包"])  # ["加微信领红包"]
    """
    return [restored.text for restored in restore_with_changes(texts)]


def restore_with_changes(texts: Iterable[str]) -> list[Restored]:
    """`restore`, with the spans that changed and how sure that is."""
    texts = [text.decode(errors="replace") for text in as_bytes(texts)]
    rows: dict[Languages, list[int]] = {}
    for row, text in enumerate(texts):
        rows.setdefault(_languages_of(text[:SAMPLE]), []).append(row)
    restored: dict[int, Restored] = {}
    for languages, own in rows.items():
        restored.update(zip(own, _restorer(languages)([texts[row] for row in own]), strict=True))
    return [restored[row] for row in range(len(texts))]


def _languages_of(text: str) -> Languages:
    has_cjk = _HANGUL_OR_KANA_OR_HAN.search(text)  # or else English would be taken for pinyin
    return _BY_FACE.get(face_for(text), _CHINESE) if has_cjk else ()


@cache
def _restorer(languages: Languages) -> Restorer:
    settings = _WARY_IN_CHINESE if languages == _CHINESE else _WARY
    tables = build_tables(dict(languages), settings=settings)
    return Restorer(Pipeline(padding_rule(), tables=tables))
