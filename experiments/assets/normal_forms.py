"""Tabulate TF.Text's NFKC_Casefold, and write glyphtf/assets/normal_forms.npz.

TF.Text defines the normal form. The graph uses these tables instead of its op, which neither the
stock TF Serving image nor ONNX can run.
"""

import argparse
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text

from glyphtf.graph.normalizing import IGNORED_TAGS, TABLE_SIZE
from harness import ASSETS

_SURROGATES = range(0xD800, 0xE000)


def fold(texts: Sequence[str]) -> list[str]:
    """The definition."""
    return [text.decode() for text in tensorflow_text.case_fold_utf8(tf.constant(texts)).numpy()]


def tables() -> dict[str, np.ndarray]:
    characters = [chr(point) for point in range(0x110000) if point not in _SURROGATES]
    forms = dict(zip(characters, fold(characters), strict=True))
    changed = {ord(character): form for character, form in forms.items() if form != character}
    beyond = {point: form for point, form in changed.items() if point >= TABLE_SIZE}
    if beyond != dict.fromkeys(IGNORED_TAGS, ""):
        raise SystemExit("Unicode has changed characters beyond the table. Raise TABLE_SIZE.")
    changed = {point: form for point, form in changed.items() if point < TABLE_SIZE}
    return {
        "changed": np.array(list(changed), "int32"),
        "lengths": np.array([len(form) for form in changed.values()], "int32"),
        "forms": np.array([ord(part) for form in changed.values() for part in form], "int32"),
        "compositions": _compositions([c for c, form in forms.items() if form == c]),
    }


def _compositions(stable: list[str]) -> np.ndarray:
    """Rows of (first, second, the character that they compose to)."""
    parts = tensorflow_text.normalize_utf8(tf.constant(stable), "NFD").numpy()
    pairs = []
    for decomposed in (text.decode() for text in parts):
        # Any of the marks may be typed last, the others being composed already.
        for last in range(1, len(decomposed)):
            others = unicodedata.normalize("NFC", decomposed[:last] + decomposed[last + 1 :])
            pairs.append(others + decomposed[last])
        if len(decomposed) > 2:
            pairs.append(fold([decomposed[:-1]])[0] + decomposed[-1])
    pairs = sorted({pair for pair in pairs if len(pair) == 2})
    found = zip(pairs, fold(pairs), strict=True)
    return np.array(
        [list(map(ord, pair + form)) for pair, form in found if len(form) == 1], "int32"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ASSETS / "normal_forms.npz")
    np.savez_compressed(parser.parse_args().output, allow_pickle=False, **tables())


if __name__ == "__main__":
    main()
