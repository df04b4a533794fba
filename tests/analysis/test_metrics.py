import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from glyphtf.analysis.metrics import Outcome
from glyphtf.decisions import DecisionRule
from glyphtf.errors import InputError
from glyphtf.labels import LabelSet


def outcome(names, truth, answers):
    rule = DecisionRule.default(len(names), multi_label=False)
    return Outcome.of(LabelSet(tuple(names)), rule, truth, [np.eye(len(names))[answers]])


def test_accuracy_and_f1_of_the_textbook_case():
    result = outcome("AB", list("AABB"), [0, 1, 1, 1])
    assert result.correct.mean() == 0.75
    a, b = result.per_label().values()
    assert (a.precision, a.recall, a.f1, a.examples) == pytest.approx((1, 0.5, 2 / 3, 2))
    assert (b.precision, b.recall, b.f1, b.examples) == pytest.approx((2 / 3, 1, 0.8, 2))
    assert result.f1("macro") == pytest.approx((2 / 3 + 0.8) / 2)
    assert result.confusion().counts.tolist() == [[1, 1], [0, 2]]


def test_a_label_that_the_model_lacks_is_wrong_and_named():
    result = outcome("AB", list("ACC"), [0, 0, 1])
    assert result.correct.tolist() == [True, False, False]
    assert result.unknown_labels() == {"C": 2}
    assert result.per_label()["C"].recall == 0


def test_a_label_in_neither_truth_nor_answers_does_not_lower_macro_f1():
    result = outcome("ABC", ["B"], [1])
    assert result.f1("macro") == 1
    assert result.confusion().counts.tolist() == [[1]]


@pytest.mark.parametrize(
    ("names", "truth"), [((2, 10), ["2", "10"]), ((2, 10), ["02", "10"]), (("2", "10"), [2, 10])]
)
def test_numbers_match_however_they_are_written(names, truth):
    assert outcome(names, truth, [0, 1]).correct.all()


def test_several_labels_do_not_suit_a_single_label_model():
    with pytest.raises(InputError, match="example 2 has 2"):
        outcome("AB", [["A"], ["A", "B"]], [0, 0])


def test_several_labels_a_text():
    truth = [["A", "B"], ["A"], [], ["B", "new"], "C"]
    probabilities = np.array([[0.9, 0.5, 0], [0.2, 0.7, 0], [0, 0, 0.6], [0, 1, 0], [0, 0, 1]])
    batches = np.split(probabilities, [2])
    rule = DecisionRule.default(3, multi_label=True)
    result = Outcome.of(LabelSet(tuple("ABC"), multi_label=True), rule, truth, batches)
    assert result.correct.tolist() == [True, False, False, False, True]
    assert result.f1("micro") == pytest.approx(8 / 12)
    assert result.confidence_in_mistakes == pytest.approx([0, 0.8, 0.6, 1, 0])
    confusion = result.confusion()
    cells = {
        (confusion.names[row], confusion.names[column]): confusion.counts[row, column]
        for row, column in np.argwhere(confusion.counts)
    }
    found = {("A", "A"): 1, ("B", "B"): 2, ("C", "C"): 1}
    assert cells == found | {("A", "B"): 1, ("(none)", "C"): 1, ("new", "(none)"): 1}


def test_many_labels_share_a_row_and_no_text_is_lost():
    truth = [*range(100), 99]
    confusion = outcome(range(100), truth, truth).confusion()
    assert confusion.names[-2:] == ["99", "(70 others)"]
    assert np.trace(confusion.counts) == 101


def test_an_unsure_answer_lowers_recall_but_is_no_confident_mistake():
    probabilities = np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8], [0.4, 0.6]])
    rule = DecisionRule(False, (0.7, 0.7))
    result = Outcome.of(LabelSet(("A", "B")), rule, list("AAAB"), [probabilities])
    assert result.answered.tolist() == [True, False, True, False]
    assert result.confidence_in_mistakes.tolist() == [0, 0, 0.8, 0]
    assert (result.per_label()["A"].precision, result.per_label()["A"].recall) == (1, 1 / 3)
    confusion = result.confusion()
    assert confusion.names == ["A", "B", "(unsure)"]
    assert confusion.counts[:2].tolist() == [[1, 1, 1], [0, 0, 1]]


def test_the_most_confused_pairs_come_first():
    pairs = outcome("ABC", list("AAAABBC"), [0, 1, 1, 2, 1, 1, 0]).confused_pairs(2)
    found = [(pair.truth, pair.answer, pair.examples, pair.share) for pair in pairs]
    assert found == [("A", "B", 2, 0.5), ("A", "C", 1, 0.25)]


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities, truth = random.random((300, 4)), random.random((300, 4)) < 0.3
    labels = [["ABCD"[at] for at in np.flatnonzero(row)] for row in truth]
    label_set, rule = LabelSet(tuple("ABCD"), True), DecisionRule.default(4, True)
    result = Outcome.of(label_set, rule, labels, np.split(probabilities, 3))
    for average in "micro", "macro":
        expected = f1_score(truth, probabilities >= 0.5, average=average)
        assert result.f1(average) == pytest.approx(expected)
    found = [(s.precision, s.recall, s.f1, s.examples) for s in result.per_label().values()]
    expected = precision_recall_fscore_support(truth, probabilities >= 0.5)
    np.testing.assert_allclose(np.transpose(found), expected)
