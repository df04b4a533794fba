"""Models that earlier releases saved must keep opening, with the same answers."""

import json
from pathlib import Path

import numpy as np
import pytest

import glyphtf
from glyphtf.classifier import FORMAT_VERSION
from glyphtf.decisions import DecisionRule

STORED = Path(__file__).parent / "stored"


def test_every_format_has_stored_models():
    assert all(any(STORED.glob(f"format{n + 1}/*.keras")) for n in range(FORMAT_VERSION))


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.keras")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_stored_model_answers_as_it_did(path):
    stored = json.loads((path.parent / "answers.json").read_text("utf-8"))
    model, expected = glyphtf.load_model(path), stored["models"][path.stem]
    assert model.labels == expected["labels"]
    if path.parent.name.startswith("format1"):
        assert model.decisions == DecisionRule.default(len(model.labels), model.multi_label)
    np.testing.assert_allclose(model.predict(stored["texts"]), expected["probabilities"], atol=1e-4)
