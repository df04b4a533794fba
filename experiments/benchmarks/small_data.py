"""Train on a few rows drawn from each data set, with no validation file, beside the peers."""

import argparse
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import glyphtf
from benchmarks import baselines, encoder
from glyphtf.corpus import Corpus
from harness import RUNS, DataSet, cached, load_data_set, markdown_table, run, write_block

SETS = "thucnews livedoor_titles wiki_ko kotox toxibench hedcold iflytek eprstmt"
SIZES = {"16 a label": (16, None), "64 a label": (64, None), "2,000 rows": (None, 2000)}
MODELS = ("hybrid", "SVM", "fastText", "encoder")
_DRAWS = 3
_TEST_ROWS = 3000
_MOST_LABELS_FOR_A_SEARCH = 100  # with more, the SVM takes minutes to choose its C
_PEER_SOURCES = Path(__file__), Path(baselines.__file__), Path(encoder.__file__)


def draw(corpus: Corpus, for_a_label: int | None, rows: int | None, seed: int) -> Corpus:
    """At most this many rows of each label, or in all."""
    counts: Counter[Any] = Counter()
    kept = []
    for row in np.random.default_rng(seed).permutation(len(corpus))[:rows]:
        counts[corpus.labels[row]] += 1
        if for_a_label is None or counts[corpus.labels[row]] <= for_a_label:
            kept.append(row)
    return Corpus([corpus.texts[row] for row in kept], [corpus.labels[row] for row in kept])


def measure(name: str, train: Corpus, test: Corpus) -> dict[str, float]:
    cell = {}
    if name == "hybrid":
        answers, scores = zip(
            *(row[0] for row in glyphtf.train(train).classify(test.texts)), strict=True
        )
        cell["confidence"] = float(np.mean(scores))
    elif name == "SVM":
        may_search = len(set(train.labels)) <= _MOST_LABELS_FOR_A_SEARCH
        svm = baselines.SVM(train, None, (0.3, 1.0, 3.0) if may_search else (1.0,))
        answers = tuple(svm.predict(test.texts))
    elif name == "fastText":
        # With so few rows it needs many passes, and there is nothing to choose them on.
        passes = int(np.clip(100_000 // len(train), 50, 500))
        answers = tuple(baselines.FastText(train, train, [(passes, 1.0)]).predict(test.texts))
    else:
        answers = tuple(encoder.FrozenEncoder(train).predict(test.texts))
    return {**cell, "accuracy": float(np.mean(np.array(answers) == np.array(test.labels)))}


def _cells(data: DataSet, name: str, runs: Path, split: str) -> dict[str, dict[str, float]]:
    """By size, the mean over the draws."""
    folder = runs / (data.key if name == "hybrid" else data.key_for(*_PEER_SOURCES))
    test, means = draw(data[split], None, _TEST_ROWS, 0), {}
    for size, limits in SIZES.items():
        cells = [
            cached(
                folder / f"{name}-{split}-{limits[0] or limits[1]}-{seed}.json",
                partial(measure, name, draw(data["train"], *limits, seed), test),
            )
            for seed in range(_DRAWS)
        ]
        means[size] = {
            figure: float(np.mean([cell[figure] for cell in cells])) for figure in cells[0]
        }
    return means


def tables(results: dict[str, dict[str, Any]]) -> str:
    """`results` are by model, data set, size and figure."""

    def mean(name: str, size: str, figure: str = "accuracy") -> float:
        return 100 * float(np.mean([by_size[size][figure] for by_size in results[name].values()]))

    def lead(data: str, size: str) -> str:
        ours, peer = (results[name][data][size]["accuracy"] for name in ("hybrid", "SVM"))
        return f"{100 * ours:.1f} ({100 * (ours - peer):+.1f})"

    overall = [
        [
            size,
            *(
                f"{mean(name, size):.1f} ({mean(name, size) - mean('SVM', size):+.1f})"
                for name in results
            ),
            f"{mean('hybrid', size, 'confidence'):.1f}",
        ]
        for size in SIZES
    ]
    by_set = [[data, *(lead(data, size) for size in SIZES)] for data in results["hybrid"]]
    header = ["mean of the sets", *results, "hybrid's mean confidence"]
    return f"{markdown_table(header, overall)}\n\n{markdown_table(['hybrid on', *SIZES], by_set)}"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder of data sets")
    parser.add_argument("--sets", nargs="+", default=SETS.split())
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--split", choices=["val", "test"], default="test", help="what to score on")
    parser.add_argument("--runs", type=Path, default=RUNS / "small_data")
    parser.add_argument("--page", type=Path, help="also write into its `small data` block")
    options = parser.parse_args(arguments)
    sets = [load_data_set(options.data / name) for name in options.sets]
    results = {
        name: {data.name: _cells(data, name, options.runs, options.split) for data in sets}
        for name in options.models
    }
    if {"hybrid", "SVM"} <= set(results):
        print(text := tables(results))
        if options.page:
            write_block(options.page, "small data", text)


if __name__ == "__main__":
    run(main)
