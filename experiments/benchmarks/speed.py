"""Time every architecture's training and prediction beside the SVM pipeline and fastText.

    python experiments/run_benchmark.py speed --titles data/thucnews --articles data/livedoor_bodies

Each folder holds train, val and test as TSV. Needs the `benchmark` extra and an idle machine.
"""

import argparse
import gc
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

import glyphtf
from benchmarks.baselines import SVM, FastText
from glyphtf.architectures import ARCHITECTURES, DEFAULT
from glyphtf.corpus import Corpus, read_lines
from harness import DataSet, load_data_set, machine, markdown_table, run, write_block

BATCHES = (1, 32, 1024)
_WAYS = ("Python", "export")
_ROUNDS = 9
_WARM_STEPS = 2
_FASTTEXT_EPOCHS = 5
_SLOWEST_CALL = 10  # in units of `--seconds`

Predict = Callable[[list[str]], Any]


@dataclass
class Row:
    name: str
    training: float
    """Examples a second."""
    ways: dict[str, Predict]
    """By interface: `Python`, and `export` for our models."""
    file: Path | None = None
    rates: dict[tuple[str, int], list[float]] = field(default_factory=lambda: defaultdict(list))
    """Texts a second in each round, by interface and batch size."""
    command: float | None = None
    start_up: float | None = None

    def rate(self, way: str, size: int) -> float | None:
        return statistics.median(self.rates[way, size]) if self.rates.get((way, size)) else None


class _StepTimer(keras.callbacks.Callback):
    """Stops `fit` after `seconds` of steady steps, and gives their number a second."""

    def __init__(self, seconds: float):
        super().__init__()
        self.seconds = seconds
        self.ends: list[float] = []

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.ends.append(time.perf_counter())
        steady = self.ends[_WARM_STEPS - 1 :]
        self.model.stop_training = len(steady) > 2 and steady[-1] - steady[0] > self.seconds

    @property
    def rate(self) -> float:
        return (len(self.ends) - _WARM_STEPS) / (self.ends[-1] - self.ends[_WARM_STEPS - 1])


def time_predictions(rows: Sequence[Row], texts: Sequence[str], seconds: float) -> None:
    """All take turns, so that a slow moment falls on all alike. Very slow calls are left out."""
    stream = itertools.cycle(texts)

    def rate(predict: Predict, size: int, seconds: float) -> float:
        spent, count = 0.0, 0
        while not count or spent < seconds:
            batch = list(itertools.islice(stream, size))
            start = time.perf_counter()
            predict(batch)
            spent, count = spent + time.perf_counter() - start, count + size
        return count / spent

    for smaller, size in zip((0, *BATCHES), BATCHES, strict=False):
        jobs = [
            (row.rates[way, size], predict)
            for row in rows
            for way, predict in row.ways.items()
            if not smaller or size < _SLOWEST_CALL * seconds * (row.rate(way, smaller) or 0)
        ]
        for _, predict in jobs:  # the first calls of a size optimise graphs and allocate buffers
            rate(predict, size, 0)
            rate(predict, size, seconds / _ROUNDS)
        gc.freeze()  # with every model in one process, a collection would take a second
        for _, (rates, predict) in itertools.product(range(_ROUNDS), jobs):
            rates.append(rate(predict, size, seconds / _ROUNDS))


