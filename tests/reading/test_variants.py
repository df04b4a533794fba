import numpy as np
import pytest

from glyphtf.reading.variants import fold_table


def folded(text):
    return fold_table()[list(map(ord, text))].tolist()


@pytest.mark.parametrize(
    "forms", ["发發発髮", "图圖図", "驿驛駅", "长長⻓", "门門⻔", "高髙", "吉𠮷"]
)
def test_variants_fold_together(forms):
    assert len(set(folded(forms))) == 1


@pytest.mark.parametrize("pair", ["日曰", "未末", "一壹", "像象", "力カ", "予豫"])
def test_distinct_characters_stay_apart(pair):
    assert len(set(folded(pair))) == 2


def test_folding_twice_changes_nothing():
    np.testing.assert_array_equal(fold_table()[fold_table()], fold_table())
