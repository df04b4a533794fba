"""Add a label to a trained model from a few rows, with and without rows of the old labels."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import glyphtf
from harness import DataSet, correct, load_data_set, markdown_table, run, write_block


def measure(data: DataSet, few: int) -> list[list[str]]:
    """The new label is the last in sorted order."""
    texts, labels = (np.array(column, object) for column in data.columns("train"))
    order, new = np.random.default_rng(0).permutation(len(texts)), max(labels)
    some = {label: order[labels[order] == label][:few] for label in sorted(set(labels))}

    def train(rows: np.ndarray, base: glyphtf.TextClassifier | None) -> glyphtf.TextClassifier:
        return glyphtf.train(texts[rows], labels[rows], base=base)

    base = train(np.flatnonzero(labels != new), None)
    models = {
        "not at all": base,
        f"on {few} rows of each label": train(np.concatenate(list(some.values())), base),
        f"on {few} rows of the new label alone": train(some[new], base),
    }
    truth, rows = np.array(data["test"].labels), []
    for name, model in models.items():
        right = correct(model, data["test"])
        scores = right[truth != new].mean(), right[truth == new].mean(), right.mean()
        rows.append([data.name, name, *(f"{score:.3f}" for score in scores)])
    return rows


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders of train, val and test")
    parser.add_argument("--rows", type=int, default=150, help="of a label, for fine-tuning")
    parser.add_argument("--page", type=Path, help="also write into its `fine-tuning` block")
    options = parser.parse_args(arguments)
    rows = [row for folder in options.data for row in measure(load_data_set(folder), options.rows)]
    table = markdown_table(["data", "fine-tuned", "old labels", "new label", "all"], rows)
    print(table)
    if options.page:
        write_block(options.page, "fine-tuning", table)


if __name__ == "__main__":
    run(main)
