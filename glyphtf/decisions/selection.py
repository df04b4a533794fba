"""The one implementation of a `DecisionRule`, in ops that convert to ONNX."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import tensorflow as tf

from glyphtf.decisions.rule import DecisionRule

_NUMBERS_AT_ONCE = 20_000_000  # 80 MB
_RANK_STEP = 2  # more than any probability


def select(rule: DecisionRule, probabilities: tf.Tensor) -> tf.Tensor:
    """Which labels are the answer: float32 [texts, labels] -> bool [texts, labels]."""
    reaches = probabilities >= np.array(rule.thresholds, "float32")
    claims = probabilities
    if precedence := rule.precedence:
        head_starts = np.zeros(len(rule.thresholds), "float32")
        head_starts[precedence] = _RANK_STEP * np.arange(len(precedence), 0, -1)
        claims += tf.cast(reaches, tf.float32) * head_starts
    if not rule.multi_label:
        winner = tf.argmax(claims, axis=1, output_type=tf.int32)
        positions = np.arange(len(rule.thresholds), dtype="int32")
        return reaches & tf.equal(winner[:, None], positions)
    if pairs := rule.rivals:
        return reaches & (claims > _strongest_rival(pairs, len(rule.thresholds), claims))
    return reaches


def select_array(rule: DecisionRule, probabilities: np.ndarray) -> np.ndarray:
    """`select` from NumPy to NumPy, for any number of texts."""
    selected, step = np.zeros(probabilities.shape, bool), texts_at_once(rule)
    for start in range(0, len(probabilities), step):
        rows = slice(start, start + step)
        selected[rows] = select(rule, tf.constant(probabilities[rows], tf.float32))
    return selected


def texts_at_once(rule: DecisionRule) -> int:
    """The largest batch for which `select` stays within its memory."""
    # A pair is compared from both sides, and padding may double that.
    return _NUMBERS_AT_ONCE // max(len(rule.thresholds), 4 * len(rule.exclusive))


def _strongest_rival(
    pairs: tuple[tuple[int, int], ...], label_count: int, claims: tf.Tensor
) -> tf.Tensor:
    """For each text and label, the highest claim of a label that excludes it; -1 without any."""
    tables, rows = _rival_tables(pairs, label_count)
    by_label = tf.transpose(claims)  # whole rows are much faster to gather than columns
    no_rival = -tf.ones_like(by_label[:1])
    strongest = [tf.reduce_max(tf.gather(by_label, table), axis=1) for table in tables]
    return tf.transpose(tf.gather(tf.concat([no_rival, *strongest], axis=0), rows))


@lru_cache(maxsize=4)
def _rival_tables(
    pairs: tuple[tuple[int, int], ...], label_count: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """Tables with a row of rivals for each label that has any, and each label's row, from 1.

    There is a table for each power of two of rivals. In a single table, one label that excludes
    all the others would pad every row to the number of labels.
    """
    rivals: dict[int, list[int]] = defaultdict(list)
    for first, second in pairs:
        rivals[first].append(second)
        rivals[second].append(first)
    labels_by_size: dict[int, list[int]] = defaultdict(list)
    for label, others in rivals.items():
        labels_by_size[len(others).bit_length()].append(label)

    tables, in_order = [], []
    for labels in labels_by_size.values():
        width = max(len(rivals[label]) for label in labels)
        # `resize` pads by repeating, which leaves a maximum as it is.
        tables.append(np.array([np.resize(rivals[label], width) for label in labels], "int32"))
        in_order += labels
    rows = np.zeros(label_count, "int32")
    rows[in_order] = np.arange(1, len(in_order) + 1)
    return tables, rows
