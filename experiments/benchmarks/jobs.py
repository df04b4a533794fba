"""Time training, tuning and restoring, in Python and on the command line, at two sizes each."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import glyphtf
from benchmarks.small_data import draw
from glyphtf.corpus import Corpus
from glyphtf.sklearn import GlyphClassifier
from harness import correct, load_data_set, machine, markdown_table, run, write_block

_ROWS_A_LABEL = 5


def separable(labels: int, rows_a_label: int, seed: int) -> Corpus:
    """Each label has a word of three characters, which its texts put among random ones."""
    characters = np.array(list(map(chr, range(ord("一"), ord("一") + 3000))))
    words = list(map("".join, np.random.default_rng(0).choice(characters, (labels, 3))))
    fillers = np.random.default_rng(1 + seed).choice(characters, (labels * rows_a_label, 2, 5))
    texts = [
        "".join([*before, words[row % labels], *after])
        for row, (before, after) in enumerate(fillers)
    ]
    return Corpus(texts, [f"label {row % labels}" for row in range(len(texts))])


def _timed(job: Callable[[], Any]) -> tuple[str, Any]:
    start = time.perf_counter()
    result = job()
    return f"{time.perf_counter() - start:.1f}", result


def _command(*arguments: Any) -> str:
    command = [sys.executable, "-m", "glyphtf", *map(str, arguments)]
    return _timed(lambda: subprocess.run(command, capture_output=True, check=True))[0]


def _written(corpus: Corpus, path: Path) -> Path:
    rows = zip(["label", *corpus.labels], ["text", *corpus.texts], strict=True)
    path.write_text("".join(f"{label}\t{text}\n" for label, text in rows), encoding="utf-8")
    return path


def measure(folder: Path, scratch: Path) -> list[list[str]]:
    data, rows = load_data_set(folder), []
    model_file, data_file, lines_file = (
        scratch / "model.keras",
        scratch / "data.tsv",
        scratch / "lines.txt",
    )

    def train(title: str, corpus: Corpus, test: Corpus | None = None) -> glyphtf.TextClassifier:
        seconds, model = _timed(lambda: glyphtf.train(corpus))
        title += f" (accuracy {correct(model, test).mean():.3f})" if test else ""
        rows.append(
            [
                f"train on {title}",
                seconds,
                _command("train", _written(corpus, data_file), model_file),
            ]
        )
        return model

    glyphtf.TextClassifier  # noqa: B018 (loads TensorFlow, which Python's times leave out)
    for size in 200, 2000:
        corpus = draw(data["train"], None, size, 0)
        train(f"{size:,} rows", corpus)
        seconds, _ = _timed(lambda: GlyphClassifier().fit(corpus.texts, corpus.labels))  # noqa: B023
        rows.append([f"the estimator on {size:,} rows", seconds, ""])
    for labels in 500, 3000, 5000, 10_000:
        train(f"{labels:,} labels", separable(labels, _ROWS_A_LABEL, 0), separable(labels, 1, 1))
    model = train(f"{len(data['train']):,} rows", data["train"])
    for size in 1000, 10_000:
        corpus = draw(data["val"], None, size, 0)
        seconds, _ = _timed(lambda: model.tune(corpus.texts, corpus.labels, precision=0.9))  # noqa: B023
        arguments = (
            model_file,
            _written(corpus, data_file),
            scratch / "tuned.keras",
            "--precision",
            0.9,
        )
        rows.append([f"tune on {size:,} rows", seconds, _command("tune", *arguments)])
    for size in 1000, 10_000:
        texts = data["test_lookalike"].texts[:size]
        lines_file.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        for title, restorer, options in (
            ("", glyphtf, []),
            (" with a model", model, ["--model", model_file]),
        ):
            seconds, _ = _timed(lambda: restorer.restore(texts))  # noqa: B023
            rows.append(
                [
                    f"restore {size:,} disguised titles{title}",
                    seconds,
                    _command("restore", lines_file, *options),
                ]
            )
    return rows


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of train, val and test_lookalike")
    parser.add_argument("--page", type=Path, help="also write into its `jobs` block")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        table = markdown_table(
            ["seconds", "Python", "command"], measure(options.data, Path(scratch))
        )
    print(f"{table}\n\n{machine()}.")
    if options.page:
        write_block(options.page, "jobs", table)


if __name__ == "__main__":
    run(main)
