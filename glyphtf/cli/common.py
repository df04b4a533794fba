"""Options, consoles and helpers that the commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.errors import InputError
from glyphtf.storage.paths import check_model_path

# Markup is off because users' texts and labels pass through these.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A .keras file.")]
Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A file, a folder of labels, or a quoted glob.")
]
Lines = Annotated[str, typer.Argument(metavar="[FILE]", help="A text a line; - is stdin.")]
TextColumn = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="A name, or a number from 1. Repeat it to join several."),
]
LabelColumn = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Likewise. Repeat it for columns of 0 and 1."),
]
Encoding = Annotated[str | None, typer.Option(help="The file's encoding. Detected by default.")]
Separator = Annotated[
    str | None, typer.Option(help="What stands between cells, or 'none'. Detected by default.")
]
LabelSeparator = Annotated[
    str | None, typer.Option(help="What joins several labels in one cell, or 'none'.")
]
Sheet = Annotated[str | None, typer.Option(help="The title of the workbook's sheet to read.")]
LabelsFromNames = Annotated[
    bool, typer.Option("--labels-from-names", help="Each file's name is the label of its texts.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Fonts = Annotated[
    list[Path] | None,
    typer.Option("--font", help="A font instead of Noto Sans CJK. Repeat it for fallbacks."),
]
Face = Annotated[
    str | None, typer.Option(help="JP, KR, SC, TC or HK. Follows the script by default.")
]


Reading = dict[str, Any]
"""Keyword arguments for `glyphtf.read_corpus`."""


def _reading_options(
    *,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
    separator: Separator = None,
    label_separator: LabelSeparator = None,
    sheet: Sheet = None,
    labels_from_names: LabelsFromNames = False,
) -> None:
    """Only its parameters are used."""


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which it receives together as `reading`."""
    options = inspect.signature(_reading_options).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]

    @functools.wraps(command)
    def with_options(*given: Any, **arguments: Any) -> None:
        reading = {name: arguments.pop(name, option.default) for name, option in options.items()}
        command(*given, **arguments, reading=reading)

    # Typer has no groups of options, but it builds a command from the signature.
    with_options.__signature__ = inspect.Signature([*own, *options.values()])  # type: ignore[attr-defined]
    return with_options


def print_lines(lines: list[str]) -> None:
    """At once, so that a slow pipe gets each answer as it comes."""
    sys.stdout.write("\n".join([*lines, ""]))
    sys.stdout.flush()


def check_keras_name(path: Path) -> None:
    """Refuse, before the work, a name under which Keras would not save a model."""
    if path.suffix != ".keras":
        raise InputError(f"The model's name must end in .keras, as in {path.stem}.keras.")


def load_model(path: Path) -> Any:
    """Open a `.keras` file. A wrong path is refused before TensorFlow is loaded."""
    check_model_path(path)
    import_tensorflow_quietly()
    from glyphtf.storage import loading

    return loading.load_model(path)
