"""The `glyphtf` command.

A command imports TensorFlow, pandas and the like inside its function, after checking its
arguments, so that help, usage errors and ONNX predictions start at once.
"""

import io
import logging
import sys
from typing import NoReturn

import typer

from glyphtf.cli import demo, explain, export, inspect, predict, restore, similar, test, train, tune
from glyphtf.cli.common import err
from glyphtf.cli.terminal import printable
from glyphtf.errors import InputError

# A full memory or disk, and a file that is too large. By name, as TensorFlow may not be loaded.
_TENSORFLOW_OUT_OF_ROOM = ("ResourceExhaustedError", "OutOfRangeError")

app = typer.Typer(
    help="Classify Chinese, Japanese and Korean text by the shapes and sounds of its characters.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    inspect.inspect,
    train.train,
    test.test,
    tune.tune,
    predict.predict,
    export.export,
    restore.restore,
    explain.explain,
    similar.similar,
):
    app.command()(command)


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()))


def main(arguments: list[str] | None = None) -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("glyphtf")
    logger.handlers, logger.propagate = [_ToStderr()], False
    logger.setLevel(logging.INFO)
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
    try:
        app(arguments, prog_name="glyphtf")
    except (InputError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Use smaller files, as shards, or a smaller --batch-size.")
    except Exception as error:
        if type(error).__name__ not in _TENSORFLOW_OUT_OF_ROOM:
            raise
        reason = getattr(error, "message", "").strip().partition("\n")[0][-300:]
        _fail(f"Out of memory or disk space: {reason}")


def _fail(message: str) -> NoReturn:
    err.print(f"Error: {printable(message)}")
    sys.exit(1)
