"""Build glyphtf/assets/reading.npz: all that the reader knows before it has seen a corpus.

It needs the `assets` extra and Debian's unicode-data, unicode-cldr-core, mecab-ipadic and libicu.
"""

import argparse
import ctypes
import ctypes.util
import re
import unicodedata
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from assets import character_parts, language_counts
from assets.language_counts import rounded
from assets.teacher_words import Shares
from assets.unihan import DEFAULT_FOLDER, Unihan, read_unihan
from glyphtf import pretrained
from glyphtf.glyphs import FontSet
from glyphtf.reading import hangul
from glyphtf.reading.variants import CODE_POINT_LIMIT, fold_table
from glyphtf.text import normalize
from harness import ASSETS

Arrays = dict[str, np.ndarray]

_RAREST_MEANT = 4e-7  # a rarer character is not worth disguising; about 7,000 forms are commoner
_RAREST_HANGUL = 1e-5
_LONGEST_EMOJI_WORD = 3
_STROKES_FOR_A_VOWEL = 12


def character_shares(words: Shares) -> np.ndarray:
    """By code point, with variant forms apart."""
    shares = np.zeros(CODE_POINT_LIMIT)
    for word, share in words.items():
        np.add.at(shares, list(map(ord, word)), share)
    return shares / shares.sum()


def mandarin(unihan: Unihan, shares: np.ndarray) -> Arrays:
    """Toneless syllables, and for each character how often it is read as each."""
    weights: dict[int, Counter[str]] = {}
    for point, usual in unihan["kMandarin"].items():
        own = Counter({_toneless(usual.split()[0]): 1.0})
        counted = re.findall(r"(\S+)\((\d+)\)", unihan["kHanyuPinlu"].get(point, ""))
        for reading, count in counted:
            own[_toneless(reading)] += int(count) / sum(int(n) for _, n in counted)  # type: ignore[assignment]
        for reading in re.findall(r":(\S+)", unihan["kTGHZ2013"].get(point, "")):
            own[_toneless(reading)] += 0.15  # type: ignore[assignment]
        if point <= 0xFFFF:
            # The commonest form of a character speaks for its group.
            group = weights.setdefault(int(fold_table()[point]), Counter())
            group.update({s: w / own.total() * (shares[point] + 1e-9) for s, w in own.items()})
    rows = [
        (point, syllable, weight / group.total())
        for point, group in sorted(weights.items())
        for syllable, weight in group.most_common()
        if weight > 0.03 * group.total() and re.search("[aeiouv]", syllable)
    ]
    points, syllables, shares_of_readings = zip(*rows, strict=True)
    names, numbers = np.unique(syllables, return_inverse=True)
    return {
        "syllables": names,
        "reading_points": np.array(points, "int32"),
        "reading_syllables": numbers.astype("int16"),
        "reading_shares": rounded(np.array(shares_of_readings)),
    }


def _toneless(reading: str) -> str:
    letters = unicodedata.normalize("NFD", reading).replace("u\u0308", "v")
    return "".join(letter for letter in letters if letter.isascii())


def korean_readings(unihan: Unihan, shares: np.ndarray) -> np.ndarray:
    """Rows of (ideograph, the Hangul syllable that it is read as)."""
    readings = unihan["kHangul"].items()
    rows = {(fold_table()[p], ord(text[0])) for p, text in readings if shares[p] > _RAREST_MEANT}
    return np.array(sorted(rows), "int32")


def emoji_characters(unicode_folder: Path) -> Arrays:
    """For each emoji, the characters of its short Chinese names, weighted by brevity."""
    weights: dict[tuple[int, int], float] = {}
    annotations = ElementTree.parse(unicode_folder / "cldr/common/annotations/zh.xml")
    for annotation in annotations.iter("annotation"):
        [emoji] = normalize([annotation.attrib["cp"]])
        if len(emoji) != 1 or unicodedata.category(emoji) not in ("So", "Sm"):
            continue
        for word in re.findall(r"[^| ]+", annotation.text or ""):
            if len(word) <= _LONGEST_EMOJI_WORD and re.fullmatch("[一-鿿]+", word):
                for character in word:
                    pair = ord(emoji), int(fold_table()[ord(character)])
                    weights[pair] = weights.get(pair, 0) + len(word) ** -2
    return {
        "emoji_pairs": np.array(list(weights), "int32"),
        "emoji_weights": np.minimum(list(weights.values()), 1).astype("float32"),
    }


