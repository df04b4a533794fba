"""Variant forms of one character: traditional, simplified, Japanese and radical forms.

The groups come from Unicode's data; experiments/make_asset.py variants writes them.
"""

from functools import cache
from importlib.resources import files

import numpy as np

# Planes 0 to 3 hold every script, ideograph and emoji. Tables by code point stop here.
CODE_POINT_LIMIT = 0x40000


@cache
def fold_table() -> np.ndarray:
    """For each code point below `CODE_POINT_LIMIT`, the form that stands for its group."""
    table = np.arange(CODE_POINT_LIMIT, dtype="int32")
    for group in files("glyphtf").joinpath("assets/variants.txt").read_text("utf-8").split():
        table[list(map(ord, group))] = ord(group[0])
    table.flags.writeable = False
    return table
