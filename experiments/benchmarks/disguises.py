"""Disguise each language's test texts in every way, and see what each model loses and mends."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import glyphtf
from benchmarks.baselines import SVM, FastText
from benchmarks.other_lists import SERIF, other_lists
from glyphtf.analysis import disguises
from glyphtf.reading.changes import Restored
from harness import RUNS, DataSet, cached, load_data_set, markdown_table, run, write_block

SETS = {"thucnews": "zh", "livedoor_titles": "ja", "kotox": "ko"}
MODELS = ("hybrid", "SVM", "restore + SVM", "fastText")
RESTORERS = ("with a model", "without")
# `restore` keeps these as they were typed: the model ignores them, and they may be meant.
_KEPT_BY_RESTORE = ("padding", "repeated_marks")


def mended(
    clean: Sequence[str], typed: Sequence[list[str]], restored: Sequence[Restored]
) -> list[int]:
    """How many disguised characters came back; how many there were; and how many others changed."""
    totals = np.zeros(3, int)
    for text, pieces, (_, changes) in zip(clean, typed, restored, strict=True):
        read = list("".join(pieces))
        for change in changes:
            read[change.start : change.stop] = [change.meant] + [""] * (
                change.stop - change.start - 1
            )
        ends = np.cumsum(list(map(len, pieces))).tolist()
        for character, piece, end in zip(text, pieces, ends, strict=False):
            is_right, is_disguised = (
                "".join(read[end - len(piece) : end]) == character,
                piece != character,
            )
            totals += [is_right and is_disguised, is_disguised, not (is_right or is_disguised)]
    return totals.tolist()


def measure(data: DataSet, language: str, split: str, font: Path) -> dict[str, dict[str, Any]]:
    """By kind, with "clean" first: each model's accuracy, and each restorer's `mended`."""
    model = glyphtf.train(*data.columns("train"), valid=data.columns("val"))
    svm = SVM(data["train"], data["val"])
    predictors: dict[str, Callable[[list[str]], list[Any]]] = {
        "hybrid": lambda texts: [row[0][0] for row in model.classify(texts)],
        "SVM": svm.predict,
        "restore + SVM": lambda texts: svm.predict(glyphtf.restore(texts)),
        "fastText": FastText(data["train"], data["val"]).predict,
    }
    restorers = dict(
        zip(RESTORERS, [model.restore_with_changes, glyphtf.restore_with_changes], strict=True)
    )
    clean, labels = data.columns(split)
    lists = other_lists("".join(clean), language, font)
    versions = {
        kind: disguises.disguised(clean, kind, lists) for kind in disguises.kinds_for([language])
    }
    results = {}
    for kind, typed in {"clean": list(map(list, clean)), **versions}.items():
        texts = list(map("".join, typed))
        results[kind] = {
            **{
                name: float(np.mean(np.array(p(texts)) == labels)) for name, p in predictors.items()
            },
            **{name: mended(clean, typed, restore(texts)) for name, restore in restorers.items()},
            "characters": sum(map(len, clean)),
        }
    return results


def summary(results: dict[str, dict[str, Any]]) -> str:
    rows = []
    for name, kinds in results.items():
        clean, *others = kinds.values()
        losses = np.array(
            [[100 * (clean[model] - kind[model]) for model in MODELS] for kind in others]
        )
        rows.append([f"{name}, clean accuracy", *(f"{100 * clean[model]:.1f}" for model in MODELS)])
        rows.append(
            [
                f"mean loss over {len(others)} kinds",
                *(f"{loss:.1f}" for loss in losses.mean(axis=0)),
            ]
        )
        rows.append(["worst loss", *(f"{loss:.1f}" for loss in losses.max(axis=0))])
    return markdown_table(["points", *MODELS], rows)


def restoring(results: dict[str, dict[str, Any]]) -> str:
    rows = []
    for name, kinds in results.items():
        counted = [cell for kind, cell in kinds.items() if kind not in _KEPT_BY_RESTORE]
        totals = [np.sum([cell[restorer] for cell in counted], axis=0) for restorer in RESTORERS]
        changed = [
            kinds["clean"][restorer][2] / kinds["clean"]["characters"] for restorer in RESTORERS
        ]
        rows.append(
            [name, *(f"{t[0] / t[1]:.0%}" for t in totals), *(f"{share:.2%}" for share in changed)]
        )
    header = [
        f"{figure}, {restorer}" for figure in ("mended", "clean changed") for restorer in RESTORERS
    ]
    return markdown_table(["", *header], rows)


def by_kind(results: dict[str, dict[str, Any]]) -> str:
    def cell(kinds: dict[str, Any], kind: str) -> str:
        if kind not in kinds:
            return ""
        losses = (100 * (kinds["clean"][model] - kinds[kind][model]) for model in ("hybrid", "SVM"))
        right, wrong, _ = kinds[kind][RESTORERS[0]]
        share = f", {right / wrong:.0%}" if wrong and kind not in _KEPT_BY_RESTORE else ""
        return "{:.1f} ({:.1f})".format(*losses) + share

    rows = [
        [kind.title, *(cell(own, name) for own in results.values())]
        for name, kind in disguises.KINDS.items()
    ]
    return markdown_table(["kind", *results], rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder of data sets")
    parser.add_argument(
        "--font", type=Path, default=SERIF, help="for look-alikes; not the reader's"
    )
    parser.add_argument("--split", choices=["val", "test"], default="test", help="what to disguise")
    parser.add_argument("--runs", type=Path, default=RUNS / "disguises")
    parser.add_argument("--page", type=Path, help="also write the three tables into this page")
    options = parser.parse_args(arguments)
    results = {}
    for name, language in SETS.items():
        data = load_data_set(options.data / name)
        path = options.runs / data.key / f"{options.split}-{options.font.stem}.json"
        results[name] = cached(path, partial(measure, data, language, options.split, options.font))
    for block, table in {"disguises": summary, "kinds": by_kind, "restoring": restoring}.items():
        print(table(results), end="\n\n")
        if options.page:
            write_block(options.page, block, table(results))


if __name__ == "__main__":
    run(main)
