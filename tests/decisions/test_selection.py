import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf import InputError
from glyphtf.decisions import DecisionRule, Target
from glyphtf.decisions.answers import ranked
from glyphtf.decisions.selection import _rival_tables, select, select_array
from glyphtf.serving.signatures import decided_outputs

LABELS = 5
PAIRS = list(itertools.combinations(range(LABELS), 2))


def for_recall(*labels):
    return tuple(Target(label, "recall", 0.9, 0.5) for label in labels)


@st.composite
def rules(draw):
    multi_label = draw(st.booleans())
    return DecisionRule(
        multi_label,
        draw(st.lists(st.sampled_from([0, 0.25, 0.5, 2]), min_size=LABELS, max_size=LABELS)),
        draw(st.lists(st.sampled_from(PAIRS), unique=True)) if multi_label else (),
        for_recall(*draw(st.lists(st.integers(0, LABELS - 1), unique=True, max_size=3))),
        overlap=multi_label and draw(st.booleans()),
    )


def by_the_definition(rule, row):
    def claim(label):
        goes_first = label in rule.precedence and row[label] >= rule.thresholds[label]
        return (LABELS - rule.precedence.index(label) if goes_first else 0, row[label])

    def is_beaten(label):
        if not rule.multi_label:
            return label != max(range(LABELS), key=claim)
        pairs = [set(pair) for pair in rule.exclusive if label in pair]
        pairs = [pair for pair in pairs if not (rule.overlap and pair <= set(rule.precedence))]
        return any(claim(other) >= claim(label) for pair in pairs for other in pair - {label})

    return [row[at] >= rule.thresholds[at] and not is_beaten(at) for at in range(LABELS)]


@settings(deadline=None, derandomize=True, max_examples=60)
@given(rules())
def test_the_graph_follows_the_definition_and_the_config_keeps_the_rule(rule):
    probabilities = np.random.default_rng(0).integers(0, 9, (40, LABELS)) / 8  # with many ties
    expected = [by_the_definition(rule, row) for row in probabilities.tolist()]
    assert select_array(rule, probabilities).tolist() == expected
    assert DecisionRule.from_config(json.loads(json.dumps(rule.get_config()))) == rule


def test_the_runner_up_is_not_the_answer_when_the_likeliest_label_is_unsure():
    rule = DecisionRule(False, (0.9, 0))
    assert select_array(rule, np.array([[0.7, 0.3]])).tolist() == [[False, False]]


def test_an_export_names_a_label_that_wins_below_the_likeliest():
    rule = DecisionRule(False, (0.9, 0.25), targets=for_recall(1))
    outputs = decided_outputs(rule, ["a", "b"], tf.constant([[0.7, 0.3], [0.8, 0.2], [1, 0]]))
    assert outputs["label"].numpy().tolist() == [b"b", b"", b"a"]
    assert outputs["score"].numpy() == pytest.approx([0.3, 0.8, 1])


def test_one_label_can_exclude_ten_thousand_at_a_cost_that_follows_the_pairs():
    rule = DecisionRule(True, [0.5] * 10_000, [(0, other) for other in range(1, 10_000)])
    probabilities = np.zeros((2, 10_000))
    probabilities[:, [0, 7, 9999]] = [0.9, 0.8, 0.95], [0.9, 0.8, 0.7]
    assert np.argwhere(select_array(rule, probabilities)).tolist() == [[0, 9999], [1, 0]]
    assert sum(table.size for table in _rival_tables(rule.exclusive, 10_000)[0]) == 2 * 9999


@pytest.mark.parametrize("pairs", [None, [(0, 1), (0, 2), (0, 3)]])
def test_the_graph_converts_to_onnx(pairs):
    onnxruntime, tf2onnx = pytest.importorskip("onnxruntime"), pytest.importorskip("tf2onnx")
    rule = DecisionRule(bool(pairs), [0.7, 0.3, 0.5, 0.8, 0.6], pairs or (), for_recall(3))
    signature = [tf.TensorSpec([None, LABELS], name="p")]
    function = tf.function(lambda p: decided_outputs(rule, list("abcde"), p), autograph=False)
    graph, _ = tf2onnx.convert.from_function(function, signature, opset=18)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    for texts in 50, 0:
        probabilities = np.random.default_rng(0).random((texts, LABELS), "float32")
        labels, selected = session.run(["label", "selected"], {"p": probabilities})
        assert selected.tolist() == select(rule, tf.constant(probabilities)).numpy().tolist()
        assert labels.tolist() == [x.decode() for x in function(probabilities)["label"].numpy()]


def test_answers_list_the_selected_labels_or_the_likeliest():
    probabilities = np.array([[0.25, 0.75, 0.5], [0.5, 0.125, 0.25], [0, 0, 1]])
    selected = np.array([[1, 1, 0], [0, 0, 0], [0, 0, 1]], bool)
    assert ranked("abc", probabilities, selected) == [[("b", 0.75), ("a", 0.25)], [], [("c", 1)]]
    assert ranked("abc", probabilities) == [[("b", 0.75)], [("a", 0.5)], [("c", 1)]]
    assert ranked("abc", probabilities, selected, k=2)[1] == [("a", 0.5), ("c", 0.25)]
    for k in None, 1, 9:
        assert ranked("abc", probabilities[:0], selected[:0], k) == []


def test_answers_need_neither_tensorflow_nor_scipy():
    code = "import sys, glyphtf.decisions.answers; print({'tensorflow', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("fields", [([0.5, np.nan],), ([0.5, 0.5], [(0, 2)])])
def test_a_broken_rule_is_refused(fields):
    with pytest.raises(InputError):
        DecisionRule(True, *fields)
