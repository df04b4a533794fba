import numpy as np
import pytest

from glyphtf.analysis.slices import character_frequencies, with_look_alikes
from glyphtf.pretrained import similar


def test_frequencies_are_those_of_the_normalised_characters():
    mean, least = character_frequencies(["", "Ａ好", "", "好𠮷", ""], {"a": 4, "好": 2})
    assert mean.tolist() == [np.inf, 3, np.inf, 1, np.inf]
    assert least.tolist() == [np.inf, 2, np.inf, 0, np.inf]


def test_a_third_of_the_letters_become_near_glyphs_and_nothing_else_changes():
    empty, letters, others = with_look_alikes(["", "迫" * 900, "1, 2! 🙂" * 20])
    assert (empty, others) == ("", "1, 2! 🙂" * 20)
    assert letters.count("迫") / 900 == pytest.approx(2 / 3, abs=0.05)
    swaps = set(letters) - {"迫"}
    assert len(swaps) == 3 and swaps <= dict(similar("迫", 8)).keys()
