import unicodedata

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
import tensorflow_text
from hypothesis import given, settings
from hypothesis import strategies as st

from assets.normal_forms import fold
from glyphtf import InputError
from glyphtf.limits import MAX_CHARACTERS, MAX_TEXT_BYTES
from glyphtf.text import as_strings, code_points, decoded, normalize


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


def test_every_code_point_is_normalised_as_tf_text_does_it():
    characters = [chr(point) for point in range(1, 0x110000) if not 0xD800 <= point < 0xE000]
    strings = tf.constant(characters)
    expected = decoded(tensorflow_text.case_fold_utf8(strings))
    actual = code_points(strings)
    np.testing.assert_array_equal(actual.row_splits, expected.row_splits)
    np.testing.assert_array_equal(actual.flat_values, expected.flat_values)


def test_every_character_that_decomposes_is_composed_again():
    forms = (unicodedata.normalize("NFD", chr(point)) for point in range(0xC0, 0x12000))
    texts = [f"a{form}가" for form in forms if len(form) > 1]
    assert len(texts) > 12_000
    assert normalize(texts) == fold(texts)


def test_loose_jamo_and_half_width_kana_compose_as_in_tf_text():
    jamo = [chr(point) for point in range(0x3131, 0x3164)]
    texts = [
        first + second + last for first in [*jamo, "가"] for second in jamo for last in "ㄴㄳㅏ"
    ]
    texts += [chr(kana) + mark for kana in range(0xFF66, 0xFF9E) for mark in "ﾞﾟ゛\u3099"]
    assert normalize(texts) == fold(texts)


def combining_marks(text):
    parts = unicodedata.normalize("NFKD", "".join(fold(list(text)))) if text else ""
    return "".join("m" if unicodedata.combining(part) else " " for part in parts)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(
        st.text(
            st.characters(codec="utf-8", exclude_characters="\0")
            | st.sampled_from("aEᾈ\u0301\u200b\ufe0f…ｶﾞか\u3099ㄱㅏ\u1100\u1161\u11a8가ﷺ\U000e0100"),
            max_size=10,
        ),
        min_size=1,
        max_size=6,
    )
)
def test_generated_strings_are_normalised_as_in_tf_text_but_for_stacks_of_marks(texts):
    for text, ours, theirs in zip(texts, normalize(texts), fold(texts), strict=True):
        assert ours == theirs or "mm" in combining_marks(text)


def test_a_mark_does_not_compose_with_the_text_before_it():
    assert normalize(["か", "\u3099", "", "\u3099か\u3099"]) == ["か", "\u3099", "", "\u3099が"]


def test_a_text_that_grows_is_cut_and_its_neighbours_are_not():
    lengths = code_points(as_strings(["好", "\ufdfa" * 250_000, "…"])).row_lengths()
    assert lengths.numpy().tolist() == [1, MAX_CHARACTERS, 3]
