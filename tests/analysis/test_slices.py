import numpy as np
import pytest

from glyphtf.analysis.slices import character_frequencies, disguised_copies
from glyphtf.pretrained import similar


def test_frequencies_are_those_of_the_normalised_characters():
    mean, least = character_frequencies(["", "Ａ好", "", "好𠮷", ""], {"a": 4, "好": 2})
    assert mean.tolist() == [np.inf, 3, np.inf, 1, np.inf]
    assert least.tolist() == [np.inf, 2, np.inf, 0, np.inf]


def test_a_third_of_the_letters_become_near_glyphs_and_nothing_else_changes():
    copies = dict(disguised_copies(["", "迫" * 900, "1, 2! 🙂" * 20]))
    empty, letters, others = copies["look_alikes"]
    assert (empty, others) == ("", "1, 2! 🙂" * 20)
    assert letters.count("迫") / 900 == pytest.approx(0.65, abs=0.05)
    swaps = set(letters) - {"迫"}
    assert len(swaps) == 3 and swaps <= dict(similar("迫", 8)).keys()
    assert len(copies["symbols"][1]) / 900 == pytest.approx(1.6, abs=0.05)


@pytest.mark.parametrize(
    ("text", "own", "foreign"),
    [
        ("马和牛在河边吃草，鱼在水里游 free", "pinyin", {"kana", "loose_jamo"}),
        ("明日はカメラでロボットをとりたい、free", "kana", {"pinyin", "loose_jamo"}),
        ("대한민국의 멍멍이가 밥을 먹어요, free", "loose_jamo", {"pinyin", "kana"}),
    ],
    ids=["zh", "ja", "ko"],
)
def test_each_kind_that_suits_the_language_changes_the_text(text, own, foreign):
    texts = [text] * 20 + ["", "\U0010ffff"]
    copies = dict(disguised_copies(texts))
    assert {own, "padding", "symbols"} <= copies.keys() and foreign.isdisjoint(copies)
    assert [kind for kind, copy in copies.items() if copy[:20] == texts[:20]] == []
