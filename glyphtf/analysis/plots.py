"""Pictures that can hold Chinese, Japanese and Korean text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from glyphtf.analysis.explanations import Explanation
from glyphtf.analysis.glyph_parts import GlyphParts
from glyphtf.files import FilePath, replacing
from glyphtf.glyphs import DEFAULT_FONT, FontSet, face_for

if TYPE_CHECKING:
    from glyphtf.analysis.metrics import Confusion

_FOR_AND_AGAINST = matplotlib.colormaps["RdBu_r"]
_LINE = 32
_LONGEST_NAME = 24


@contextmanager
def figure(sample: str, width: float, height: float) -> Iterator[Figure]:
    """A figure, in inches, in the face that suits `sample`. Draw and save it inside the block."""
    _font()
    settings = {"font.family": f"Noto Sans CJK {face_for(sample)}", "text.parse_math": False}
    with matplotlib.rc_context(settings):  # type: ignore[arg-type]
        yield Figure((width, height), dpi=100, layout="constrained")


def save(picture: Figure, path: FilePath) -> None:
    with replacing(path) as temporary:
        picture.savefig(temporary, format="png")


def drawable(text: str) -> str:
    """The text, shortened, with a code in place of any character that would be drawn as a box."""
    missing = _font().missing(text)
    shown = "".join(" " if c.isspace() else f"U+{ord(c):04X}" if c in missing else c for c in text)
    return shown if len(shown) <= _LONGEST_NAME else shown[: _LONGEST_NAME - 1] + "…"


def confusion_image(confusion: "Confusion") -> np.ndarray:
    """A confusion matrix as RGBA pixels, each row shaded by its shares."""
    side = 3 + 0.4 * len(confusion.names)
    with figure("".join(confusion.names), side, side) as picture:
        axes = picture.subplots()
        shares = confusion.shares
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_yticks(range(len(confusion.names)), map(drawable, confusion.names))
        axes.set_xticks(range(len(confusion.names)), map(drawable, confusion.names))
        axes.tick_params("x", labelrotation=90)
        axes.set(xlabel="answer", ylabel="truth")
        for row, column in np.argwhere(confusion.counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            count = confusion.counts[row, column]
            axes.text(column, row, count, color=colour, size=9, ha="center", va="center")
        canvas = FigureCanvasAgg(picture)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())


def draw_explanation(explanation: Explanation, path: FilePath) -> None:
    """Write a PNG: the characters, red for the label and blue against, then the glyphs' parts."""
    lines: list[range] = []
    for passage in explanation.passages:
        # An empty line stands for the text that was skipped.
        lines += [range(0)] if lines and lines[-1].stop < passage.start else []
        lines += [passage[start : start + _LINE] for start in range(0, len(passage), _LINE)]
    parts = explanation.parts
    cell = 9 / max([16, *map(len, lines)])
    rows_a_line = 1 if explanation.read == explanation.text else 2
    heights = [cell * rows_a_line * max(len(lines), 1) + 0.1, *([1.45] if parts else [])]
    with figure(explanation.text[:10_000], 9, sum(heights) + 0.5) as picture:
        picture.suptitle(
            f"{drawable(str(explanation.label))}  {explanation.probability:.1%}   "
            "(red speaks for this label, blue against"
            + ("; each line as typed, then as read)" if rows_a_line == 2 else ")")
        )
        panels = picture.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
        _draw_lines(panels[0].subplots(), explanation, lines, cell, rows_a_line)
        if parts:
            panels[1].suptitle("The parts of each glyph that matter", size=10)
            spare = (12 - len(parts)) / 2
            ratios = [spare + 0.01, *[1] * len(parts), spare + 0.01]
            grid = panels[1].add_gridspec(1, len(ratios), width_ratios=ratios)
            for column, glyph in enumerate(parts.values(), 1):
                _draw_parts(panels[1].add_subplot(grid[column]), glyph, explanation.scale)
        save(picture, path)


def _draw_lines(
    axes: Axes, explanation: Explanation, lines: list[range], cell: float, rows_a_line: int
) -> None:
    def write(text: str, column: int, row: int, colour: str) -> None:
        shown = drawable(text)
        size = cell * (18 if "U+" in shown else 46 / max(len(shown), 1))
        shown = shown.replace("U+", "U+\n")
        axes.text(column, row, shown, size=size, color=colour, ha="center", va="center")

    shades = np.full((rows_a_line * max(len(lines), 1), max(map(len, lines), default=1)), np.nan)
    for number, line in enumerate(lines):
        row = (number + 1) * rows_a_line - 1
        shades[row, : len(line)] = explanation.weights[line.start : line.stop] / explanation.scale
        for column, at in enumerate(line):
            typed, read = explanation.text[at], explanation.readings[at]
            write(read, column, row, "black")
            if rows_a_line == 2:
                write(typed, column, row - 1, "silver" if typed == read else "black")
    axes.imshow(_tint(shades))
    axes.set_axis_off()


def _draw_parts(axes: Axes, glyph: GlyphParts, limit: float) -> None:
    paper = _tint(np.clip(glyph.heat / limit, -1, 1))[..., :3]
    axes.imshow(paper * (1 - glyph.bitmap[..., None] / 255), interpolation="bilinear")
    caption = f"{glyph.main_half}\n{glyph.halves[glyph.main_half]:+.2f}"
    axes.set(xticks=[], yticks=[], xlabel=caption)


def _tint(shades: np.ndarray) -> np.ndarray:
    """Colours for -1..1, light enough for black ink."""
    return _FOR_AND_AGAINST(0.5 + 0.32 * shades)


@cache
def _font() -> FontSet:
    font_manager.fontManager.addfont(DEFAULT_FONT)
    return FontSet()
