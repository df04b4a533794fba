"""`glyphtf export`."""

from pathlib import Path
from typing import Annotated

import typer

from glyphtf.cli import common


def export(
    model: common.Model,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of versions.")],
) -> None:
    """Publish a SavedModel for TF Serving as DIR/<next version>, and print its path."""
    common.out.print(str(common.load_model(model).export(directory)))
