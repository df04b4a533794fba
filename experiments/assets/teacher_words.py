"""The words that the teacher is asked about, each with a rough share of running text."""

import csv
import itertools
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from assets.ngram_fitting import spelled
from assets.unihan import Unihan

Shares = dict[str, float]

if TYPE_CHECKING:  # the reader's tables use these lists too, and need no PyTorch
    from assets.teacher import Teacher

HAN = "㐀-鿿々"
KANA = "ぁ-ゖァ-ヺー"
HANGUL = "가-힣ᄀ-ᇿ"
IPADIC_FOLDER = Path("/usr/share/mecab/dic/ipadic")

# More words cover more text, and cost the teacher's time. Korean has the least reliable ranking.
WORD_COUNTS = {"zh": 70_000, "ja": 80_000, "ko": 110_000}
# How far the tokenizer's opinion of a word corrects its dictionary's, and what each character is
# forgiven, as long words are always unlikely. Chosen by how much training text the lists cover.
_PLAUSIBILITY_POWER = 0.15
_CHARACTER_ALLOWANCE = 5

# Twice IPADIC's own factor from log weights to costs, which are only loosely frequencies.
_COST_SCALE = 1600
# Roughly how much of Japanese text each of IPADIC's files covers. Its costs compare words only
# within a part of speech.
_IPADIC_SHARES = {
    "Noun": 25,
    "Noun.verbal": 8,
    "Noun.adjv": 1.5,
    "Noun.adverbal": 0.5,
    "Noun.proper": 1,
    "Noun.org": 1,
    "Noun.place": 1.5,
    "Noun.name": 2,
    "Verb": 6,
    "Adj": 1,
    "Adverb": 0.5,
    "Suffix": 1,
}
_MECAB_TOKEN = np.dtype([("ids", "<u2", 3), ("cost", "<i2"), ("features", "<u4"), ("_", "<u4")])
_MECAB_HEADER_BYTES = 72


def common_words(teacher: "Teacher", ipadic: Path) -> dict[str, Shares]:
    """For each language, the commonest of its dictionary's words and the teacher's pieces."""
    dictionaries = {"zh": chinese_words(), "ja": japanese_words(ipadic), "ko": korean_words()}
    pieces: dict[str, Shares] = {language: {} for language in dictionaries}
    symbols = {}  # punctuation and emoji, which every language has
    for piece, share in teacher.pieces().items():
        if len(piece) == 1 and unicodedata.category(piece)[0] in "PS":
            symbols[piece] = share
        for language in _languages_of(piece, dictionaries):
            pieces[language][piece] = share

    common = {}
    for language, dictionary in dictionaries.items():
        shares = defaultdict(float, _plausible(dictionary, teacher))
        for piece, share in normalized(pieces[language]).items():
            shares[piece] += share
        ranked = sorted(shares, key=shares.__getitem__, reverse=True)[: WORD_COUNTS[language]]
        common[language] = normalized({word: shares[word] for word in ranked}) | symbols
    return common


def _languages_of(piece: str, dictionaries: dict[str, Shares]) -> list[str]:
    if re.search(f"[{HANGUL}]", piece):
        return ["ko"]
    if re.search(f"[{KANA}]", piece):
        return ["ja"]
    if re.fullmatch(f"[{HAN}]+", piece):
        return [language for language in ("zh", "ja") if piece in dictionaries[language]] or ["zh"]
    return []


def _plausible(dictionary: Shares, teacher: "Teacher") -> Shares:
    """Favour words that are likely in web text, and drop those that the teacher cannot read."""
    words = list(dictionary)
    allowance = _CHARACTER_ALLOWANCE * np.array([min(len(word), 5) for word in words])
    factors = np.exp(_PLAUSIBILITY_POWER * (teacher.log_probabilities(words) + allowance))
    weighted = zip(words, factors.tolist(), strict=True)
    return normalized({word: dictionary[word] * factor for word, factor in weighted if factor})


def normalized(counts: Shares) -> Shares:
    total = sum(counts.values())
    return {word: count / total for word, count in counts.items()}


def _installed(package: str, path: str) -> Path:
    return Path(str(distribution(package).locate_file(path)))


