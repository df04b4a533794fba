"""`glyphtf export`."""

from pathlib import Path
from typing import Annotated

import typer

from glyphtf.cli import common


def export(
    model: common.Model,
    target: Annotated[Path, typer.Argument(metavar="DIR|FILE.onnx", help="Where to write it.")],
) -> None:
    """Publish a SavedModel for TF Serving as DIR/<next version>, or write FILE.onnx."""
    common.out.print(str(common.load_model(model).export(target)))
