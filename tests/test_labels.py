import numpy as np
import pytest

from glyphtf import InputError
from glyphtf.labels import LabelSet, as_rows
from glyphtf.limits import MAX_LABELS


def test_an_integer_is_a_name_among_numbers_and_a_position_among_words():
    assert LabelSet.from_rows(["10", "2", "1"]).encode([2, "10"]).tolist() == [2, 1]
    assert LabelSet.from_rows([5, 3]).encode([5, "3"]).tolist() == [1, 0]
    assert LabelSet.from_rows(["b", "a"]).encode([1, "a"]).tolist() == [1, 0]


def test_several_labels_a_text():
    labels = LabelSet.from_rows(as_rows([("b", "a"), [], "c"]))
    assert labels.encode([["a", "c"], []]).tolist() == [[1, 0, 1], [0, 0, 0]]


def test_new_labels_follow_those_of_the_base():
    assert LabelSet.from_rows(["a", "z"], LabelSet(("m", "z"))).names == ("m", "z", "a")
    assert LabelSet.from_rows(["07", "3"], LabelSet((5, 7))).encode(["07", "3"]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a"], "at least two"),
        (["a", float("nan")], "Label 1 is nan"),
        (["a", 1], "mix"),
        (np.eye(3), "matrix"),
        ([[0, 1, 1], [1, 0, 0]], "matrix"),
        (range(MAX_LABELS + 1), "limit"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(InputError, match=message):
        LabelSet.from_rows(as_rows(labels))
