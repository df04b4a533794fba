"""Time a training step of `visual` beside the same model written plainly, and beside `lookup`."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf

import glyphtf
from benchmarks.plain import plain_visual
from glyphtf.layers import GlyphRender
from glyphtf.text import as_strings, code_points
from harness import REPEATS, DataSet, machine, markdown_table, medians, run, stepper, write_block
from papers import liu_runs

_BATCH, _EXPORT_BATCH = 400, 1024


def glyphs_of(model: glyphtf.TextClassifier) -> GlyphRender:
    return model.network.get_layer("characters").encoder.layers[1]


def _measure(data: DataSet) -> list[str]:
    texts, labels = data.columns("train")
    models = {n: glyphtf.TextClassifier.from_corpus(texts, labels, n) for n in ("lookup", "visual")}
    visual = models["visual"]
    rows = tf.data.Dataset.from_tensor_slices((as_strings(texts), visual.label_set.encode(labels)))
    batches = rows.shuffle(len(texts), seed=0).batch(_BATCH).take(50)
    batches = batches.map(lambda x, y: (visual.features.encode(code_points(x)), y)).cache()
    list(batches)
    jobs = {name: stepper(model, batches) for name, model in models.items()}
    plain = plain_visual(glyphs_of(visual), len(visual.labels))
    jobs["plain"] = stepper(plain, batches.map(lambda x, y: (x["points"], y)))
    step = medians(jobs, {"lookup": 8, "visual": 8, "plain": 2})

    sample = as_strings(data["test"].texts[:_EXPORT_BATCH])
    with tempfile.TemporaryDirectory() as folder:
        exports = {n: tf.saved_model.load(m.export(Path(folder) / n)) for n, m in models.items()}
    calls = {name: _caller(export, sample) for name, export in exports.items()}
    served = medians(calls, dict.fromkeys(calls, 10))
    return [
        data.name,
        *(f"{1000 * step[name]:.0f} ms" for name in ("plain", "visual", "lookup")),
        f"{step['plain'] / step['visual']:.1f}×",
        f"{step['visual'] / step['lookup']:.2f}×",
        f"{served['visual'] / served['lookup']:.2f}×",
    ]


def _caller(export: Any, texts: tf.Tensor) -> Callable[[], Any]:
    return lambda: export.signatures["serving_default"](text=texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="as for run_table5.py")
    parser.add_argument("--languages", nargs="+", default=["ko", "zh_traditional"])
    parser.add_argument("--page", type=Path, help="also write the table into this Markdown page")
    options = parser.parse_args()
    languages, folder = liu_runs.locate(options.languages, options.data)
    header = ["data", "plain `visual`", "`visual`", "`lookup`", "plain ÷ `visual`"]
    header += ["`visual` ÷ `lookup`, step", "`visual` ÷ `lookup`, export"]
    rows = [_measure(liu_runs.load(language, folder)) for language in languages]
    table = f"{markdown_table(header, rows)}\n\nMedians of {REPEATS}; {machine()}."
    print(table)
    if options.page:
        write_block(options.page, "visual", table)


if __name__ == "__main__":
    run(main)
