import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from glyphtf import InputError
from glyphtf.glyphs import DEFAULT_FONT, FontSet, face_for

LATIN_FONT = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"


def draw(fonts, text):
    return fonts.render(map(ord, text), 36)


def test_missing_characters_are_reported_and_blank_until_a_fallback_has_them():
    latin = FontSet(LATIN_FONT)
    assert latin.missing("한资 a") == ["资", "한"]
    assert not draw(latin, "한资 ").any()

    both = FontSet([LATIN_FONT, DEFAULT_FONT])
    assert both.missing("한资 a") == []
    np.testing.assert_array_equal(draw(both, "한资"), draw(FontSet(), "한资"))
    np.testing.assert_array_equal(draw(both, "a"), draw(latin, "a"))
    assert draw(both, "한资").any(axis=(1, 2)).all()


def test_faces_differ_and_an_unknown_one_lists_them():
    differences = draw(FontSet(face="JP"), "直骨") != draw(FontSet(face="sc"), "直骨")
    assert differences.any(axis=(1, 2)).all()
    with pytest.raises(InputError, match=r"'XX'.*JP.*KR.*SC.*TC.*HK"):
        FontSet(face="XX")


def test_font_paths(tmp_path):
    font = tmp_path / "字体" / "明朝.ttf"
    font.parent.mkdir()
    shutil.copy(LATIN_FONT, font)
    assert draw(FontSet(font), "a").any()
    with pytest.raises(InputError, match=r"absent\.ttf does not exist"):
        FontSet(tmp_path / "absent.ttf")
    (tmp_path / "notes.ttf").write_text("not a font")
    with pytest.raises(InputError, match=r"notes\.ttf is not a TrueType"):
        FontSet(tmp_path / "notes.ttf")


@pytest.mark.parametrize(
    ("text", "face"),
    [("國際體育新聞", "TC"), ("国际体育新闻", "SC"), ("国際の体育", "JP"), ("국제 體育", "KR")],
)
def test_the_face_follows_the_script(text, face):
    assert face_for(text) == FontSet.for_text(text).face == face


def test_a_font_without_regional_faces_serves_any_script():
    assert FontSet.for_text("한국어", [LATIN_FONT]).paths == [LATIN_FONT]
