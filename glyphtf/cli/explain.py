"""`glyphtf explain`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from glyphtf.cli import common
from glyphtf.cli.common import err, out
from glyphtf.cli.terminal import printable, table
from glyphtf.errors import InputError
from glyphtf.files import check_writable

if TYPE_CHECKING:
    from glyphtf.analysis.explanations import Explanation

_DEEPEST_SHADE = 160  # of 255; black text stays readable on it


def explain(
    model: common.Model,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One text, or - for standard input.")],
    png: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw a picture.")] = None,
    label: Annotated[
        str | None, typer.Option(help="Explain this label instead of the likeliest.")
    ] = None,
) -> None:
    """Show what was read, and which characters drove the answer."""
    if png:
        if png.suffix.lower() != ".png":
            raise InputError(f"The picture is a PNG. End the name {png} in .png.")
        check_writable(png)
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip("\r\n")
    explanation = common.load_model(model).explain(text, label)
    out.print(f"{printable(str(explanation.label))}  {explanation.probability:.4f}")
    if explanation.read == explanation.text:
        out.print(_shaded(explanation, explanation.text))
    else:
        out.print("Typed:", _shaded(explanation, explanation.text))
        out.print("Read: ", _shaded(explanation, explanation.readings))
    out.print(table(_strongest(explanation)))
    examined = sum(map(len, explanation.passages))
    if examined < len(explanation.text):
        err.print(f"Examined {examined:,} of {len(explanation.text):,} characters.")
    if png:
        from glyphtf.analysis.plots import draw_explanation

        draw_explanation(explanation, png)
        err.print(f"Wrote {png}.")


def _shaded(explanation: "Explanation", characters: Sequence[str]) -> Text:
    """The examined text on red where it speaks for the label, and on blue where against."""
    shaded, end = Text(), 0
    for passage in explanation.passages:
        shaded.append("" if passage.start == end else " … ")
        for at in passage:
            weight = explanation.weights[at]
            pale = round(255 - _DEEPEST_SHADE * abs(weight) / explanation.scale)
            colour = f"255,{pale},{pale}" if weight > 0 else f"{pale},{pale},255"
            shaded.append(printable(characters[at]), f"black on rgb({colour})")
        end = passage.stop
    return shaded.append("" if end == len(explanation.text) else " …")


def _strongest(explanation: "Explanation") -> list[list[str]]:
    rows = [["Character", "Position", "Weight", "Main half"]]
    for at in explanation.strongest():
        character = explanation.text[at]
        glyph = explanation.parts.get(character)
        weight = f"{explanation.weights[at]:+.3f}"
        half = f"{glyph.main_half} {glyph.halves[glyph.main_half]:+.3f}" if glyph else ""
        read = explanation.readings[at]
        shown = character if read == character else f"{character} → {read}"
        rows.append([shown if shown.strip() else "␣", str(at + 1), weight, half])
    return rows if explanation.parts else [row[:-1] for row in rows]
