"""How often characters follow each other in each language, estimated from lists of words."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from assets import teacher_words
from assets.teacher_words import HAN, HANGUL, KANA, Shares, normalized
from glyphtf.reading.variants import fold_table

_VOCABULARY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_JAMO = "\u1100-\u11ff"
# Past this a model's reader grows, and mends no more on validation data.
_MOST_PAIRS = 180_000
# No word list has numbers with their units. Without these, the digits of a date look like fillers.
_NUMBERS = {
    "zh": "0年0月0日 0时0分0秒 0点0分 第0 0比0 0元 0万 0亿 0个 0号 0岁 0次 0名 0位 0天 0人 0折 0米",
    "ja": "0年0月0日 0時0分0秒 第0 約0 0対0 0円 0万 0億 0個 0号 0歳 0回 0名 0位 0人 0つ 0本",
    "ko": "0년0월0일 0시0분0초 제0 0대0 0원 0만 0억 0개 0호 0살 0번 0회 0명 0위 0등 0점 0층",
}
_SHARE_OF_NUMBERS = 0.015


def word_lists() -> dict[str, Shares]:
    """For each language, its words with their shares of running text, variant forms unfolded.

    The dictionaries know more words. The encoder's vocabulary knows particles and endings, and
    how common things are on the web.
    """
    pieces = _web_pieces()

    def written_in(pattern: str) -> Shares:
        return normalized({piece: p for piece, p in pieces.items() if re.fullmatch(pattern, piece)})

    japanese = teacher_words.japanese_words(teacher_words.IPADIC_FOLDER)
    japanese_pieces = {
        piece: share
        for piece, share in written_in(f"[{HAN}{KANA}]+").items()
        if piece in japanese or re.search(f"[{KANA}]", piece)
    }
    # Which marks a text uses depends on its kind, so their shares are flattened.
    marks = {
        m: p**0.6 for m, p in written_in(r"[^\w\s]").items() if unicodedata.category(m)[0] in "PS"
    }
    words = {
        "zh": _mixed((0.6, teacher_words.chinese_words()), (0.4, written_in(f"[{HAN}]+"))),
        "ja": _mixed((0.35, japanese), (0.65, japanese_pieces)),
        "ko": _mixed((0.3, teacher_words.korean_words()), (0.7, written_in(f"[{HANGUL}{_JAMO}]+"))),
    }
    return {
        **{
            language: _mixed(
                (1, own), (_SHARE_OF_NUMBERS, dict.fromkeys(_NUMBERS[language].split(), 1))
            )
            for language, own in words.items()
        },
        "other": _mixed(
            (0.8, marks),
            (0.13, {"0": 1}),
            (0.06, written_in("[a-z]+")),
            (0.002, written_in("[а-яё]+")),
            (0.002, written_in("[α-ωά-ώ]+")),
        ),
    }


def count(words: Shares) -> dict[str, np.ndarray]:
    """The arrays of `glyphtf.reading.shipped.LanguageCounts`."""
    folds = fold_table()
    starts: dict[int, float] = defaultdict(float)
    ends: dict[int, float] = defaultdict(float)
    shares: dict[int, float] = defaultdict(float)
    pairs: dict[tuple[int, int], float] = defaultdict(float)
    for word, share in words.items():
        points = [int(folds[ord(character)]) for character in word]
        starts[points[0]] += share
        ends[points[-1]] += share
        for point in points:
            shares[point] += share
        for pair in pairwise(points):
            pairs[pair] += share
    # Lists hold only parts of numbers and of foreign words: a part is often followed by another.
    for ends_of_script, goes_on in [
        ("00", 0.55),
        ("az", 0.7),
        ("ая", 0.9),
        ("αω", 0.9),
        ("ァー", 0.3),
    ]:
        first, last = map(ord, ends_of_script)
        script = [point for point in shares if first <= point <= last]
        _continue_runs(script, goes_on, shares, ends, pairs)

    points = sorted(shares)
    commonest = sorted(sorted(pairs, key=pairs.__getitem__, reverse=True)[:_MOST_PAIRS])
    total = sum(shares.values())

    def column(values: Iterable[float]) -> np.ndarray:
        return rounded(np.fromiter(values, "float32") / np.float32(total))

    return {
        "points": np.array(points, "int32"),
        "shares": column(shares[point] for point in points),
        "starts": column(starts[point] for point in points),
        "ends": column(ends[point] for point in points),
        "pairs": np.array(commonest, "int32").T.copy(),
        "pair_shares": column(pairs[pair] for pair in commonest),
    }


def rounded(values: np.ndarray) -> np.ndarray:
    """To five bits of mantissa, which compress."""
    mantissas, exponents = np.frexp(values)
    return np.ldexp(np.round(mantissas * 32) / 32, exponents).astype("float32")


def _continue_runs(
    script: list[int],
    goes_on: float,
    shares: dict[int, float],
    ends: dict[int, float],
    pairs: dict[tuple[int, int], float],
) -> None:
    total = sum(shares[point] for point in script)
    for first in script:
        for second in script:
            pairs[first, second] += goes_on * ends[first] * shares[second] / total
        ends[first] *= 1 - goes_on


def _web_pieces() -> Shares:
    from huggingface_hub import hf_hub_download  # of the `assets` extra, which `--help` can lack

    with open(hf_hub_download(_VOCABULARY, "tokenizer.json"), encoding="utf-8") as file:
        vocabulary = json.load(file)["model"]["vocab"]
    pieces: Shares = defaultdict(float)
    for piece, log_probability in vocabulary:
        pieces[piece.lstrip("▁").casefold()] += np.exp(log_probability)
    return pieces


def _mixed(*parts: tuple[float, Shares]) -> Shares:
    mixed: Shares = defaultdict(float)
    for weight, words in parts:
        for word, share in normalized(words).items():
            mixed[unicodedata.normalize("NFKC", word).casefold()] += weight * share
    return mixed
