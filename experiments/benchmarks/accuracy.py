"""Train our models, the SVM and fastText on the same splits; compare accuracy and cost.

    python experiments/run_benchmark.py accuracy --data data --page docs/benchmarks.md

Each folder in --data holds train, val and test as TSV; any `test_*` beside them is a disguised copy
of the test texts. Needs the `benchmark` extra. A finished cell is kept in --runs, and is not
repeated until the code changes.
"""

import argparse
import pickle
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import glyphtf
from benchmarks import baselines
from benchmarks.baselines import SVM, FastText
from glyphtf.corpus import Corpus
from glyphtf.errors import InputError
from harness import (
    RUNS,
    DataSet,
    apart,
    cached,
    load_data_set,
    machine,
    markdown_table,
    run,
    write_block,
)

OURS: dict[str, dict[str, Any]] = {
    "hybrid": {"architecture": "hybrid"},
    "hybrid-no-glyphs": {"architecture": "hybrid", "glyphs": False},
    "ngram": {"architecture": "ngram"},
    "lookup": {"architecture": "lookup", "epochs": 20},
}
MODELS = ("hybrid", "hybrid-no-glyphs", "ngram", "SVM", "restore + SVM", "fastText", "lookup")
PEERS = ("SVM", "fastText")
"""Their results do not depend on the package."""
OTHER_SCRIPT = {"wiki_zh_traditional": "wiki_zh_simplified"}
"""A data set, and the one that holds the same texts in another script."""
MULTI_LABEL = ("unsmile",)
OUTSIDE_THE_MEAN = (*MULTI_LABEL, "toxibench", "hedcold", "iflytek", "eprstmt")
"""They are there for their disguises, their many labels or their small size."""
_BATCH = 1024
_BINS = 15

Cell = dict[str, Any]
Cells = dict[str, dict[str, Cell]]
"""By data set, then model."""


def load(folder: Path) -> DataSet:
    data = load_data_set(folder, "," if folder.name in MULTI_LABEL else None)
    if (other := folder.with_name(OTHER_SCRIPT.get(folder.name, "-"))).is_dir():
        data.splits[f"test_{other.name.split('_')[-1]}"] = load_data_set(other)["test"]
    return data


def score(answers: Sequence[Any], corpus: Corpus) -> float:
    """Accuracy, or micro-F1 where a text has several labels."""
    if not corpus.multi_label:
        return float(np.mean(np.array(answers) == np.array(corpus.labels)))
    binarizer = MultiLabelBinarizer().fit([*corpus.labels, *answers])
    return f1_score(*map(binarizer.transform, (corpus.labels, answers)), average="micro")


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The gap between confidence and accuracy, averaged over equal-width bins of confidence."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(correct))


def _answers(model: glyphtf.TextClassifier, texts: Sequence[str]) -> list[Any]:
    chosen = [[label for label, _ in row] for row in model.classify(texts)]
    return chosen if model.multi_label else [row[0] for row in chosen]


def _train(name: str, data: DataSet) -> tuple[Any, Callable[..., Any], Callable[[Path], Any]]:
    """The model, its function from texts to answers, and the one that saves it."""
    if name.endswith("SVM"):
        svm = SVM(data["train"], data["val"])
        predict = (
            svm.predict if name == "SVM" else lambda texts: svm.predict(glyphtf.restore(texts))
        )
        return svm, predict, lambda path: path.write_bytes(pickle.dumps(svm))
    if name == "fastText":
        peer = FastText(data["train"], data["val"])
        return peer, peer.predict, peer.save
    model = glyphtf.train(*data.columns("train"), valid=data.columns("val"), **OURS[name])
    return model, partial(_answers, model), model.save


