"""What the reader makes of disguised text and of clean text, with a model and without."""

import json
import random
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import glyphtf
from checks import answers, assert_same, disguise
from glyphtf import InputError
from glyphtf.analysis.disguise_lists import shipped_lists
from glyphtf.analysis.disguises import disguised

MATCH, HOMOPHONES = "今天的足球比赛非常精彩", "今天的足求比塞非常经彩"
EXAMPLES = {
    "zh symbols": ("加★微★信★领★红★包", "加微信领红包"),
    "zh digits": ("今1天3的7比5赛8非2常9精4彩", "今天的比赛非常精彩"),
    "zh emoji fillers": ("今😀天🔥的✨比💰赛👍非🌸常🎉精⭐彩", "今天的比赛非常精彩"),
    "zh spaces": (" ".join(MATCH), MATCH),
    "zh invisible": ("今\u200b天的足\u00ad球比赛非常精彩", MATCH),
    "zh confusables": ("免费领取 iрhоnе 手机", "免费领取 iphone 手机"),
    "zh look-alikes": ("令夭的足球比寨菲常腈睬", MATCH),
    "zh homophones": ("津添的足求笔塞飞肠经踩", MATCH),
    "zh pinyin": ("今天的zu qiu bi sai非常精彩", MATCH),
    "zh initials": ("中g人m银行发b公告", "中国人民银行发布公告"),
    "zh emoji": ("🍎果手机，🐴上购买，🐼猫和🐔蛋", "苹果手机，马上购买，熊猫和鸡蛋"),
    "zh splits": ("今天的足王求比赛非常米青彩", MATCH),
    "zh masks": ("中华人○共和国发○公告，企○家○上出发", "中华人民共和国发布公告，企业家马上出发"),
    "zh mixed": ("今★天★的zu qiu比寨非常米青彩", MATCH),
    "ja symbols": ("学★校★の★時★間★に★つ★い★て", "学校の時間について"),
    "ja kana": ("いつモありガとウごザいマす", "いつもありがとうございます"),
    "ja look-alikes": (
        "新しい夕ブレッ卜とデジ夕ル力メラを発売",
        "新しいタブレットとデジタルカメラを発売",
    ),
    "ja small kana": ("ぃつもぁりがとぅござぃます", "いつもありがとうございます"),
    "ja splits": ("木交長先生がネ申ネ土に行きます", "校長先生が神社に行きます"),
    "ja mixed": ("イン夕ーネッ卜で動★画★を★酉己信", "インターネットで動画を配信"),
    "ko symbols": ("오★늘★경★기★는★재★미★있★다", "오늘경기는재미있다"),
    "ko loose jamo": ("오늘 ㄱㅕㅇ기는 ㅈㅓㅇㅁㅏㄹ 재미있다", "오늘 경기는 정말 재미있다"),
    "ko added finals": ("안녕핫셋욧 선생님 감삿합닛다", "안녕하세요 선생님 감사합니다"),
    "ko tense": ("오늘 꼉끼는 쩡말 째미있따", "오늘 경기는 정말 재미있다"),
    "ko respelling": ("얀녕햐셰요 션섕님 감샤합늬댜", "안녕하세요 선생님 감사합니다"),
    "ko shapes": ("정말 띵작 띵언", "정말 명작 명언"),
    "ko mixed": ("깜★싸★합★ㄴㅣ★따 ㅅㅓㄴ쌩님", "감사합니다 선생님"),
}
# The least share of wrong characters mended, without a model and with one. The samples are
# small, so each is about ten points under what was measured.
MENDED = {
    "zh": {
        "symbols": (0.85, 0.9),
        "digits": (0.75, 0.85),
        "emoji_fillers": (0.8, 0.85),
        "look_alikes": (0.4, 0.7),
        "homophones": (0.35, 0.85),
        "near_homophones": (0, 0.35),
        "pinyin": (0.8, 0.85),
        "initials": (0.25, 0.5),
        "splits": (0.8, 0.9),
        "mixed_chinese": (0.6, 0.8),
    },
    "ja": {
        "symbols": (0.85, 0.9),
        "look_alikes": (0.3, 0.6),
        "splits": (0.6, 0.65),
        "kana": (0.15, 0.3),
        "masks": (0, 0.3),
        "mixed_japanese": (0.5, 0.6),
    },
    "ko": {
        "symbols": (0.8, 0.9),
        "look_alikes": (0.25, 0.8),
        "loose_jamo": (0.9, 0.9),
        "added_finals": (0.3, 0.6),
        "tense_consonants": (0.15, 0.5),
        "respelling": (0.3, 0.7),
        "mixed_korean": (0.55, 0.7),
    },
}
CLEAN = {
    "zh": [
        "今天的足球比賽非常精彩！！！",
        "2024年3月15日，A股上涨1.5%",
        "1. 苹果\t2. 香蕉\n3. 橘子",
    ],
    "ja": ["ＡＢＣ\u3000ｶﾞｲﾄﾞブックを買いました…", "葛\U000e0100城市と東京都渋谷区"],
    "ko": [
        "오늘 경기는 정말 재미있었다 ㅋㅋㅋ ㅠㅠ",
        "\u1112\u1161\u11ab\u1100\u116e\u11a8\u110b\u1165",
    ],
}

