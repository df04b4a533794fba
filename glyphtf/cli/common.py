"""Options, consoles and helpers that the commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.storage.paths import check_model_path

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


def load_model(path: Path) -> Any:
    """Open a `.keras` file. A wrong path is refused before TensorFlow is loaded."""
    check_model_path(path)
    import_tensorflow_quietly()
    from glyphtf.storage import loading

    return loading.load_model(path)
