import re
from types import SimpleNamespace

import numpy as np
import pytest

from glyphtf.analysis import evaluation as evaluation_module
from glyphtf.analysis.evaluation import evaluate
from glyphtf.analysis.report import write_report
from glyphtf.decisions import DecisionRule
from glyphtf.labels import LabelSet

NAMES = [f"n{number:02}" for number in range(25)]


@pytest.fixture
def evaluation(monkeypatch):
    """Four texts a label, all right, but for three of n24 and one of n07, which get n00."""
    monkeypatch.setattr(evaluation_module, "_KEPT_PROBABILITIES", 0)
    truth = np.arange(25).repeat(4)
    answers = np.where(np.isin(range(100), [28, 97, 98, 99]), 0, truth)
    probabilities = 0.6 * np.eye(25)[answers] + 0.4 * np.eye(25)[truth]
    model = SimpleNamespace(
        labels=NAMES,
        label_set=LabelSet(tuple(NAMES)),
        multi_label=False,
        decisions=DecisionRule.default(25, multi_label=False),
        character_counts={"1": 1},
        predict_batches=lambda texts: iter(np.split(probabilities, 2)),
    )
    return evaluate(model, list(map(str, range(100))), [NAMES[at] for at in truth])


def test_many_labels_show_the_worst_first_with_pairs_top_k_and_curves(evaluation, tmp_path):
    assert [row[0] for row in evaluation.label_table()[1:4]] == ["n24", "n00", "n07"]
    assert evaluation.pair_table()[1:] == [["n24 → n00", "3", "75%"], ["n07 → n00", "1", "25%"]]
    figures = evaluation.as_json()
    assert (figures["accuracy"], figures["top_k_accuracy"]["3"]) == (0.96, 1)
    assert figures["average_precision"] == figures["labels"]["n24"]["average_precision"] == 1

    write_report(evaluation, tmp_path / "report.html", "title")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<polyline") == 25 and "The other 5 labels" in page
    dots = dict(re.findall(r'recall for (n\d+)".*?<circle (cx=\S+ cy=\S+)', page, re.DOTALL))
    assert (dots["n24"], dots["n00"]) == ('cx="25.0" cy="0.0"', 'cx="100.0" cy="50.0"')
