"""A character typed as its parts: 弓虽 for 强, ネ申 for 神."""

from collections.abc import Iterator

import numpy as np

from glyphtf.reading import shipped
from glyphtf.reading.kinds.base import Context, Disguise, Joins, points_of

LANGUAGES = ("zh", "ja")

# A part, then the kana or whole characters that are typed for it.
_STAND_INS = (
    "示ネ礻 衣ネ衤 人イ亻 水シ氵 刀リ刂 口ロ囗 囗口 力カ 夕タ 工エ 匕ヒ 卜ト 厶ム "
    "八ハ 二ニ 歹タ 宀ウ 冖ワ 彳イ 冫ン 丿ノ 手扌才 心忄 犬犭 言讠 金钅 食饣 "
    "糸纟丝 艹草艸 竹⺮ 王玉 玉王 火灬 灬火 阝耳 月肉 攵文"
)
_WEIGHT, _WITH_A_STAND_IN = 0.6, 0.5  # each stand-in multiplies a split's chance by the second


def disguises(context: Context) -> Iterator[Disguise]:
    if not context.glyphs:
        return
    first, second, whole = shipped.table("halves").T
    joins = Joins(first, second, whole, np.full(len(whole), _WEIGHT))
    for side in "first", "second":
        joins = _with_stand_ins(joins, side)
    yield joins


def _with_stand_ins(joins: Joins, side: str) -> Joins:
    found = [joins]
    for part, *stand_ins in map(points_of, _STAND_INS.split()):
        having = Joins(*(column[getattr(joins, side) == part] for column in joins))
        for stand_in in set(stand_ins) - {part}:
            changes = {side: np.full(len(having.meant), stand_in)}
            found.append(having._replace(**changes, chances=_WITH_A_STAND_IN * having.chances))
    return Joins(*map(np.concatenate, zip(*found, strict=True)))
