"""The steps of an export: write it, check it, publish it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import tensorflow as tf

from glyphtf.files import FilePath
from glyphtf.serving.check import check_export
from glyphtf.serving.signatures import write_saved_model
from glyphtf.serving.versions import NewVersion
from glyphtf.serving.warmup import write_warmup_requests

if TYPE_CHECKING:
    from glyphtf.classifier import TextClassifier


def export(model: "TextClassifier", directory: FilePath) -> Path:
    """Write `directory/<next version>`, a SavedModel that needs neither glyphtf nor a font.

    The version appears all at once, after it has been reloaded and has answered as the model does.

    Returns:
        The new version's folder.
    """
    with NewVersion(directory) as version:
        if not model.is_portable:
            model = model.portable_copy()
        write_saved_model(model, version.draft)
        extras = version.draft / "assets.extra"
        extras.mkdir()
        labels = json.dumps(model.labels, ensure_ascii=False)
        (extras / "labels.json").write_text(labels + "\n", encoding="utf-8")
        write_warmup_requests(extras / "tf_serving_warmup_requests")
        with tf.device("CPU:0"):
            check_export(model, version.draft)
        return version.publish()
