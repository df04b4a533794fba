"""Fonts to bitmaps and coverage."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from fontTools.ttLib.sfnt import readTTCHeader
from noto_cjk_sans_otc import FONT_PATH
from PIL import Image, ImageDraw, ImageFont

from glyphtf.errors import InputError

DEFAULT_FONT = Path(FONT_PATH)
DEFAULT_FACE = "SC"
# The centre of an ideograph lies this many ems above the baseline.
_IDEOGRAPH_CENTRE = 0.38

FontPath = str | os.PathLike[str]


class FontSet:
    """Fonts in fallback order: each character is drawn by the first font that has it.

    Args:
        fonts: Font files. The default is Noto Sans CJK, `DEFAULT_FONT`.
        face: The face to take from a collection (`.ttc`): a region (JP, KR, SC, TC, HK) or a
            family name. The default is SC, or the first face of a collection without one.
    """

    def __init__(self, fonts: FontPath | Sequence[FontPath] | None = None, face: str | None = None):
        if isinstance(fonts, str | os.PathLike):
            fonts = [fonts]
        self.paths = [Path(font) for font in fonts or [DEFAULT_FONT]]
        self.face = face or DEFAULT_FACE
        names = [_face_names(path) for path in self.paths]
        matches = [_find_face(faces, self.face) for faces in names]
        if face and all(match is None for match in matches):
            available = ", ".join(name for faces in names for name in faces)
            raise InputError(f"No font has the face {face!r}. The faces are: {available}.")
        self._faces = [(path, match or 0) for path, match in zip(self.paths, matches, strict=True)]

    @classmethod
    def for_text(
        cls, text: str, fonts: FontPath | Sequence[FontPath] | None = None, face: str | None = None
    ) -> "FontSet":
        """Open the fonts at `face`, or else at the face of the text's script if they have one."""
        opened = cls(fonts, face)
        regional = face or face_for(text)
        has_face = any(_find_face(_face_names(path), regional) is not None for path in opened.paths)
        return cls(fonts, regional) if has_face else opened

    @cached_property
    def _owners(self) -> dict[int, int]:
        """For each code point, the position of the first font that has it."""
        owners: dict[int, int] = {}
        for position, (path, index) in reversed(list(enumerate(self._faces))):
            with TTFont(path, fontNumber=index, lazy=True) as font:
                # Numbers for glyph names: reading the real ones means parsing every outline table.
                font.setGlyphOrder([str(number) for number in range(font["maxp"].numGlyphs)])
                owners.update(dict.fromkeys(font.getBestCmap() or (), position))
        owners.pop(0, None)
        return owners

    @property
    def code_points(self) -> np.ndarray:
        """Every code point that some font has, in order."""
        return np.array(sorted(self._owners), dtype="int32")

    def code_points_among(self, characters: Iterable[str] | None) -> np.ndarray:
        """`code_points`, narrowed to `characters`, their normal forms and the space, if given."""
        if characters is None:
            return self.code_points
        # A model reads Ａ as a and ｶﾞ as ガ. A glyph too many does no harm, so Python's rules do.
        text = "".join(characters)
        text += " " + " ".join(set(text))
        normal = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        return np.intersect1d(self.code_points, list(map(ord, set(text + normal)))).astype("int32")

    def missing(self, characters: Iterable[str]) -> list[str]:
        """The distinct characters that no font has, white space aside."""
        return sorted(c for c in set(characters) if ord(c) not in self._owners and not c.isspace())

    def render(self, code_points: Iterable[int], size: int) -> np.ndarray:
        """Draw uint8 bitmaps, [characters, size, size], ink 255. A missing character is blank."""
        fonts = [
            ImageFont.truetype(path, size, index=index, layout_engine=ImageFont.Layout.BASIC)
            for path, index in self._faces
        ]
        points = [int(point) for point in code_points]
        bitmaps = np.zeros((len(points), size, size), dtype="uint8")
        origin = (size // 2, round(size * (0.5 + _IDEOGRAPH_CENTRE)))
        for row, point in enumerate(points):
            if point in self._owners and not chr(point).isspace():
                image = Image.new("L", (size, size))
                font = fonts[self._owners[point]]
                ImageDraw.Draw(image).text(origin, chr(point), fill=255, font=font, anchor="ms")
                bitmaps[row] = image
        return bitmaps


def face_for(text: str) -> str:
    """The regional face (JP, KR, SC or TC) that suits a sample of text."""
    hangul = sum("가" <= character <= "힣" for character in text)
    kana = sum("ぁ" <= character <= "ヺ" for character in text)
    han = "".join(character for character in text if "一" <= character <= "鿿")
    if max(hangul, kana) > len(han) / 10:
        return "KR" if hangul > kana else "JP"
    # Each legacy encoding holds just its own script's forms.
    return "TC" if len(han.encode("big5", "ignore")) > len(han.encode("gb2312", "ignore")) else "SC"


def _face_names(path: Path) -> tuple[str, ...]:
    if not path.is_file():
        raise InputError(f"The font file {path} does not exist.")
    return _read_face_names(path, path.stat().st_mtime_ns)


@cache
def _read_face_names(path: Path, modified: int) -> tuple[str, ...]:
    try:
        with path.open("rb") as file:
            count = readTTCHeader(file).numFonts if file.read(4) == b"ttcf" else 1
        return tuple(str(ImageFont.truetype(path, index=i).getname()[0]) for i in range(count))
    except (OSError, TTLibError) as error:
        raise InputError(f"{path} is not a TrueType or OpenType font ({error}).") from error


def _find_face(names: Sequence[str], face: str) -> int | None:
    for index, name in enumerate(names):
        if face.casefold() in (name.casefold(), name.split()[-1].casefold()):
            return index
    return None
