"""The table of architectures. Nothing else in the package switches on their names."""

import inspect
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from glyphtf.errors import InputError

if TYPE_CHECKING:
    from glyphtf.architectures.base import Architecture

DEFAULT = "hybrid"

ARCHITECTURES = {
    "hybrid": "ngram",
    "ngram": "ngram",
    "lookup": "liu",
    "visual": "liu",
    "early": "liu",
    "late": "liu",
    "fallback": "liu",
    "clcnn": "clcnn",
}
"""Each name, and the module that defines it in capitals. Listing them needs no TensorFlow."""


def check_name(name: str) -> None:
    if name not in ARCHITECTURES:
        raise InputError(f"Unknown architecture {name!r}. Choose from {', '.join(ARCHITECTURES)}.")


def get(name: str) -> "Architecture":
    check_name(name)
    return getattr(import_module(f"{__name__}.{ARCHITECTURES[name]}"), name.upper())


def check_options(name: str, options: Iterable[str]) -> None:
    known = list(inspect.signature(get(name).build).parameters)[1:]
    if unknown := sorted(set(options).difference(known)):
        own = ", ".join(known) or "none"
        raise InputError(f"Unknown option {unknown[0]!r}. The options of {name} itself are: {own}.")
