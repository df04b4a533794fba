import functools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import glyphtf
from cpp_loader import CppLoader


class Served:
    """An export in the C++ runtime, called by signature as TF Serving calls it."""

    def __init__(self, loader, folder):
        self.loader, self.folder = loader, folder
        (self.graph,) = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs

    def __call__(self, texts, signature="serving_default"):
        outputs = self.graph.signature_def[signature].outputs
        tensors, _ = self._run(texts, signature)
        return {
            name: _as_array(*tensor, tf.as_dtype(info.dtype))
            for (name, info), tensor in zip(outputs.items(), tensors, strict=True)
        }

    def trace(self, texts):
        """The statistics of each node that runs for these texts."""
        options = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.SOFTWARE_TRACE)
        _, metadata = self._run(texts, "serving_default", options.SerializeToString())
        devices = tf.compat.v1.RunMetadata.FromString(metadata).step_stats.dev_stats
        return [node for device in devices for node in device.node_stats]

    def _run(self, texts, signature, options=b""):
        definition = self.graph.signature_def[signature]
        (feed,) = definition.inputs.values()
        fetches = [info.name for info in definition.outputs.values()]
        strings = list(map(tf.compat.as_bytes, texts))
        return self.loader.run(self.folder, feed.name, strings, fetches, options)


def _as_array(shape, content, dtype):
    if dtype == tf.string:
        return np.array([string.decode() for string in content], object).reshape(shape)
    return np.frombuffer(content, dtype.as_numpy_dtype).reshape(shape)


@pytest.fixture(scope="session")
def serve():
    """From an export's folder to a `Served`. SERVING_RUNTIME names another release's packages."""
    loader = CppLoader(os.environ.get("SERVING_RUNTIME", Path(tf.__file__).parents[1]))
    yield functools.partial(Served, loader)
    loader.close()


@pytest.fixture(scope="session")
def served(trained, serve, tmp_path_factory):
    """`trained(name)` exported, moved away from where it was written, and loaded."""

    @functools.cache
    def load(name):
        written, moved = tmp_path_factory.mktemp("written"), tmp_path_factory.mktemp("配信")
        folder = trained(name).export(written).rename(moved / "1")
        shutil.rmtree(written)
        return serve(folder)

    return load


@pytest.fixture(scope="session")
def format_1_hybrid():
    return glyphtf.load_model(Path(__file__).parents[1] / "stored/format1/hybrid.keras")
