"""Time prediction through each interface beside the SVM pipeline and fastText, on the same cores.

    python experiments/run_benchmark.py speed --titles data/thucnews --articles data/livedoor_bodies

Each folder holds train, val and test as TSV; the titles' also holds test_lookalike. Needs Linux,
the `benchmark` extra and an idle machine.
"""

import argparse
import gc
import itertools
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import glyphtf
from benchmarks.baselines import SVM, FastText
from glyphtf.corpus import Corpus
from harness import apart, load_data_set, machine, markdown_table, run, write_block

BATCH = 1024
_ROUNDS = 15

# Each peer's first answer, from a new process and the file that `write_peers` leaves.
_PEER_STARTS = {
    "SVM": "import pickle, sys; vectorizer, svm = pickle.load(open(sys.argv[1], 'rb')); "
    "svm.predict(vectorizer.transform([sys.argv[2]]))",
    "fastText": "import fasttext, sys; fasttext.load_model(sys.argv[1]).predict([sys.argv[2]])",
}

Predict = Callable[[list[str]], Any]
Rates = dict[str, dict[str, float]]
"""Texts a second, by job and then by contender."""


def time_predictions(
    contenders: Mapping[str, Predict], texts: Sequence[str], size: int, seconds: float
) -> dict[str, float]:
    """Median rates. All take turns, so that a slow moment falls on all alike."""
    stream = itertools.cycle(texts)

    def rate(predict: Predict) -> float:
        spent, count = 0.0, 0
        while not count or spent < seconds / _ROUNDS:
            batch = list(itertools.islice(stream, size))
            start = time.perf_counter()
            predict(batch)
            spent, count = spent + time.perf_counter() - start, count + size
        return count / spent

    for predict in [*contenders.values()] * 2:  # the first calls optimise graphs and fill buffers
        rate(predict)
    gc.freeze()  # with every model in one process, a collection would take a second
    rounds = [{name: rate(predict) for name, predict in contenders.items()} for _ in range(_ROUNDS)]
    return {name: statistics.median(rates[name] for rates in rounds) for name in contenders}


def write_models(folder: Path, scratch: Path) -> None:
    data = load_data_set(folder)
    for name in "hybrid", "ngram":
        model = glyphtf.train(*data.columns("train"), name, valid=data.columns("val"))
        model.save(scratch / f"{name}.keras")
        model.export(scratch / name)
    glyphtf.load_model(scratch / "hybrid.keras").export(scratch / "hybrid.onnx")


def _peers(train: Corpus) -> tuple[SVM, FastText]:
    """With fixed settings, as those do not bear on the speed."""
    return SVM(train, None, [1.0]), FastText(train, train, [(5, 1.0)])


def write_peers(folder: Path, scratch: Path) -> None:
    svm, fasttext = _peers(load_data_set(folder)["train"])
    (scratch / "SVM").write_bytes(pickle.dumps((svm.vectorizer, svm.model)))
    fasttext.save(scratch / "fastText")


