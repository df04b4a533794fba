"""An emoji for a character of its Chinese name, or for one that sounds like it: 🐴 for 马 or 妈."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from glyphtf.reading import shipped, sounds
from glyphtf.reading.kinds.base import Context, Disguise, Swaps
from glyphtf.reading.variants import CODE_POINT_LIMIT

LANGUAGES = ("zh",)

_MEANT = 2000  # only so many of the commonest characters are read by an emoji's sound
_BY_NAME, _BY_SOUND = 0.15, 0.03


def disguises(context: Context) -> Iterator[Disguise]:
    typed, named = shipped.table("emoji_pairs").T
    # A name of one character, such as 马, is much likelier to be what is meant than 头 in 马头.
    fits = shipped.table("emoji_weights") ** 2
    yield Swaps(typed, named, _BY_NAME * fits / np.maximum(np.bincount(named, fits)[named], 1))

    classes = sounds.sound_classes(LANGUAGES)
    meant = context.commonest(np.flatnonzero(classes), _MEANT)
    shape = CODE_POINT_LIMIT, classes.max() + 1
    sounds_of_emoji = sparse.csr_array((fits, (typed, classes[named])), shape)
    sounds_of_meant = sparse.csr_array((np.ones(len(meant)), (meant, classes[meant])), shape)
    alike = (sounds_of_emoji @ sounds_of_meant.T).tocoo()
    typed, meant = alike.row, alike.col
    yield Swaps(typed, meant, _BY_SOUND * context.chosen_among(typed, meant, alike.data))
