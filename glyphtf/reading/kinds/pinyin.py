"""Chinese spelled in Latin letters: ping tai for 平台."""

from collections.abc import Iterator

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Disguise, Romanised, Setting

LANGUAGES = ("zh",)


def disguises(setting: Setting) -> Iterator[Disguise]:
    yield Romanised(
        syllables=shipped.table("syllables"),
        typed=shipped.table("reading_syllables"),
        meant=shipped.table("reading_points"),
        chances=shipped.table("reading_shares"),
    )
