"""Pretrain the glyph encoder on the whole font and write glyphtf/assets/glyph_encoder.npz.

No text and no labels are involved. The encoder learns to match two views of a glyph, one of them
partly hidden or squeezed aside as a component would be, and to name the parts that Unicode's data
gives each character.
"""

import argparse
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from assets.unihan import DEFAULT_FOLDER, Unihan, read_unihan, referenced
from glyphtf.glyphs import FontSet
from glyphtf.models.glyph_encoder import GLYPH_SIZE, VECTOR_SIZE, glyph_encoder

ASSET = Path(__file__).parents[2] / "glyphtf" / "assets" / "glyph_encoder.npz"
BATCH = 256
SHARPNESS = 12.0  # cosines to logits
# Most look-alikes share their main (phonetic) component and differ in the radical.
PART_WEIGHTS = {"main": 1.0, "tail": 0.4, "ending": 0.3, "radical": 0.1, "corners": 0.15}


def parts(point: int, unihan: Unihan) -> dict[str, str]:
    """The classes that a character belongs to, by kind of part."""
    if "가" <= chr(point) <= "힣":
        lead, vowel, *final = list(unicodedata.normalize("NFD", chr(point)))
        return {"main": lead + vowel, "tail": vowel, "ending": lead, "radical": f"-{final}"}
    found = {}
    forms = [point, *referenced(unihan["kTraditionalVariant"].get(point, ""))]
    if phonetic := next(filter(None, map(unihan["kPhonetic"].get, forms)), None):
        found["main"] = phonetic.split()[0].rstrip("ABCDx*")
    if cangjie := unihan["kCangjie"].get(point):
        found["tail"] = cangjie[-2:]
        found["ending"] = cangjie[-3:]
    if radical := unihan["kRSUnicode"].get(point):
        found["radical"] = radical.split(".")[0]
    if corners := unihan["kFourCornerCode"].get(point):
        found["corners"] = corners[1] + corners[3]
    return found


def part_classes(points: np.ndarray, unihan: Unihan) -> dict[str, np.ndarray]:
    """For each kind of part, every character's class number; -1 if it has none or a rare one."""
    described = [parts(int(point), unihan) for point in points]
    classes = {}
    for kind in PART_WEIGHTS:
        counts = Counter(found[kind] for found in described if kind in found)
        shared = sorted(name for name, count in counts.items() if count >= 3)
        numbers = {name: number for number, name in enumerate(shared)}
        classes[kind] = np.array([numbers.get(found.get(kind, ""), -1) for found in described])
    return classes


def sampling_weights(points: np.ndarray, unihan: Unihan) -> np.ndarray:
    """Characters in everyday use are drawn more often than the font's long tail."""

    def weight(point: int) -> float:
        if "가" <= chr(point) <= "힣":
            return 1.5 if len(chr(point).encode("euc_kr")) == 2 else 0.4
        if any(point in unihan[field] for field in ("kIICore", "kGB0", "kJis0")):
            return 6.0
        return 2.0 if point < 0x3200 else 1.0

    weights = np.array([weight(int(point)) for point in points])
    return weights / weights.sum()


def warp(bitmaps: tf.Tensor, boxes: tf.Tensor) -> tf.Tensor:
    """Fit each bitmap into its box (left, top, right, bottom, in ems), give or take a little."""
    left, top, right, bottom = tf.unstack(
        boxes + tf.random.normal((BATCH, 4), stddev=0.035), axis=1
    )
    width, height, zero = right - left, bottom - top, tf.zeros(BATCH)
    across = [1 / width, zero, -left * GLYPH_SIZE / width]
    down = [zero, 1 / height, -top * GLYPH_SIZE / height]
    return tf.raw_ops.ImageProjectiveTransformV3(
        images=bitmaps,
        transforms=tf.stack([*across, *down, zero, zero], axis=1),
        output_shape=[GLYPH_SIZE, GLYPH_SIZE],
        fill_value=0.0,
        interpolation="BILINEAR",
    )


