"""Refusing a saved config that cannot be right, before any memory is set aside for it."""

from collections.abc import Iterator
from typing import Any

from glyphtf.errors import InputError
from glyphtf.limits import MAX_LABELS, MAX_WEIGHTS


def check_claims(config: dict[str, Any]) -> None:
    """Check a `TextClassifier`'s config."""
    if not 2 <= len(config["labels"]) <= MAX_LABELS:
        raise InputError(f"The model is damaged: it lists {len(config['labels']):,} labels.")
    if (claimed := claimed_weights(config)) > MAX_WEIGHTS:
        raise InputError(
            f"The model is damaged: it claims {claimed:,} weights; the limit is {MAX_WEIGHTS:,}."
        )


def claimed_weights(config: Any) -> int:
    """The size of the tables of n-grams' weights, which a file holds uncompressed."""
    bags = (layer["config"] for layer in _layers(config) if layer["class_name"] == "WeightedBag")
    return sum(abs(bag["size"] * bag["units"]) for bag in bags)


def _layers(config: Any) -> Iterator[dict[str, Any]]:
    """Every saved object in a config, however deep."""
    if isinstance(config, dict):
        if "class_name" in config and isinstance(config.get("config"), dict):
            yield config
        config = list(config.values())
    if isinstance(config, list):
        for part in config:
            yield from _layers(part)
