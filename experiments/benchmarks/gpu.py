"""Time `visual` and `clcnn` beside their plain versions under XLA, in float32 and bfloat16.

It needs KERAS_BACKEND=jax, and no TensorFlow. It uses the GPU that JAX finds, or else the CPU.
"""

import argparse
import sys
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import keras
import numpy as np

from benchmarks.plain import TITLE_WINDOW, plain_clcnn, plain_visual
from glyphtf import gdce, models
from glyphtf.errors import InputError
from glyphtf.layers import SSA, CharacterTable, GlyphRender
from glyphtf.models import autoencoder, liu
from harness import REPEATS, DataSet, load_data_set, markdown_table, medians, run, write_block

_BATCHES = 50
_DOCUMENT_WINDOW = 128

Inputs = dict[str, np.ndarray]
Jobs = dict[str, Callable[[], Any]]
"""The `plain` model's pass over some batches, and `ours`."""


def prefix_inputs(texts: Sequence[str]) -> Inputs:
    """What `features.Prefix`, which needs TensorFlow, gives a network under XLA."""
    points = np.stack([_padded(text[: liu.LENGTH], liu.LENGTH) for text in texts])
    return {"points": points, "unique": _to_power_of_two(np.unique(points))}


def window_inputs(texts: Sequence[str], window: int) -> Inputs:
    """What `features.Windows` gives a network under XLA."""
    sizes = np.array([max(len(text), window) for text in texts], "int32")
    points = np.concatenate(list(map(_padded, texts, sizes)))
    firsts, counts = sizes.cumsum() - sizes, sizes - window + 1
    starts = np.concatenate(list(map(np.arange, firsts, firsts + counts)))
    flat = {"points": points, "starts": starts, "unique": np.unique(points)}
    return {"counts": counts, **{name: _to_power_of_two(flat[name]) for name in flat}}


def _padded(text: str, length: int) -> np.ndarray:
    return np.array([*map(ord, text), *[0] * (length - len(text))], "int32")


def _to_power_of_two(values: np.ndarray) -> np.ndarray:
    size = max(64, 1 << (len(values) - 1).bit_length())
    return np.pad(values, (0, size - len(values))).astype("int32")


def _normalised(text: str) -> str:
    """Near enough to the models' own normalisation for a timing."""
    return unicodedata.normalize("NFKC", text).casefold()


def _batches(data: DataSet, size: int, count: int) -> tuple[list[list[str]], np.ndarray, int]:
    """Random batches of training texts, their labels' positions, and the number of labels."""
    texts, labels = data.columns("train")
    names, targets = np.unique(labels, return_inverse=True)
    rows = np.random.default_rng(0).choice(len(texts), (count, size))
    return [[_normalised(texts[row]) for row in batch] for batch in rows], targets[rows], len(names)


def _trainer(
    model: keras.Model, optimizer: Any, batches: Sequence[Any], targets: np.ndarray
) -> Callable[[], Any]:
    """A pass over batches that are on the device already. It returns when the last step ends."""
    optimizer.build(model.trainable_variables)

    def loss_of(trainable: Any, frozen: Any, x: Any, y: Any) -> Any:
        answers, frozen, penalties = model.stateless_call(
            trainable, frozen, x, training=True, return_losses=True
        )
        answers = answers["probabilities"] if isinstance(answers, dict) else answers
        loss = keras.losses.SparseCategoricalCrossentropy(dtype="float32")(y, answers)
        return loss + sum(penalties), frozen

    def step(state: Any, x: Any, y: Any) -> Any:
        trainable, frozen, slots = state
        (loss, frozen), gradients = jax.value_and_grad(loss_of, has_aux=True)(
            trainable, frozen, x, y
        )
        trainable, slots = optimizer.stateless_apply(slots, gradients, trainable)
        return (trainable, frozen, slots), loss

    compiled = jax.jit(step, donate_argnums=0)
    groups = model.trainable_variables, model.non_trainable_variables, optimizer.variables
    state = tuple([variable.value.copy() for variable in group] for group in groups)
    ready = jax.device_put(list(zip(batches, targets, strict=True)))

    def one_pass() -> None:
        nonlocal state
        for x, y in ready:
            state, loss = compiled(state, x, y)
        if not np.isfinite(loss):
            raise FloatingPointError(f"The loss of {model.name} is {loss}.")

    return one_pass


def _predictor(model: keras.Model, batches: Sequence[Inputs]) -> Callable[[], np.ndarray]:
    groups = model.trainable_variables, model.non_trainable_variables
    weights = [[variable.value for variable in group] for group in groups]
    ready = jax.device_put(list(batches))
    predict = jax.jit(lambda given, x: model.stateless_call(*given, x)[0]["probabilities"])
    return lambda: np.array(jax.device_get([predict(weights, x) for x in ready]))


