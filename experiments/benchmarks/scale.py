"""Train on ever larger sharded corpora, and on two devices and two machines."""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import glyphtf
from harness import (
    RUNS,
    DataSet,
    cached,
    correct,
    load_data_set,
    machine,
    markdown_table,
    run,
    write_block,
)

_TWO_DEVICES = """
import sys, tensorflow as tf
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
import glyphtf
train, valid = map(glyphtf.read_corpus, sys.argv[1:3])
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
valid = valid.texts, valid.labels
model = glyphtf.train(train.texts, train.labels, valid=valid, strategy=strategy, epochs=5)
model.save(sys.argv[3])
"""
_TRAIN = [sys.executable, "-m", "glyphtf", "train"]


def _write_shard(data: DataSet, seed: int, path: Path) -> None:
    """As many rows as the training split, each spliced from two of its texts with one label."""
    texts, labels = data.columns("train")
    by_label = np.lexsort([np.random.default_rng(seed).random(len(texts)), np.array(labels)])
    with path.open("w", encoding="utf-8") as file:
        file.write("label\ttext\n")
        for row, other in zip(by_label, np.roll(by_label, 1), strict=True):
            first, second = texts[row], texts[other if labels[other] == labels[row] else row]
            file.write(f"{labels[row]}\t{first[: len(first) // 2]}{second[len(second) // 2 :]}\n")


def _one_size(data: DataSet, shards: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed in range(shards):
            _write_shard(data, seed, folder / f"{seed}.tsv")
        command = [*_TRAIN, f"{folder}/*.tsv", f"{folder}/model.keras", "--epochs", "1"]
        start = time.perf_counter()
        process = subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")
        assert process.stderr
        log = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        total = time.perf_counter() - start
        epoch = re.search(r"1/1  ([\d.]+) s", log)
        if status or not epoch:
            raise RuntimeError(log)
    return {"epoch": float(epoch[1]), "total": total, "gigabytes": usage.ru_maxrss * 1024 / 1e9}


def _accuracy(data: DataSet, folder: Path, how: str) -> float:
    train, valid = (str(next(folder.glob(f"{split}.tsv*"))) for split in ("train", "val"))
    with tempfile.TemporaryDirectory() as name:
        model = f"{name}/model.keras"
        command = [*_TRAIN, train, model, "--valid", valid, "--epochs", "5"]  # all by steps
        if how == "two devices":
            command = [sys.executable, "-c", _TWO_DEVICES, train, valid, model]
        environments = _cluster() if how == "two processes" else [{}]
        workers = [subprocess.Popen(command, env={**os.environ, **e}) for e in environments]
        if any([worker.wait() for worker in workers]):  # noqa: C419 (wait for every worker)
            raise RuntimeError(f"Training on {how} failed.")
        return float(correct(glyphtf.load_model(model), data["test"]).mean())


def _cluster() -> list[dict[str, str]]:
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    tasks = [{"type": "worker", "index": index} for index in range(2)]
    return [{"TF_CONFIG": json.dumps({"cluster": cluster, "task": task})} for task in tasks]


def _sizes_table(data: DataSet, multiples: list[int]) -> str:
    rows = []
    for multiple in multiples:
        path = RUNS / "scale" / data.key / f"times{multiple}.json"
        result = cached(path, lambda: _one_size(data, multiple))  # noqa: B023 (called at once)
        count = multiple * len(data["train"])
        seconds = [f"{result['epoch']:.0f} s", f"{1e6 * result['epoch'] / count:.0f} µs"]
        rows.append(
            [f"{count:,}", *seconds, f"{result['total']:.0f} s", f"{result['gigabytes']:.1f} GB"]
        )
    return markdown_table(["rows", "an epoch", "a row", "whole command", "peak memory"], rows)


def _devices_table(data: DataSet, folder: Path) -> str:
    rows = []
    for how in "one device", "two devices", "two processes":
        path = RUNS / "scale" / data.key / f"{how}.json"
        rows.append([how, f"{cached(path, lambda: _accuracy(data, folder, how)):.4f}"])  # noqa: B023
    return markdown_table([f"{data.name} on", "test accuracy"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["sizes", "devices"])
    parser.add_argument("data", type=Path, help="a folder of train, val and test .tsv files")
    parser.add_argument("--multiples", nargs="+", type=int, default=[10, 100])
    parser.add_argument("--page", type=Path, help="also write the table into this Markdown page")
    options = parser.parse_args()
    data = load_data_set(options.data)
    if options.part == "sizes":
        table = f"{_sizes_table(data, options.multiples)}\n\n{machine()}."
    else:
        table = _devices_table(data, options.data)
    print(table)
    if options.page:
        write_block(options.page, options.part, table)


if __name__ == "__main__":
    run(main)
