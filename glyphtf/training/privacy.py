"""Keeping account numbers, user names and the like out of a model."""

import random
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

# Shorter ones tell nothing of anyone.
_RUNS = re.compile("[0-9０-９]{3,}|[a-zA-Zａ-ｚＡ-Ｚ]{3,}")


def without_secrets(texts: Sequence[str]) -> list[str]:
    """The texts, with random digits or letters for each number or Latin word that only one has.

    Its pieces occur in other texts too, so a model would keep them, and with weights that lean
    towards this text's label. What replaces it depends only on its length and its place.
    """
    distinct = dict.fromkeys(texts)
    text_counts = Counter(
        run for text in distinct for run in set(map(_normal, _RUNS.findall(text)))
    )
    draws = random.Random(0)

    def scrambled(found: re.Match[str]) -> str:
        if text_counts[_normal(found[0])] > 1:
            return found[0]
        alphabet = string.digits if found[0].isdigit() else string.ascii_lowercase
        return "".join(draws.choices(alphabet, k=len(found[0])))

    replacements = {text: _RUNS.sub(scrambled, text) for text in distinct}
    return [replacements[text] for text in texts]


def _normal(run: str) -> str:
    return (run if run.isascii() else unicodedata.normalize("NFKC", run)).lower()
