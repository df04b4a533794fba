import json
import os
import socket
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

import glyphtf
from checks import FAMILIES, accuracy
from glyphtf.text import as_strings, code_points
from glyphtf.training import devices


@pytest.mark.parametrize("name", FAMILIES)
def test_a_step_under_xla_and_mixed_precision_gives_a_portable_model(toy, name):
    keras.config.set_dtype_policy("mixed_bfloat16")
    try:
        model = glyphtf.TextClassifier.from_corpus(
            toy.texts, toy.labels, name, characters=toy.characters
        )
    finally:
        keras.config.set_dtype_policy("float32")
    model.compile(jit_compile=True)
    assert model.jit_compile
    assert not model.is_portable
    before = [weight.numpy() for weight in model.trainable_weights]
    history = model.fit(toy.texts[::15], toy.labels[::15], epochs=1, verbose=0).history
    assert np.isfinite(history["loss"]).all()
    assert any((a != b.numpy()).any() for a, b in zip(before, model.trainable_weights, strict=True))
    copy = model.portable_copy()
    assert copy.is_portable
    np.testing.assert_allclose(copy.predict(toy.texts[:3]).sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("capability", "policy"), [((7, 5), "float32"), ((8, 0), "mixed_bfloat16")]
)
def test_a_recent_gpu_builds_in_bfloat16(monkeypatch, capability, policy):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: ["gpu"])
    details = {"compute_capability": capability}
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda gpu: details)
    with devices.fastest_precision():
        assert keras.config.dtype_policy().name == policy
    assert keras.config.dtype_policy().name == "float32"


JAX_STEP = """
import sys
sys.modules["tensorflow"] = None
import glyphtf, keras, numpy as np
for name in sys.argv[1:]:
    network, inputs = keras.saving.load_model(f"{name}.keras"), dict(np.load(f"{name}.npz"))
    expected = inputs.pop("expected")
    model = keras.Model(network.input, network.output["probabilities"])
    np.testing.assert_allclose(model.predict_on_batch(inputs), expected, atol=1e-4)
    model.compile(keras.optimizers.SGD(0.01), "sparse_categorical_crossentropy")
    assert np.isfinite(model.train_on_batch(inputs, np.array([2, 2, 0])))
    assert not np.array_equal(model.predict_on_batch(inputs), expected)
"""


def test_every_network_agrees_and_trains_on_jax_without_tensorflow(trained, tmp_path):
    texts = ["足球比赛", "淸", ""]
    for name in FAMILIES:
        model = trained(name)
        model.network.save(tmp_path / f"{name}.keras")
        inputs = model.features.encode(code_points(as_strings(texts)))
        np.savez(tmp_path / f"{name}.npz", expected=model.predict(texts), **inputs)
    command = [sys.executable, "-c", JAX_STEP, *FAMILIES]
    environment = {**os.environ, "KERAS_BACKEND": "jax"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


MIRRORED = """
import sys, tensorflow as tf
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
import glyphtf
corpus = glyphtf.read_corpus(sys.argv[1])
strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
for name in sys.argv[2:]:
    options = {"characters": "".join(corpus.texts), "batch_size": 8, "max_length": 3}
    model = glyphtf.train(corpus.texts, corpus.labels, name, strategy=strategy, **options)
    model.save(f"{name}.keras")
"""


def accuracy_of(path, toy):
    return accuracy(glyphtf.load_model(path), toy.texts, toy.labels)


def test_two_devices(toy, toy_file, tmp_path):
    command = [sys.executable, "-c", MIRRORED, toy_file, "hybrid"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert accuracy_of(tmp_path / "hybrid.keras", toy) > 0.9


def test_two_machines_write_one_model(toy, toy_file, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        addresses = [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]
    workers = []
    for index in range(2):
        config = {"cluster": {"worker": addresses}, "task": {"type": "worker", "index": index}}
        command = [sys.executable, "-m", "glyphtf", "train", toy_file, tmp_path / f"{index}.keras"]
        command += ["--architecture", "lookup", "--max-length", "2", "--batch-size", "8"]
        command += ["--epochs", "6"]
        environment = {**os.environ, "TF_CONFIG": json.dumps(config)}
        workers.append(
            subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        )
    try:
        for worker in workers:
            log = worker.communicate(timeout=300)[1]
            assert worker.returncode == 0, log
            assert "2 replicas" in log
    finally:
        for worker in workers:
            worker.kill()
    assert [path.name for path in tmp_path.glob("*.keras*")] == ["0.keras"]
    assert accuracy_of(tmp_path / "0.keras", toy) > 0.9
