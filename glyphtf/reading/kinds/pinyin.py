"""Chinese spelled in Latin letters: ping tai for 平台."""

from collections.abc import Iterator

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Context, Disguise, Romanised

LANGUAGES = ("zh",)


def disguises(context: Context) -> Iterator[Disguise]:
    yield Romanised(
        syllables=shipped.table("syllables"),
        typed=shipped.table("reading_syllables"),
        meant=shipped.table("reading_points"),
        chances=shipped.table("reading_shares"),
    )