def latin_confusables() -> np.ndarray:
    """Rows of (character, the Latin letter that it or its capital is mistaken for), by ICU."""
    library = ctypes.util.find_library("icui18n") or ""
    icu, version = ctypes.CDLL(library), library.split(".")[2]
    open_checker, get_skeleton = (icu[f"uspoof_{n}_{version}"] for n in ("open", "getSkeletonUTF8"))
    open_checker.restype = ctypes.c_void_p
    status = ctypes.byref(ctypes.c_int())
    checker, buffer = ctypes.c_void_p(open_checker(status)), ctypes.create_string_buffer(256)

    def skeleton(character: str) -> str:
        size = get_skeleton(checker, 0, character.encode(), -1, buffer, len(buffer), status)
        return buffer.raw[:size].decode()

    letters: dict[str, list[str]] = {}
    for letter in "abcdefghijklmnopqrstuvwxyz":
        for form in letter, letter.upper():
            letters.setdefault(skeleton(form), []).append(letter)
    characters = [c for c in map(chr, range(0x80, 0x3000)) if c.isalpha()]
    rows = {
        (ord(normal), ord(letter))
        for character, normal in zip(characters, normalize(characters), strict=True)
        if len(normal) == 1 and not normal.isascii()
        for letter in letters.get(skeleton(character), [])
    }
    return np.array(sorted(rows), "int32")


def vowel_strokes(drawn: np.ndarray) -> np.ndarray:
    """Rows of (character, the Hangul vowel that it looks like), by the glyph encoder."""
    others = drawn[[not unicodedata.name(chr(p), "").startswith("HANGUL") for p in drawn]]
    vectors, rows = pretrained.glyph_vectors(others), []
    for vowel in "ㅏㅓㅗㅜㅡㅣ":
        cosines = vectors @ pretrained.glyph_vectors([ord(vowel)])[0]
        nearest = others[np.argsort(-cosines)[:_STROKES_FOR_A_VOWEL]]
        rows += [(fold_table()[point], ord(vowel)) for point in nearest]
    return np.array(rows, "int32")


def usual_forms(shares: np.ndarray, codec: str) -> np.ndarray:
    """Rows of (folded form, the commonest form that a script's codec has), where they differ."""
    folds, best = fold_table(), {}
    for point in np.argsort(shares, kind="stable").tolist():
        if 0x3400 <= point <= 0x9FFF and chr(point).encode(codec, "ignore"):
            best[int(folds[point])] = point
    return np.array(sorted(pair for pair in best.items() if pair[0] != pair[1]), "int32")


def tables(unicode_folder: Path) -> Arrays:
    unihan, words = read_unihan(unicode_folder), language_counts.word_lists()
    arrays = {
        f"{language}_{name}": array
        for language, listed in words.items()
        for name, array in language_counts.count(listed).items()
    }
    chinese, japanese = character_shares(words["zh"]), character_shares(words["ja"])
    shares = 0.7 * chinese + 0.3 * japanese
    characters = list(map(chr, FontSet().code_points))
    stable = [c for c, normal in zip(characters, normalize(characters), strict=True) if c == normal]
    drawn = np.array(list(map(ord, stable)), "int32")
    is_letter = [bool(re.match("[⺀-⻳ぁ-ヺㄅ-ㄯ㐀-鿿\U00020000-\U0002ffff]", c)) for c in stable]
    letters = drawn[is_letter]
    meant = letters[shares[letters] > _RAREST_MEANT]
    parts = character_parts.read_decompositions()
    typed_as, meant_as, chances = character_parts.look_alikes(parts, letters, meant, shares)
    korean = character_shares(words["ko"])
    common_hangul = hangul.SYLLABLES[korean[hangul.SYLLABLES] > _RAREST_HANGUL]
    *hangul_pairs, hangul_chances = character_parts.look_alikes(
        {}, hangul.SYLLABLES, common_hangul, korean
    )
    # Simplified text is far commoner, and Big5 has many of its forms in other senses.
    is_simplified_form = fold_table() == np.arange(CODE_POINT_LIMIT)
    return {
        **arrays,
        **mandarin(unihan, shares),
        **emoji_characters(unicode_folder),
        "look_alike_pairs": np.stack([typed_as, meant_as]).astype("int32"),
        "look_alike_chances": rounded(chances),
        "hangul_look_alike_pairs": np.stack(hangul_pairs).astype("int32"),
        "hangul_look_alike_chances": rounded(hangul_chances),
        "halves": character_parts.halves(parts, set(fold_table()[meant].tolist())),
        "korean_readings": korean_readings(unihan, shares),
        "latin_confusables": latin_confusables(),
        "vowel_strokes": vowel_strokes(drawn),
        "forms_TC": usual_forms(chinese * np.where(is_simplified_form, 0.03, 1), "big5"),
        "forms_JP": usual_forms(japanese, "cp932"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unicode", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--output", type=Path, default=ASSETS / "reading.npz")
    arguments = parser.parse_args()
    np.savez_compressed(arguments.output, allow_pickle=False, **tables(arguments.unicode))


if __name__ == "__main__":
    main()
