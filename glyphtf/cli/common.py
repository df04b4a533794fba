"""Options, consoles and helpers that the commands share."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from glyphtf.storage.loading import load_model

__all__ = ["load_model"]

# Markup is off because users' texts and labels pass through these.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A .keras file.")]
Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A file, a folder per label, or a quoted glob.")
]
TextColumn = Annotated[
    str | None, typer.Option(help="The texts' column: a name, or a number from 1.")
]
LabelColumn = Annotated[
    str | None, typer.Option(help="The labels' column: a name, or a number from 1.")
]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding. Detected by default.")]
LabelSeparator = Annotated[
    str | None, typer.Option(help="What joins several labels in one cell, such as a comma.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Fonts = Annotated[
    list[Path] | None,
    typer.Option("--font", help="A font instead of Noto Sans CJK. Repeat it for fallbacks."),
]
Face = Annotated[
    str | None, typer.Option(help="JP, KR, SC, TC or HK. Follows the script by default.")
]