def time_command(model: Path, texts: Sequence[str], count: int) -> tuple[float, float]:
    """`glyphtf predict` on `count` lines or more: texts a second, and seconds of start-up.

    The clock runs from the first block's answers to the last, so that start-up is left out.
    """
    path = model.with_name("texts.txt")
    while True:
        lines = itertools.islice(itertools.cycle(texts), count)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        block = len(next(read_lines(path)))
        if count >= 2 * block:
            break
        count = 2 * block
    command = [sys.executable, "-m", "glyphtf", "predict", str(model), str(path)]
    start, arrivals, answers = time.perf_counter(), [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
        while process.stdout and (chunk := process.stdout.read(1 << 20)):
            arrivals.append(time.perf_counter())
            answers += chunk.count(b"\n")
    if process.returncode or answers != count:
        raise RuntimeError(f"`glyphtf predict` answered {answers:,} lines of {count:,}.")
    rate = (count - block) / (arrivals[-1] - arrivals[0])
    return rate, arrivals[0] - start - block / rate


def prepare(name: str, data: DataSet, seconds: float, folder: Path) -> Row:
    texts, labels = data.columns("train")
    tests = data["test"].texts
    # Drawing and encoding the whole font would take most of the run.
    characters = None if name == DEFAULT else set("".join(texts + tests))
    keras.utils.set_random_seed(0)
    model = glyphtf.TextClassifier.from_corpus(texts, labels, name, characters=characters)
    timer = _StepTimer(2 * seconds)
    size = min(model.plan.batch_size, len(texts))
    whole = len(texts) // size * size  # so that every step is a full batch
    model.fit(texts[:whole], labels[:whole], size, epochs=1000, verbose=0, callbacks=[timer])
    model.compile()  # as `glyphtf.train` leaves it, without the optimizer's state
    export = tf.saved_model.load(str(model.export(folder / name)))
    model.save(folder / f"{name}.keras")

    def serve(batch: list[str]) -> Any:
        return export.signatures["serving_default"](text=tf.constant(batch))["label"].numpy()

    ways: dict[str, Predict] = {"Python": model.classify, "export": serve}
    return Row(name, size * timer.rate, ways, folder / f"{name}.keras")


def prepare_peers(data: DataSet) -> Iterator[Row]:
    train = data["train"]
    valid = Corpus(train.texts[:1], train.labels[:1])  # one setting each: nothing to choose
    peers: dict[str, tuple[Callable[[], SVM | FastText], int]] = {
        "SVM": (lambda: SVM(train, valid, [1.0]), 1),
        "fastText": (lambda: FastText(train, valid, [(_FASTTEXT_EPOCHS, 1.0)]), _FASTTEXT_EPOCHS),
    }
    for name, (fit, passes) in peers.items():
        start = time.perf_counter()
        peer = fit()
        training = passes * len(train) / (time.perf_counter() - start)
        yield Row(name, training, {"Python": peer.predict})


def measure(data: DataSet, architectures: Sequence[str], seconds: float) -> list[Row]:
    texts = data["test"].texts
    with tempfile.TemporaryDirectory() as folder:
        rows = list(prepare_peers(data))
        for name in architectures:
            print(f"Training {name} on {data.name}.", file=sys.stderr)
            rows.append(prepare(name, data, seconds, Path(folder)))
        time_predictions(rows, texts, seconds)
        for row in rows:
            if row.file:
                fastest = max(row.rate("Python", size) or 0 for size in BATCHES)
                row.command, row.start_up = time_command(
                    row.file, texts, int(4 * seconds * fastest)
                )
    return rows


def report(data: DataSet, rows: Sequence[Row]) -> str:
    header = ["model", "training"]
    header += [f"{way} {size:,}" for way in _WAYS for size in BATCHES]
    header += ["command", "start-up (s)"]
    table = [
        [
            f"`{row.name}`" if row.file else row.name,
            _figure(row.training),
            *(_figure(row.rate(way, size)) for way in _WAYS for size in BATCHES),
            _figure(row.command),
            _figure(row.start_up),
        ]
        for row in rows
    ]
    texts = data["test"].texts
    return (
        f"{data.name}: {len(data['train']):,} training texts; the test texts average "
        f"{sum(map(len, texts)) / len(texts):,.0f} characters. {machine()}.\n\n"
        f"{markdown_table(header, table)}\n\n"
        "Figures are texts a second; a column's number is the batch size. Training counts steady "
        "steps at the default batch size; for the SVM, the whole fit, and for fastText, its "
        f"{_FASTTEXT_EPOCHS} epochs. The export is called in the same process, from a list of "
        f"strings to labels. These are medians of {_ROUNDS} rounds in which all models take turns. "
        "The command is `glyphtf predict` on a file. TensorFlow predicts on "
        f"every core, the peers on one. Models other than `{DEFAULT}` hold only the data's glyphs. "
        "A batch size is left out where one call would be too slow for the run."
    )


def _figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.1f}"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--titles", type=Path, help="a data set of short texts")
    parser.add_argument("--articles", type=Path, help="a data set of long texts")
    parser.add_argument(
        "--architectures", nargs="+", choices=list(ARCHITECTURES), default=list(ARCHITECTURES)
    )
    parser.add_argument("--seconds", type=float, default=0.9, help="spent on each figure")
    parser.add_argument(
        "--page", type=Path, help="also write into its `speed titles` and `speed articles` blocks"
    )
    options = parser.parse_args(arguments)
    folders = {"titles": options.titles, "articles": options.articles}
    if not any(folders.values()):
        parser.error("Give --titles, --articles or both.")
    for kind, folder in folders.items():
        if folder is None:
            continue
        data = load_data_set(folder)
        text = report(data, measure(data, options.architectures, options.seconds))
        print(text, end="\n\n", flush=True)
        if options.page:
            write_block(options.page, f"speed {kind}", text)


if __name__ == "__main__":
    run(main)
