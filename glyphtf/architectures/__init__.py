"""The table of architectures. Nothing else in the package switches on their names."""

import inspect
from collections.abc import Iterable

from glyphtf.architectures import clcnn, liu, ngram
from glyphtf.architectures.base import Architecture
from glyphtf.errors import InputError

DEFAULT = "hybrid"

ARCHITECTURES: dict[str, Architecture] = {
    "hybrid": ngram.HYBRID,
    "ngram": ngram.NGRAM,
    "lookup": liu.LOOKUP,
    "visual": liu.VISUAL,
    "early": liu.EARLY,
    "late": liu.LATE,
    "fallback": liu.FALLBACK,
    "clcnn": clcnn.CLCNN,
}


def get(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"Unknown architecture {name!r}. Choose from {', '.join(ARCHITECTURES)}.")
    return ARCHITECTURES[name]


def check_options(name: str, options: Iterable[str]) -> None:
    known = list(inspect.signature(get(name).build).parameters)[1:]
    if unknown := sorted(set(options).difference(known)):
        own = ", ".join(known) or "none"
        raise InputError(f"Unknown option {unknown[0]!r}. The options of {name} itself are: {own}.")