with_and_without_a_model = pytest.mark.parametrize(
    "has_model", [False, True], ids=["alone", "model"]
)
PIECES = st.sampled_from(
    [
        *MATCH,
        *(typed for typed, _ in EXAMPLES.values()),
        *"★○1 …ｶﾞ\u3099\u200b\ufdfaㄱㅏ\0\U000e0100",
    ]
)
TEXTS = st.lists(PIECES | st.characters(codec="utf-8"), max_size=8).map("".join)


@pytest.fixture
def reader_of(model_of, has_model):
    return model_of if has_model else lambda language: glyphtf


@with_and_without_a_model
@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_is_read(reader_of, has_model, kind):
    typed, meant = EXAMPLES[kind]
    [restored] = reader_of(kind[:2]).restore([typed])
    assert mended_share(typed, restored, meant) > (0.7 if has_model else 0.3), restored


def mended_share(typed, restored, meant):
    """Of the wrong characters. One that was right and has been changed counts against it."""

    def wrong(text):
        edits = SequenceMatcher(None, text, meant, autojunk=False).get_opcodes()
        return sum(max(b - a, d - c) for edit, a, b, c, d in edits if edit != "equal")

    return 1 - wrong(restored) / wrong(typed)


@pytest.mark.parametrize("language", MENDED)
def test_generated_disguises_are_mended(model_of, sentences, language):
    clean = sentences[language] * 15
    lists, too_few = shipped_lists("".join(clean)), {}

    def mean_share(reader, typed):
        rows = zip(typed, reader.restore(typed), clean, strict=True)
        return np.mean([mended_share(*row) for row in rows if row[0] != row[2]])

    for kind, floors in MENDED[language].items():
        typed = list(map("".join, disguised(clean, kind, lists)))
        mended = [mean_share(reader, typed) for reader in (glyphtf, model_of(language))]
        if np.less(mended, floors).any():
            too_few[kind] = mended
    assert too_few == {}


@with_and_without_a_model
@pytest.mark.parametrize("language", MENDED)
def test_clean_text_keeps_its_script_case_width_and_punctuation(reader_of, sentences, language):
    texts = [*sentences[language], *CLEAN[language], "", " \u3000\t", "He made a fine CAFÉ"]
    assert reader_of(language).restore_with_changes(texts) == [(text, []) for text in texts]


def test_other_languages_and_addresses_are_left_alone():
    texts = ["Hello, World! Visit https://example.com/a?b=1", "Привет, как дела?", "Καλημέρα κόσμε"]
    texts += ["자세한 내용은 www.naver.com/news/a-b?x=1 참고", r"C:\Users\me\file_name.txt"]
    assert glyphtf.restore(texts) == texts


@with_and_without_a_model
def test_foreign_letters_are_read_in_latin_words_alone(reader_of):
    restore = reader_of("zh").restore
    typed = [f"{MATCH} frее dоwnlоаd", "Москва раураl", "vιαgrа"]
    assert restore(typed) == [f"{MATCH} free download", "Москва paypal", "viagra"]
    science = ["α粒子和β射线", "浓度 5 μmol", "TNFα"]
    assert restore(science) == science


@with_and_without_a_model
def test_what_is_mended_is_written_in_the_texts_own_script_and_case(reader_of):
    typed = ["今天的zu qiu bi sai非常精彩，歡迎觀看現場直播！", "免费领取 iРhоnе ＡＢＣ 手机"]
    meant = ["今天的足球比賽非常精彩，歡迎觀看現場直播！", "免费领取 iPhone ＡＢＣ 手机"]
    assert reader_of("zh").restore(typed) == meant


@with_and_without_a_model
@pytest.mark.parametrize("kind", ["zh homophones", "zh mixed", "ja splits", "ko tense"])
def test_a_phrase_is_read_wherever_it_stands_in_harmless_text(reader_of, sentences, kind):
    (typed, meant), harmless = EXAMPLES[kind], "。".join(sentences[kind[:2]] * 2)

    def read_between(before, after):
        start, end = harmless * before, harmless * after
        [restored] = reader_of(kind[:2]).restore([f"{start}。{typed}。{end}"])
        assert restored.startswith(start) and restored.endswith(end)
        return restored.removeprefix(start).removesuffix(end).strip("。")

    for before, after in (0, 1), (1, 1), (1, 0):
        read = read_between(before, after)
        # Clean neighbours make the reader a little more careful, but their number does not.
        assert mended_share(typed, read, meant) > 0.3
        assert read_between(50 * before, 50 * after) == read