def measure(folder: Path, scratch: Path, cores: int, seconds: float) -> Rates:
    """Call it in a new process, as a library sizes its thread pool once."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    data = load_data_set(folder)
    svm, fasttext = _peers(data["train"])
    contenders: dict[str, Predict] = {
        "SVM": svm.predict,
        "fastText": fasttext.predict,
        "SavedModel": _served(scratch / "hybrid" / "1"),
        "ONNX": _onnx(scratch / "hybrid.onnx", cores),
        "Python": glyphtf.load_model(scratch / "hybrid.keras").classify,
        "`ngram`'s SavedModel": _served(scratch / "ngram" / "1"),
    }
    jobs = {
        "clean": ("test", BATCH),
        "disguised": ("test_lookalike", BATCH),
        "one at a time": ("test", 1),
    }
    return {
        job: time_predictions(contenders, data[split].texts, size, seconds)
        for job, (split, size) in jobs.items()
        if split in data.splits
    }


def _served(folder: Path) -> Predict:
    import tensorflow as tf

    export = tf.saved_model.load(str(folder))
    return lambda texts: export.signatures["serving_default"](text=tf.constant(texts))[
        "label"
    ].numpy()


def _onnx(path: Path, cores: int) -> Predict:
    from glyphtf.inference.onnx_model import OnnxModel

    return OnnxModel(path, threads=cores).run


def commands(scratch: Path, texts: Sequence[str]) -> str:
    """What each command takes to start, and then for four million characters or so."""
    one, many = scratch / "one.txt", scratch / "many.txt"
    one.write_text(texts[0] + "\n", encoding="utf-8")
    lines = list(texts) * (1 + 4_000_000 // sum(map(len, texts)))
    many.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    program = [sys.executable, "-m", "glyphtf"]
    starts: dict[str, list[Any]] = {
        "`import tensorflow`": [sys.executable, "-c", "import tensorflow"],
        **{
            f"{name}, in Python": [sys.executable, "-c", code, scratch / name, texts[0]]
            for name, code in _PEER_STARTS.items()
        },
        "`--help`": [*program, "--help"],
        "`similar`": [*program, "similar", "迫"],
    }
    jobs: dict[str, list[Any]] = {
        "`predict MODEL.onnx`": [*program, "predict", scratch / "hybrid.onnx"],
        "`predict MODEL.keras`": [*program, "predict", scratch / "hybrid.keras"],
        "`restore`": [*program, "restore"],
    }
    rows = []
    for name, command in (starts | jobs).items():
        seconds, megabytes = min(_run(command + [one] * (name in jobs)) for _ in range(3))
        rate = ""
        if name in jobs:
            total, megabytes = min(_run([*command, many]) for _ in range(2))
            rate = _figure(len(lines) / (total - seconds))
        rows.append([name, f"{seconds:.2f}", rate, f"{megabytes:,.0f}"])
    return markdown_table(
        ["command", "first answer (s)", "then, titles a second", "peak memory (MB)"], rows
    )


def _run(command: list[Any]) -> tuple[float, float]:
    """Seconds and peak megabytes. By GNU time: a child of this process would inherit its peak."""
    start = time.perf_counter()
    timed = ["time", "--format=%M", *command]
    done = subprocess.run(
        timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True
    )
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6


def report(one_core: Rates, two_cores: Rates) -> str:
    columns = {**one_core, "clean, two cores": two_cores["clean"]}

    def cell(rates: dict[str, float], name: str) -> str:
        ratios = f" ({rates[name] / rates['fastText']:.2f}×, {rates[name] / rates['SVM']:.1f}×)"
        return _figure(rates[name]) + ratios * (name not in ("SVM", "fastText"))

    rows = [
        [name, *(cell(rates, name) for rates in columns.values())] for name in two_cores["clean"]
    ]
    return markdown_table(["texts a second (÷ fastText, ÷ SVM)", *columns], rows)


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--titles", type=Path, help="a data set of short texts")
    parser.add_argument("--articles", type=Path, help="a data set of long texts")
    parser.add_argument("--seconds", type=float, default=1.5, help="spent on each figure")
    parser.add_argument("--page", type=Path, help="also write the tables into this page")
    options = parser.parse_args(arguments)
    folders = {
        kind: getattr(options, kind) for kind in ("titles", "articles") if getattr(options, kind)
    }
    if not folders:
        parser.error("Give --titles, --articles or both.")
    for kind, folder in folders.items():
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            apart(write_models, folder, scratch)
            rates = (apart(measure, folder, scratch, n, options.seconds, threads=n) for n in (1, 2))
            blocks = {f"speed {kind}": report(*rates)}
            if kind == "titles":
                apart(write_peers, folder, scratch)
                blocks["commands"] = commands(scratch, load_data_set(folder)["test"].texts)
        for block, text in blocks.items():
            print(f"{text}\n\n{machine()}.\n", flush=True)
            if options.page:
                write_block(options.page, block, text)


if __name__ == "__main__":
    run(main)