def _characters(batches: Sequence[Sequence[str]]) -> str:
    return "".join({character for texts in batches for character in "".join(texts)})


def _clcnn(glyphs: GlyphRender, label_count: int, window: int) -> keras.Model:
    vectors = gdce.load().embed(gdce.render(map(chr, glyphs.code_points)))
    table = CharacterTable(glyphs.code_points, vectors, dtype="float32")
    return models.clcnn(table, label_count, window, SSA())


def _visual_steps(data: DataSet, size: int, count: int) -> Jobs:
    batches, targets, label_count = _batches(data, size, count)
    glyphs = GlyphRender(characters=_characters(batches))
    inputs = list(map(prefix_inputs, batches))
    plain = plain_visual(glyphs, label_count)
    same_optimizer = plain.optimizer.from_config(plain.optimizer.get_config())
    return {
        "plain": _trainer(plain, plain.optimizer, [x["points"] for x in inputs], targets),
        "ours": _trainer(models.visual(glyphs, label_count), same_optimizer, inputs, targets),
    }


def _clcnn_steps(data: DataSet, size: int, count: int) -> Jobs:
    batches, targets, label_count = _batches(data, size, count)
    batches = [[text[:TITLE_WINDOW] for text in texts] for texts in batches]
    glyphs = GlyphRender(autoencoder.GLYPH_SIZE, characters=_characters(batches))
    padded = [np.stack([_padded(text, TITLE_WINDOW) for text in texts]) for texts in batches]
    inputs = [window_inputs(texts, TITLE_WINDOW) for texts in batches]
    plain, ours = plain_clcnn(glyphs, label_count), _clcnn(glyphs, label_count, TITLE_WINDOW)
    return {
        "plain": _trainer(plain, plain.optimizer, padded, targets),
        "ours": _trainer(ours, keras.optimizers.Adam(), inputs, targets),
    }


def _long_documents(data: DataSet, size: int, count: int) -> Jobs:
    texts, labels = data.columns("train")
    joined = _normalised("".join(texts))
    batches = [[joined[n * size : (n + 1) * size]] for n in range(count)]
    glyphs = GlyphRender(autoencoder.GLYPH_SIZE, characters=_characters(batches))
    ours, plain = (_clcnn(glyphs, len(set(labels)), _DOCUMENT_WINDOW) for _ in range(2))
    plain.set_weights(ours.get_weights())
    plain.get_layer("convolutions").share = False
    inputs = [window_inputs(texts, _DOCUMENT_WINDOW) for texts in batches]
    jobs: Jobs = {"plain": _predictor(plain, inputs), "ours": _predictor(ours, inputs)}
    tolerance = 1e-3 if keras.config.dtype_policy().name == "float32" else 1e-2
    np.testing.assert_allclose(jobs["ours"](), jobs["plain"](), atol=tolerance)
    return jobs


_CASES = [
    ("`visual`, a step on {} Korean titles", _visual_steps, "wiki_ko", 400),
    ("`visual`, a step on {} Chinese titles", _visual_steps, "wiki_zh_traditional", 400),
    ("`clcnn`, a step on {} titles", _clcnn_steps, "livedoor_titles", 64),
    ("`clcnn`, predicting {:,} characters", _long_documents, "livedoor_bodies", 2000),
]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="as for the accuracy benchmark")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to try it on a CPU")
    parser.add_argument("--page", type=Path, help="also write the table into this Markdown page")
    options = parser.parse_args(arguments)
    if keras.backend.backend() != "jax":
        raise InputError("Set KERAS_BACKEND=jax for this benchmark.")
    count = 1 if options.quick else _BATCHES
    rows = []
    for title, make_jobs, name, full_size in _CASES:
        data = load_data_set(options.data / name)
        size = full_size // 12 if options.quick else full_size
        for precision in "float32", "mixed_bfloat16":
            keras.config.set_dtype_policy(precision)
            keras.utils.set_random_seed(0)
            seconds = medians(make_jobs(data, size, count), {"plain": 1, "ours": 1})
            times = [f"{1000 * total / count:.2f} ms" for total in seconds.values()]
            ratio = f"{seconds['plain'] / seconds['ours']:.1f}×"
            rows.append([title.format(size), precision, *times, ratio])
            print(*rows[-1], file=sys.stderr)
    table = markdown_table(["job", "precision", "plain", "ours", "plain ÷ ours"], rows)
    table += (
        f"\n\nMedians of {REPEATS} passes over {count} batches; "
        f"{jax.devices()[0].device_kind}, JAX {jax.__version__}, Keras {keras.__version__}."
    )
    print(table)
    if options.page:
        write_block(options.page, "gpu", table)


if __name__ == "__main__":
    run(main)