def as_component(bitmaps: tf.Tensor) -> tf.Tensor:
    """Give one side of each glyph to another glyph, by covering it or by squeezing it aside."""
    side = tf.one_hot(tf.random.categorical(tf.math.log([[0.5, 0.22, 0.12, 0.16]]), BATCH)[0], 4)
    depth = tf.random.uniform((BATCH, 1), 0.15, 0.42)
    whole = tf.constant([[0.0, 0.0, 1.0, 1.0]])
    kept = whole + side * depth * [1.0, 1.0, -1.0, -1.0]
    own = warp(bitmaps, tf.where(tf.random.uniform((BATCH, 1)) < 0.4, kept, whole))
    left, top, right, bottom = tf.unstack(kept[:, :, None, None, None], axis=1)
    centres = (tf.range(GLYPH_SIZE, dtype=tf.float32) + 0.5) / GLYPH_SIZE
    x, y = centres[None, None, :, None], centres[None, :, None, None]
    other = tf.roll(bitmaps, 1, 0) * tf.cast(tf.random.uniform((BATCH, 1, 1, 1)) < 0.7, tf.float32)
    return tf.where((left < x) & (x < right) & (top < y) & (y < bottom), own, other)


def cross_entropy(classes: tf.Tensor, cosines: tf.Tensor) -> tf.Tensor:
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
        tf.maximum(classes, 0), SHARPNESS * cosines
    )
    return tf.reduce_mean(tf.where(classes >= 0, losses, 0.0))


def pretrain(
    bitmaps: np.ndarray, classes: dict[str, np.ndarray], weights: np.ndarray, steps: int
) -> keras.Model:
    """Train on bitmaps [fonts, characters, size, size]."""
    encoder = glyph_encoder()
    centres = {
        kind: keras.Variable(keras.random.normal((numbers.max() + 1, VECTOR_SIZE), stddev=0.05))
        for kind, numbers in classes.items()
    }
    variables = [*encoder.trainable_variables, *centres.values()]
    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=4e-3, warmup_steps=50)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=0.05)

    @tf.function
    def step(pairs: tf.Tensor, targets: dict[str, tf.Tensor]) -> tf.Tensor:
        first, second = tf.unstack(tf.cast(pairs[..., None], tf.float32) / 255)
        views = tf.concat([warp(first, tf.constant([0.0, 0, 1, 1])), as_component(second)], 0)
        with tf.GradientTape() as tape:
            plain, partial = tf.split(encoder(views, training=True), 2)
            loss = cross_entropy(tf.range(BATCH), tf.matmul(partial, plain, transpose_b=True))
            for kind, weight in PART_WEIGHTS.items():
                directions = tf.math.l2_normalize(centres[kind], axis=1)
                for view in (plain, partial) if kind == "main" else (plain,):
                    cosines = tf.matmul(view, directions, transpose_b=True)
                    loss += weight * cross_entropy(targets[kind], cosines) / (1 + (kind == "main"))
        optimizer.apply(tape.gradient(loss, variables), variables)
        return loss

    random = np.random.default_rng(0)
    for number in range(steps):
        rows = random.choice(len(weights), BATCH, replace=False, p=weights)
        pairs = bitmaps[random.integers(len(bitmaps), size=(2, BATCH)), rows]
        loss = step(pairs, {kind: numbers[rows] for kind, numbers in classes.items()})
        if number % 100 == 0:
            print(f"step {number} of {steps}: loss {loss:.3f}", file=sys.stderr)
    return encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unicode", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--font", type=Path, action="append", default=[], help="a further style")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--output", type=Path, default=ASSET)
    arguments = parser.parse_args()

    keras.utils.set_random_seed(0)
    unihan = read_unihan(arguments.unicode)
    points = FontSet().code_points
    styles = [FontSet(), FontSet(face="JP"), *(FontSet(font) for font in arguments.font)]
    bitmaps = np.stack([style.render(points, GLYPH_SIZE) for style in styles])
    inked = bitmaps.max(axis=(2, 3), keepdims=True) > 0
    bitmaps = np.where(inked, bitmaps, bitmaps[0])
    weights = sampling_weights(points, unihan)
    trained = pretrain(bitmaps, part_classes(points, unihan), weights, arguments.steps)

    halves = [array.astype("float16") for array in trained.get_weights()]
    encoder = glyph_encoder()
    encoder.set_weights(halves)
    vectors = encoder.predict(bitmaps[0, ..., None] / np.float32(255), batch_size=512, verbose=0)
    np.savez_compressed(
        arguments.output,
        code_points=points,
        vectors=np.round(127 * vectors * inked[0, :, 0]).astype("int8"),
        **{f"weight_{number:02}": array for number, array in enumerate(halves)},
    )


if __name__ == "__main__":
    main()
