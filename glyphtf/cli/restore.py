"""`glyphtf restore`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import glyphtf
from glyphtf.cli import common
from glyphtf.cli.terminal import printable, printable_json

if TYPE_CHECKING:
    from glyphtf.reading.changes import Restored


def restore(
    file: common.Lines = "-",
    model: Annotated[
        Path | None, typer.Option(help="Read as this .keras model does, which knows its corpus.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Also say which spans changed, and how sure that is.")
    ] = False,
    encoding: common.Encoding = None,
) -> None:
    """Print each line as it was probably meant, with its disguises undone."""
    from glyphtf.corpus import read_lines

    reader = common.load_model(model) if model else glyphtf
    # A pipe or a file gets the text as it is, but a terminal must not be steered by it.
    shown = printable if sys.stdout.isatty() else str
    for lines in read_lines(sys.stdin.buffer if file == "-" else file, encoding):
        restored = reader.restore_with_changes(lines)
        common.print_lines(
            [printable_json(_as_record(one)) if as_json else shown(one.text) for one in restored]
        )


def _as_record(restored: "Restored") -> dict[str, Any]:
    changes = [{**c._asdict(), "probability": round(c.probability, 4)} for c in restored.changes]
    return {"text": restored.text, "changes": changes}
