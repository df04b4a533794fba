from importlib.resources import files

import numpy as np
import pytest

from assets.ngram_fitting import count
from glyphtf.errors import InputError
from glyphtf.features.word_vectors import load_word_vectors, spelling_table


def directions(table, texts):
    sums = count(table.ngrams, texts) @ table.vectors()
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("language", "known", "new"),
    [
        ("ja", "寿司ラーメン サッカー野球 電車飛行機 パソコン", "鯖 テニス 自転車 ソフトウェア"),
        ("zh", "饺子米饭 足球篮球 火车飞机 电脑手机", "鲭鱼 游泳 轮船 软件"),
        ("ko", "국수고기 축구야구 기차비행기 컴퓨터스마트폰", "초밥 테니스 지하철 소프트웨어"),
    ],
)
def test_a_new_word_is_nearest_to_words_of_its_kind(language, known, new):
    table = load_word_vectors().of_languages(language)
    vectors = directions(table, known.split() + new.split())
    assert (vectors[4:] @ vectors[:4].T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_ngrams_are_distinct_and_already_folded():
    ngrams = load_word_vectors().ngrams
    assert len(np.unique(ngrams, axis=0)) == len(ngrams)
    np.testing.assert_array_equal(spelling_table()[ngrams], ngrams)
    assert not any(chr(point).isspace() for point in np.unique(ngrams))


def test_spelling_folds_variants_and_katakana():
    spelled = spelling_table()[list(map(ord, "鯖ラーメンァヶ한a"))]
    assert "".join(map(chr, spelled)) == "鲭らーめんぁゖ한a"


def test_a_language_has_its_own_script_and_not_the_others():
    def known(*languages):
        points = load_word_vectors().of_languages(*languages).ngrams
        return {character for character in "鲭め한" if ord(character) in points}

    assert known("zh") == {"鲭"}
    assert known("ja") == {"鲭", "め"}
    assert known("zh", "ko") == {"鲭", "한"}


def test_latin_letters_and_digits_mean_nothing():
    assert count(load_word_vectors().ngrams, ["example0123456789"]).nnz == 0


@pytest.mark.parametrize("languages", [(), ("en",), ("zh", "jp")])
def test_an_unknown_language_is_refused(languages):
    with pytest.raises(InputError, match="zh, ja, ko"):
        load_word_vectors().of_languages(*languages)


def test_the_asset_is_under_its_limit():
    assert len(files("glyphtf").joinpath("assets/word_vectors.npz").read_bytes()) < 20_000_000