def measure(name: str, folder: Path) -> Cell:
    data = load(folder)
    start = time.process_time()
    model, predict, save = _train(name, data)
    cell: Cell = {"training": time.process_time() - start, "scores": {}}
    cell["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    # The first batch of each size and kind optimises a part of our graph.
    for first in range(0, len(data["test"]), _BATCH):
        predict(data["test"].texts[first : first + _BATCH])
    for split, corpus in data.splits.items():
        if split.startswith("test"):
            start = time.process_time()
            batches = [predict(corpus.texts[i : i + _BATCH]) for i in range(0, len(corpus), _BATCH)]
            if split == "test":
                cell["rate"] = len(corpus) / (time.process_time() - start)
            cell["scores"][split] = score([answer for part in batches for answer in part], corpus)
    if name in OURS and not model.multi_label:
        labels, confidence = zip(
            *(row[0] for row in model.classify(data["test"].texts)), strict=True
        )
        right = np.array(labels) == np.array(data["test"].labels)
        cell["calibration"] = calibration_error(np.array(confidence), right)
    with tempfile.TemporaryDirectory() as scratch:
        save(path := Path(scratch) / "model.keras")
        cell["size"] = path.stat().st_size
    return cell


def measure_apart(name: str, folder: Path) -> Cell:
    """In a new process with one thread, so that time and memory are the cell's own."""
    print(f"Training {name} on {folder.name}.", file=sys.stderr)
    return apart(measure, name, folder, threads=1)


def accuracy_table(cells: Cells) -> str:
    models = [name for name in MODELS if any(name in row for row in cells.values())]
    groups: dict[str, list[tuple[str, list[float | None]]]] = {"clean": [], "other": []}
    for data, row in cells.items():
        for split in next(iter(row.values()))["scores"]:
            title = data + split.removeprefix("test").replace("_", ", ")
            title += " (micro-F1)" * (data in MULTI_LABEL)
            scores = [row[name]["scores"][split] if name in row else None for name in models]
            is_clean = split == "test" and data not in OUTSIDE_THE_MEAN
            groups["clean" if is_clean else "other"].append((title, scores))
    columns = zip(*(scores for _, scores in groups["clean"]), strict=True)
    means = [None if None in column else float(np.mean(column)) for column in columns]
    rows = [*groups["clean"], *[("**mean of the above**", means)] * bool(means), *groups["other"]]
    return markdown_table(
        ["test texts", *models],
        [[title, *("–" if s is None else f"{s:.4f}" for s in scores)] for title, scores in rows],
    )


def cost_table(cells: Cells) -> str:
    header = ["data", "model", "training (s)", "memory (GB)", "texts a second", "file (MB)", "ECE"]
    rows = [
        [
            data,
            name,
            f"{cell['training']:,.0f}",
            f"{cell['memory'] / 1e9:.1f}",
            f"{float(format(cell['rate'], '.2g')):,.0f}",
            f"{cell['size'] / 1e6:,.0f}",
            f"{cell['calibration']:.3f}" if "calibration" in cell else "–",
        ]
        for data, row in cells.items()
        for name, cell in row.items()
        if name in ("hybrid", *PEERS)
    ]
    return (
        f"{markdown_table(header, rows)}\n\n"
        f"Seconds are CPU time, summed over threads ({machine()}). Training includes the peers' "
        "search on the validation split. fastText's file is quantised, after it has been scored. "
        "Memory is the process's peak, TensorFlow's import "
        f"included for every model. Prediction is through Python, {_BATCH:,} texts at a time. ECE "
        f"is the expected calibration error on the clean test texts, over {_BINS} bins."
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="a folder of data sets")
    parser.add_argument("--sets", nargs="+", help="by default, all in --data")
    parser.add_argument(
        "--models", nargs="*", choices=MODELS, default=MODELS[:-1], help="those to train if missing"
    )
    parser.add_argument("--runs", type=Path, default=RUNS / "accuracy")
    parser.add_argument(
        "--page", type=Path, help="also write into its `accuracy` and `cost` blocks"
    )
    options = parser.parse_args(arguments)
    found = sorted(path.parent.name for path in options.data.glob("*/train.tsv*"))
    names = options.sets or [name for name in found if name not in OTHER_SCRIPT.values()]
    cells: Cells = {}
    for folder in (options.data / name for name in names):
        data = load(folder)
        keys = {False: data.key, True: data.key_for(Path(__file__), Path(baselines.__file__))}
        for model in MODELS:
            path = options.runs / keys[model in PEERS] / f"{model}.json"
            can_run = model != "fastText" or folder.name not in MULTI_LABEL
            if path.exists() or (model in options.models and can_run):
                path.parent.mkdir(parents=True, exist_ok=True)
                cell = cached(path, partial(measure_apart, model, folder))
                cells.setdefault(folder.name, {})[model] = cell
    if not cells:
        raise InputError(f"Nothing to report: {options.data} has no data set, or no model was run.")
    for block, table in {"accuracy": accuracy_table(cells), "cost": cost_table(cells)}.items():
        print(table, end="\n\n")
        if options.page:
            write_block(options.page, block, table)


if __name__ == "__main__":
    run(main)
