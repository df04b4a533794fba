"""The steps of an export: write it, check it, publish it."""

import json
from importlib.util import find_spec
from pathlib import Path

import tensorflow as tf

from glyphtf.errors import InputError
from glyphtf.files import FilePath, check_writable, replacing
from glyphtf.inference.interface import Classifier
from glyphtf.serving.check import check_numbers, check_onnx, check_saved_model
from glyphtf.serving.signatures import write_saved_model
from glyphtf.serving.versions import NewVersion
from glyphtf.serving.warmup import write_warmup_requests


def export(model: Classifier, directory: FilePath) -> Path:
    """Write `directory/<next version>`, a SavedModel that needs neither glyphtf nor a font.

    The version appears all at once, after it has been reloaded and has answered as the model does.

    Returns:
        The new version's folder.
    """
    with NewVersion(directory) as version:
        write_saved_model(model, version.draft)
        extras = version.draft / "assets.extra"
        extras.mkdir()
        labels = json.dumps(model.labels, ensure_ascii=False)
        (extras / "labels.json").write_text(labels + "\n", encoding="utf-8")
        write_warmup_requests(extras / "tf_serving_warmup_requests")
        with tf.device("CPU:0"):
            check_numbers(model)
            check_saved_model(model, version.draft)
        return version.publish()


def export_onnx(model: Classifier, path: FilePath) -> Path:
    """Write an ONNX file. It replaces one that is there only after answering as the model does."""
    if not (find_spec("tf2onnx") and find_spec("onnxruntime")):
        raise InputError('Writing ONNX needs the `onnx` extra: pip install ".[onnx]" in a clone.')
    check_writable(path)
    from glyphtf.serving.onnx_conversion import convert

    with tf.device("CPU:0"), replacing(path) as temporary:
        check_numbers(model)
        temporary.write_bytes(convert(model).SerializeToString())
        check_onnx(model, temporary)
    return Path(path)
