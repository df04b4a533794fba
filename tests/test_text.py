import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphtf import InputError
from glyphtf.limits import MAX_TEXT_BYTES
from glyphtf.text import as_strings, code_points, normalize


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(st.characters(), max_size=8), max_size=4))
def test_any_text_has_one_row_without_padding_whatever_its_neighbours(texts):
    rows = code_points(as_strings(texts)).to_list()
    assert rows == [code_points(as_strings([text])).to_list()[0] for text in texts]
    assert all(0 not in row for row in rows)


def test_normal_forms():
    assert normalize(["ＡＢＣ１２３", "ｶﾞｲﾄﾞ", "葛\U000e0100城", "a\0b"]) == [
        "abc123",
        "ガイド",
        "葛城",
        "a b",
    ]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("好", "one string"),
        (["好", None], "Text 1 is None"),
        (pd.Series(["好", np.nan]), "Text 1 is nan"),
        (pd.DataFrame({"a": ["好"], "b": ["好"]}), "one column"),
        (["", "a" * (MAX_TEXT_BYTES + 1)], "Text 1 is over the limit"),
    ],
    ids=range(5),
)
def test_bad_texts_are_named(texts, message):
    with pytest.raises(InputError, match=message):
        as_strings(texts)
