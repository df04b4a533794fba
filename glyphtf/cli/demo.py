"""`glyphtf demo`."""

import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from glyphtf.cli.common import err
from glyphtf.cli.export import export
from glyphtf.cli.predict import predict
from glyphtf.cli.test import test
from glyphtf.cli.train import train

_TEXTS = ["熊猫", "貓頭鷹", "ラーメン", "新幹線", "축구공", "웃는 얼굴"]


def demo(
    directory: Annotated[
        Path | None, typer.Argument(help="An empty folder to keep the files in.")
    ] = None,
) -> None:
    """Train, test, predict and export on the built-in corpus of emoji names."""
    if directory and directory.exists() and (directory.is_file() or any(directory.iterdir())):
        raise typer.BadParameter(f"{directory} is not an empty folder.")
    from glyphtf.corpus import demo_corpus

    with tempfile.TemporaryDirectory() as temporary:
        folder = directory or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for split in "train", "test":
            corpus = demo_corpus(split)
            rows = zip(["label", *corpus.labels], ["text", *corpus.texts], strict=True)
            lines = "".join(f"{label}\t{text}\n" for label, text in rows)
            (folder / f"{split}.tsv").write_text(lines, encoding="utf-8")
        (folder / "texts.txt").write_text("\n".join(_TEXTS), encoding="utf-8")
        model = folder / "emoji.keras"

        _announce("train", folder / "train.tsv", model)
        train(str(folder / "train.tsv"), model)
        _announce("test", model, folder / "test.tsv")
        test(model, str(folder / "test.tsv"))
        _announce("predict", model, folder / "texts.txt")
        err.print(f"# {'  '.join(_TEXTS)}")
        predict(model, str(folder / "texts.txt"))
        _announce("export", model, folder / "exported")
        export(model, folder / "exported")


def _announce(*words: object) -> None:
    err.print(f"\n$ glyphtf {shlex.join(map(str, words))}", style="bold")
