"""Time every architecture's training and prediction beside the SVM pipeline and fastText.

    python experiments/benchmark_speed.py --titles data/thucnews --articles data/livedoor_bodies

Each folder holds train, val and test as TSV. Needs the `benchmark` extra and an idle machine.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

import glyphtf
from baselines import SVM, FastText
from glyphtf.architectures import ARCHITECTURES, DEFAULT
from glyphtf.corpus import Corpus, read_lines
from harness import DataSet, load_data_set, machine, markdown_table, run, write_block

BATCHES = (1, 32, 1024)
_WARM_STEPS = 2
_FASTTEXT_EPOCHS = 5
_SLOWEST_CALL = 10  # in units of `--seconds`

Rates = dict[int, float]
"""Texts a second, by batch size."""


@dataclass
class Row:
    name: str
    training: float
    """Examples a second."""
    python: Rates
    export: Rates = field(default_factory=dict)
    command: float | None = None
    start_up: float | None = None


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


def rates(predict: Callable[[list[str]], Any], texts: Sequence[str], seconds: float) -> Rates:
    """Time calls on successive texts, leaving out a batch size of which one call is very slow."""
    stream = itertools.cycle(texts)
    found: Rates = {}
    predict([next(stream)])
    for size in BATCHES:
        if found and size / max(found.values()) > _SLOWEST_CALL * seconds:
            break
        times: list[float] = []
        spent = 0.0
        while spent < seconds:
            batch = list(itertools.islice(stream, size))
            start = time.perf_counter()
            predict(batch)
            times.append(time.perf_counter() - start)
            spent += times[-1]
        steady = times[1:] or times  # the first call of a size allocates its buffers
        found[size] = size * len(steady) / sum(steady)
    return found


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


def measure(name: str, data: DataSet, seconds: float) -> Row:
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
    row = Row(name, size * timer.rate, rates(model.classify, tests, seconds))
    with tempfile.TemporaryDirectory() as folder:
        export = tf.saved_model.load(str(model.export(folder)))
        predict = export.signatures["serving_default"]
        row.export = rates(lambda x: predict(text=tf.constant(x))["label"].numpy(), tests, seconds)
        path = Path(folder) / "model.keras"
        model.save(path)
        count = int(2 * seconds * max(row.python.values())) + 1
        row.command, row.start_up = time_command(path, tests, count)
    return row


def measure_peers(data: DataSet, seconds: float) -> Iterator[Row]:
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
        yield Row(name, training, rates(peer.predict, data["test"].texts, seconds))


def report(data: DataSet, rows: Sequence[Row]) -> str:
    header = ["model", "training"]
    header += [f"{way} {size:,}" for way in ("Python", "export") for size in BATCHES]
    header += ["command", "start-up (s)"]
    table = [
        [
            f"`{row.name}`" if row.export else row.name,
            _figure(row.training),
            *(_figure(way.get(size)) for way in (row.python, row.export) for size in BATCHES),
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
        "strings to labels. The command is `glyphtf predict` on a file. TensorFlow predicts on "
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
    parser.add_argument("--seconds", type=float, default=0.5, help="spent on each figure")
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
        data, rows = load_data_set(folder), []
        ours = (measure(name, data, options.seconds) for name in options.architectures)
        for row in itertools.chain(measure_peers(data, options.seconds), ours):
            rows.append(row)
            print(kind, row, file=sys.stderr)
            if options.page:
                write_block(options.page, f"speed {kind}", report(data, rows))
        print(report(data, rows), end="\n\n", flush=True)


if __name__ == "__main__":
    run(main)
