"""`glyphtf similar`."""

from pathlib import Path
from typing import Annotated

import typer

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.cli import common
from glyphtf.errors import InputError


def similar(
    character: Annotated[str, typer.Argument(metavar="CHARACTER")],
    model: Annotated[
        Path | None, typer.Option(help="Use this model's vectors, not the pretrained encoder's.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many to list.")] = 10,
    fonts: common.Fonts = None,
    face: common.Face = None,
) -> None:
    """List the characters that look most like one, with their cosine similarity."""
    if model and (fonts or face):
        raise InputError("A model carries its own glyphs. Drop --font and --face, or --model.")
    if model:
        classifier = common.load_model(model)
        from glyphtf.analysis.neighbours import nearest

        neighbours = nearest(classifier, character, k)
    else:
        from glyphtf import pretrained
        from glyphtf.glyphs import FontSet

        if fonts:  # only the default font's vectors ship; any other goes through the encoder
            import_tensorflow_quietly()
        neighbours = pretrained.similar(
            character, k, FontSet(fonts, face) if fonts or face else None
        )
    for neighbour, cosine in neighbours:
        print(f"{neighbour}\t{cosine:.3f}")
