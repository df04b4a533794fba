"""Writing what the reader found in the text's own script and case."""

import unicodedata
from functools import cache

from glyphtf.glyphs import face_for
from glyphtf.reading import hangul, shipped
from glyphtf.reading.changes import Change

SAMPLE = 2000  # characters, which tell a text's script and language


def in_the_script_of(text: str, changes: list[Change]) -> list[Change]:
    """The reader has one form of each ideograph, and only small letters."""
    if not changes:
        return changes
    face = face_for(text[:SAMPLE])
    # Korean writes its few ideographs in traditional forms.
    forms = _forms("TC" if face == "KR" else face)

    def written(change: Change) -> Change:
        meant = change.meant.translate(forms)
        return change._replace(meant=meant.upper() if change.typed.isupper() else meant)

    return list(map(written, changes))


@cache
def _forms(face: str) -> dict[int, int]:
    # Normalising turned loose jamo into those that compose.
    letters = set(hangul.LEADS + hangul.VOWELS + hangul.FINALS.strip())
    forms = {ord(unicodedata.normalize("NFKC", letter)): ord(letter) for letter in letters}
    return forms if face == "SC" else forms | dict(shipped.table(f"forms_{face}").tolist())