def test_a_model_leaves_the_other_languages_alone(model_of, sentences):
    assert model_of("zh").restore(sentences["ja"]) == sentences["ja"]


def test_phrases_are_read_across_the_parts_that_the_decoder_takes(model_of):
    """Tens of thousands of suspect characters, so that parts end at every place in a phrase."""
    model, phrases = model_of("zh"), [HOMOPHONES, EXAMPLES["zh mixed"][0]]
    texts = random.Random(0).choices(phrases, k=4000)
    assert set(model.restore(texts)) == {MATCH}
    alone = {phrase: model.predict([phrase])[0] for phrase in phrases}
    assert_same(model.predict(texts), [alone[text] for text in texts])
    assert set(model.restore(["。".join(texts)])[0].split("。")) == {MATCH}


def test_how_sure_a_reading_is_does_not_depend_on_its_place_in_a_batch():
    draws = random.Random(0)
    texts = ["".join(draws.choices(EXAMPLES["zh homophones"][0], k=30)) for _ in range(2000)]

    def probabilities(restored):
        return [change.probability for _, changes in restored for change in changes]

    backwards = glyphtf.restore_with_changes(texts[::-1])[::-1]
    assert_same(probabilities(glyphtf.restore_with_changes(texts)), probabilities(backwards))


@with_and_without_a_model
def test_spans_rebuild_the_text_and_neighbours_change_nothing(reader_of):
    restore = reader_of("zh").restore_with_changes

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @example(["今\x1b加★微★信★领★红★包"])
    @given(st.lists(TEXTS, min_size=1, max_size=4))
    def holds(texts):
        for text, (restored, changes) in zip(texts, restore(texts), strict=True):
            rebuilt, done = "", 0
            for start, stop, typed, meant, probability in changes:
                assert done <= start < stop and text[start:stop] == typed != meant
                assert 0 < probability <= 1
                rebuilt, done = rebuilt + text[done:start] + meant, stop
            assert rebuilt + text[done:] == restored
            [(_, alone)] = restore([text])
            assert [change[:4] for change in alone] == [change[:4] for change in changes]
            assert_same([c.probability for c in alone], [c.probability for c in changes])

    holds()


@pytest.mark.parametrize("language", MENDED)
def test_an_answer_does_not_depend_on_its_neighbours(model_of, language):
    model = model_of(language)

    @settings(max_examples=40, derandomize=True, deadline=None, database=None)
    @given(st.lists(TEXTS, min_size=2, max_size=4))
    def holds(texts):
        assert_same(model.predict(texts), [model.predict([text])[0] for text in texts])
        assert_same(disguise(model, texts), [disguise(model, [text])[0] for text in texts])

    holds()


def test_a_disguised_text_gets_the_answer_of_the_clean_one(model_of):
    model = model_of("zh")
    typed = [EXAMPLES[f"zh {kind}"][0] for kind in ("pinyin", "mixed", "initials")]
    assert answers(model, typed) == ["sport", "sport", "money"]
    np.testing.assert_allclose(model.predict(typed[:2]), model.predict([MATCH] * 2), atol=0.02)


def test_disguise_is_the_share_that_was_read_as_something_else(model_of):
    texts = [MATCH, "", f"  {' '.join(MATCH)}!!!", HOMOPHONES, "★".join(MATCH)]
    assert_same(disguise(model_of("zh"), texts), [0, 0, 0, 3 / 11, 10 / 21])


def test_no_texts_and_bad_texts():
    assert glyphtf.restore([]) == []
    with pytest.raises(InputError, match="one string"):
        glyphtf.restore(MATCH)
    with pytest.raises(InputError, match="Text 1 is None"):
        glyphtf.restore([MATCH, None])


def test_the_command_prints_each_line_or_its_spans(cli, model_of, tmp_path):
    lines, model = tmp_path / "lines.txt", tmp_path / "model.keras"
    lines.write_text("今天的足王求比赛非常米青彩\r\n\r\n好\u202e\x1b\r\n", encoding="utf-8-sig")
    assert cli("restore", lines)[:2] == (0, f"{MATCH}\n\n好\u202e\x1b\n")

    model_of("zh").save(model)
    out = cli("restore", lines, "--model", model, "--json")[1]
    assert "\u202e" not in out and "\x1b" not in out
    first, blank, _ = map(json.loads, out.splitlines())
    assert (first["text"], blank) == (MATCH, {"text": "", "changes": []})
    assert all(0.5 < change.pop("probability") <= 1 for change in first["changes"])
    assert first["changes"] == [
        {"start": 4, "stop": 6, "typed": "王求", "meant": "球"},
        {"start": 10, "stop": 12, "typed": "米青", "meant": "精"},
    ]
    records = map(json.loads, cli("predict", model, lines, "--json")[1].splitlines())
    assert [record["disguise"] for record in records] == [round(4 / 13, 4), 0, 0]