def chinese_words() -> Shares:
    """jieba's dictionary, which has counts."""
    path = _installed("jieba", "jieba/dict.txt")
    entries = map(str.split, path.read_text("utf-8").splitlines())
    return normalized({word: int(count) for word, count, _ in entries})


def japanese_words(folder: Path) -> Shares:
    """IPADIC's content words."""
    shares: Shares = defaultdict(float)
    for name, share in _IPADIC_SHARES.items():
        weights: Shares = defaultdict(float)
        with open(folder / f"{name}.csv", encoding="euc-jp") as file:
            for word, _, _, cost, *features in csv.reader(file):
                inflection = features[5]
                # Plain and continuative forms. The rare ones would crowd nouns out.
                if inflection in ("*", "基本形", "連用形", "連用タ接続"):
                    weights[word] = max(weights[word], math.exp(-int(cost) / _COST_SCALE))
        for word, weight in normalized(weights).items():
            shares[word] += share * weight
    return normalized(shares)


def korean_words() -> Shares:
    """mecab-ko-dic, which has no counts.

    A word is taken to be common if it is part of many compounds, or if its cost is not the default
    of its kind, which shows that the dictionary's training text had it.
    """
    entries = _compiled_entries(_installed("python-mecab-ko-dic", "mecab_ko_dic/dictionary"))
    costs: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for cost, (tag, meaning, *_) in entries:
        costs[tag, meaning][cost] += 1
    default_cost = {kind: counts.most_common(1)[0][0] for kind, counts in costs.items()}

    counts: Shares = defaultdict(float)
    for cost, (tag, meaning, _, word, form, _, _, parts) in entries:
        is_name = meaning in ("인명", "지명")  # of a person, of a place
        if form == "Inflect":
            counts[word] += 1 if tag[:2] in ("VV", "VA") else 0.3
        elif is_name:
            counts[word] += 0.3
        elif cost < default_cost[tag, meaning]:
            counts[word] += 10
        else:
            counts[word] += 1 if meaning == "*" else 3
        if form in ("Compound", "Preanalysis"):
            for part in parts.split("+"):
                counts[part.split("/")[0]] += 0.5 if is_name else 2
    return normalized({w: n for w, n in counts.items() if re.fullmatch(f"[{HANGUL}]+", w)})


def _compiled_entries(folder: Path) -> list[tuple[int, list[str]]]:
    """(cost, features) from a MeCab sys.dic: a header, a trie, tokens, then features as CSV."""
    data = (folder / "sys.dic").read_bytes()
    trie_bytes, token_bytes = np.frombuffer(data, "<u4", count=8)[6:].tolist()
    start = _MECAB_HEADER_BYTES + trie_bytes
    tokens = np.frombuffer(data[start : start + token_bytes], _MECAB_TOKEN)
    text = data[start + token_bytes :]
    lines = (text[at : text.index(0, at)].decode() for at in tokens["features"].tolist())
    return list(zip(tokens["cost"].tolist(), csv.reader(lines), strict=True))


def glosses(unihan: Unihan) -> dict[str, str]:
    """The first English senses of each character in China's and Japan's standard lists."""
    found = {}
    for point, definition in sorted(unihan["kDefinition"].items()):
        if any(point in unihan[field] for field in ("kTGH", "kGB0", "kJis0")):
            senses = re.split("[;,]", re.sub(r"\(.*?\)", "", definition))
            senses = [sense.strip() for sense in senses if sense.strip() and sense.isascii()]
            if senses:
                found[chr(point)] = ", ".join(senses[:3])
    return found


def korean_readings(words: Iterable[str], unihan: Unihan) -> Iterator[tuple[str, str]]:
    """Pairs of a word in ideographs and how Korean would read it: (细胞, 세포)."""
    readings = defaultdict(set)
    for point, value in unihan["kHangul"].items():
        for syllable, _, sources in (entry.partition(":") for entry in value.split()):
            # 0 and 1 mark Korea's national character sets.
            if set(sources) & {"0", "1"}:
                readings[spelled(chr(point))[0]].add(syllable)
    for word in words:
        if 2 <= len(word) <= 5:
            choices = [sorted(readings[point]) for point in spelled(word)]
            yield from ((word, "".join(reading)) for reading in itertools.product(*choices))
