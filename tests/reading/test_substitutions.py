import pytest

import glyphtf
from checks import assert_same, disguise
from glyphtf import InputError

SLANG = {"ZQ": "足球", "zq s": "比赛", "💰": "銀行", "ㄱㅎ": "국회", "篮篮篮": "篮"}


@pytest.fixture(scope="module")
def model(toy):
    return glyphtf.train(toy.texts, toy.labels, "ngram", substitutions=SLANG)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("zq冠军", "足球冠军"),
        ("ＺＱ冠军！", "足球冠军！"),
        ("zqs", "比赛"),
        ("💰zq💰", "銀行足球銀行"),
        ("ㄱㅎ 선거", "국회 선거"),
        ("篮篮篮球", "篮球"),
        ("azq zqx", "azq zqx"),
        ("", ""),
    ],
    ids=["plain", "width", "longest", "several", "jamo", "shorter", "inside a word", "empty"],
)
def test_a_phrase_is_read_as_what_it_means(model, typed, meant):
    assert model.restore(["z", typed, "q"]) == ["z", meant, "q"]
    assert_same(model.predict([typed]), model.predict([meant]))


def test_a_substitution_counts_as_disguise_and_is_certain(model):
    assert_same(disguise(model, ["足球冠军", "zq冠军", "z", "q"]), [0, 0.5, 0, 0])
    assert model.restore_with_changes(["好zq"])[0].changes[0].probability == 1


def test_the_file_and_fine_tuning_keep_them(model, toy, tmp_path):
    model.save(tmp_path / "model.keras")
    tuned = glyphtf.train(toy.texts, toy.labels, base=tmp_path / "model.keras")
    assert tuned.restore(["zq💰"]) == ["足球銀行"]


@pytest.mark.parametrize(
    ("substitutions", "message"),
    [
        ({"": "好"}, "1 to 12 characters"),
        ({"好": " "}, "1 to 12 characters"),
        ({"好" * 13: "好"}, "1 to 12 characters"),
        ([("VX", "微信"), ("ｖｘ", "威信")], "both '微信' and '威信'"),
        ({"好": 1}, "pairs of strings"),
        ([("a", "b", "c")], "pairs of strings"),
        (["vx", "zq"], "pairs of strings"),
        ("slang.tsv", "pairs of strings"),
    ],
    ids=range(8),
)
def test_bad_substitutions_are_named(toy, substitutions, message):
    with pytest.raises(InputError, match=message):
        glyphtf.train(toy.texts, toy.labels, "ngram", substitutions=substitutions)
