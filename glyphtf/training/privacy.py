"""Keeping account numbers, user names and the like out of a model."""

import random
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence, Set

from glyphtf.training.pipelines import repeat_keys

# Shorter ones tell nothing of anyone.
_RUNS = re.compile("[0-9０-９]{3,}|[a-zA-Zａ-ｚＡ-Ｚ]{3,}")


def without_secrets(texts: Sequence[str], shared: Set[str] | None = None) -> list[str]:
    """The texts, with random digits or letters for each number or Latin word that only one has.

    Its pieces occur in other texts too, so a model would keep them, and with weights that lean
    towards this text's label. What replaces it depends only on its length and its place.

    Args:
        shared: The runs to keep, if they were counted on other texts than these.
    """
    shared = shared_runs(texts) if shared is None else shared
    draws = random.Random(0)
    replacements: dict[str, str] = {}  # so that copies of a text stay copies

    def scrambled(found: re.Match[str]) -> str:
        if (run := _normal(found[0])) in shared:
            return found[0]
        if run not in replacements:
            alphabet = string.digits if run.isdigit() else string.ascii_lowercase
            replacements[run] = "".join(draws.choices(alphabet, k=len(run)))
        return replacements[run]

    return [_RUNS.sub(scrambled, text) for text in texts]


def shared_runs(texts: Sequence[str]) -> set[str]:
    """The numbers and Latin words that two different texts have."""
    with_runs = list(filter(_RUNS.search, texts))
    distinct = dict(zip(repeat_keys(with_runs), with_runs, strict=True)).values()
    counts = Counter(run for text in distinct for run in set(map(_normal, _RUNS.findall(text))))
    return {run for run, count in counts.items() if count > 1}


def _normal(run: str) -> str:
    return (run if run.isascii() else unicodedata.normalize("NFKC", run)).lower()
