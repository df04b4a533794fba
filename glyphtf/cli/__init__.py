"""The `glyphtf` command."""

import io
import logging
import sys
from typing import NoReturn

import tensorflow as tf
import typer

from glyphtf.cli import demo, explain, export, inspect, predict, similar, test, train
from glyphtf.cli.common import err
from glyphtf.cli.terminal import printable
from glyphtf.errors import InputError

app = typer.Typer(
    help="Classify Chinese, Japanese and Korean text by the shapes of its characters.",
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
    predict.predict,
    export.export,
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
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
    try:
        app(arguments, prog_name="glyphtf")
    except (InputError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("Out of memory. Use smaller files, as shards, or a smaller --batch-size.")
    except (tf.errors.ResourceExhaustedError, tf.errors.OutOfRangeError) as error:
        # TensorFlow's names for a full memory, a full disk and a file that is too large.
        _fail(f"Out of memory or disk space: {error.message.strip().splitlines()[0][-300:]}")


def _fail(message: str) -> NoReturn:
    err.print(f"Error: {printable(message)}")
    sys.exit(1)
