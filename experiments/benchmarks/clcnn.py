"""Time `clcnn` beside the same model written plainly: a training step, and a long document."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

import glyphtf
from benchmarks.plain import TITLE_WINDOW, plain_clcnn
from glyphtf.layers import GlyphRender
from glyphtf.models.autoencoder import GLYPH_SIZE
from glyphtf.text import as_strings, code_points
from harness import DataSet, machine, markdown_table, medians, run, stepper, write_block
from papers import aoki_runs

_DOCUMENT = 2000


def _training_step(data: DataSet) -> dict[str, float]:
    texts, labels = data.columns("train")
    characters = set("".join(texts))
    model = glyphtf.TextClassifier.from_corpus(texts, labels, "clcnn", characters=characters)
    rows = tf.data.Dataset.from_tensor_slices((as_strings(texts), model.label_set.encode(labels)))
    batches = rows.shuffle(len(texts), seed=0).batch(model.plan.batch_size).take(10).cache()
    plain = plain_clcnn(GlyphRender(GLYPH_SIZE, characters=characters), len(model.labels))
    ours = batches.map(lambda x, y: (model.features.encode(code_points(x), training=True), y))
    padded = batches.map(lambda x, y: (code_points(x).to_tensor(shape=[None, TITLE_WINDOW]), y))
    jobs = {"plain": stepper(plain, padded), "ours": stepper(model, ours)}
    return medians(jobs, {"plain": 1, "ours": 10})


def _long_document(data: DataSet) -> dict[str, float]:
    texts, labels = data.columns("val")
    document = "".join(texts)[:_DOCUMENT]
    ours = glyphtf.TextClassifier.from_corpus(texts, labels, "clcnn", characters=document)
    plain = ours.portable_copy()
    plain.network.get_layer("convolutions").share = False
    np.testing.assert_allclose(ours.predict([document]), plain.predict([document]), atol=1e-4)
    jobs = {"plain": partial(plain.predict, [document]), "ours": partial(ours.predict, [document])}
    return medians(jobs, {"plain": 1, "ours": 5})


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="as for run_aoki_table3.py")
    parser.add_argument("--page", type=Path, help="also write the table into this Markdown page")
    options = parser.parse_args(arguments)
    titles, bodies = (aoki_runs.load(options.data, part) for part in ("titles", "bodies"))
    results = {
        "training step on titles": _training_step(titles),
        f"predicting a document of {_DOCUMENT:,} characters": _long_document(bodies),
    }
    rows = [
        [job, *(f"{1000 * s[name]:.0f} ms" for name in s), f"{s['plain'] / s['ours']:.1f}×"]
        for job, s in results.items()
    ]
    table = markdown_table(["job", "plain", "`clcnn`", "plain ÷ `clcnn`"], rows)
    table += f"\n\nMedians, in float32; {machine()}."
    print(table)
    if options.page:
        write_block(options.page, "benchmark", table)


if __name__ == "__main__":
    run(main)
