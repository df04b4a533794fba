"""Where training runs: one device, several, or several machines."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

import keras
import tensorflow as tf

from glyphtf.errors import InputError

Strategy: TypeAlias = tf.distribute.Strategy


def default_strategy() -> Strategy:
    """The enclosing strategy; else the cluster in `TF_CONFIG`; else all GPUs; else one device."""
    if tf.distribute.has_strategy():
        return tf.distribute.get_strategy()
    return _process_strategy()


def is_chosen_by_user() -> bool:
    """Whether `default_strategy` follows the user's word, and not just the machine's GPUs."""
    return tf.distribute.has_strategy() or bool(os.environ.get("TF_CONFIG"))


@cache
def _process_strategy() -> Strategy:
    """One for the process: two strategies give their collective ops the same keys, and clash."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
    except ValueError as error:
        raise InputError(f"TF_CONFIG is not JSON: {error}.") from error
    if config.get("cluster"):
        return tf.distribute.MultiWorkerMirroredStrategy()
    if len(tf.config.list_logical_devices("GPU")) > 1:
        return tf.distribute.MirroredStrategy()
    return tf.distribute.get_strategy()


def is_chief(strategy: Strategy) -> bool:
    """Whether this process is the one that writes files."""
    return strategy.cluster_resolver is None or strategy.extended.should_checkpoint


def describe(strategy: Strategy) -> str:
    gpus = tf.config.get_visible_devices("GPU")
    name = tf.config.experimental.get_device_details(gpus[0]).get("device_name") if gpus else "CPU"
    replicas = strategy.num_replicas_in_sync
    return str(name) if replicas == 1 else f"{replicas} replicas ({name})"


@contextmanager
def fastest_precision() -> Iterator[None]:
    """Build layers in bfloat16 on GPUs that have it, unless the user has chosen a policy."""
    before = keras.config.dtype_policy()
    details = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    oldest = min((gpu.get("compute_capability", (0, 0)) for gpu in details), default=(0, 0))
    if before.name == "float32" and oldest >= (8, 0):
        keras.config.set_dtype_policy("mixed_bfloat16")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def spread(
    batches: tf.data.Dataset,
    encode: Callable[[tf.data.Dataset], tf.data.Dataset],
    strategy: Strategy,
    training: bool,
) -> tuple[Any, int | None]:
    """Give each replica whole batches, and return the number of steps in an epoch.

    TensorFlow would cut a batch along axis 0, which is wrong for inputs without a row per text.
    In training the replicas share the batches out; in evaluation each takes all, which is exact.
    """
    replicas = strategy.num_replicas_in_sync
    if replicas == 1:
        return encode(batches), None
    count = int(batches.cardinality())
    if count == tf.data.UNKNOWN_CARDINALITY:
        raise InputError("Replicas must agree on the length of a dataset: use assert_cardinality.")

    def for_worker(context: tf.distribute.InputContext) -> tf.data.Dataset:
        workers = context.num_input_pipelines
        if training:
            return encode(batches.repeat().shard(workers, context.input_pipeline_id))
        copies = replicas // workers
        repeated = batches.flat_map(lambda *row: tf.data.Dataset.from_tensors(row).repeat(copies))
        return encode(repeated.repeat())

    steps = -(-count // replicas) if training else count
    return strategy.distribute_datasets_from_function(for_worker), steps if count > 0 else None


def replica_batch_size(batch_size: int, strategy: Strategy) -> int:
    return -(-batch_size // strategy.num_replicas_in_sync)
