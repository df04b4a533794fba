"""Answers from an exported ONNX file, with onnxruntime and NumPy alone."""

import json
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from glyphtf.errors import InputError

ABOUT = "glyphtf"
"""The key, in the file's metadata, of a JSON object with `labels`, `multi_label` and `tuned`."""
# A batch takes a few hundred bytes a character, and larger ones are no faster.
_CHARACTERS_AT_ONCE, _SCORES_AT_ONCE = 20_000, 1_000_000


class OnnxModel:
    def __init__(self, path: Path, threads: int = 0):
        """With 0 `threads`, onnxruntime uses every core."""
        if not path.is_file():
            raise InputError(f"{path} does not exist. Give the file that `glyphtf export` wrote.")
        if not find_spec("onnxruntime"):
            raise InputError("Reading an ONNX file needs onnxruntime: pip install onnxruntime.")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # errors are raised
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            about = json.loads(self._session.get_modelmeta().custom_metadata_map[ABOUT])
        except Exception as error:  # onnxruntime's errors share no other base
            raise InputError(
                f"{path} is damaged, or is not a file that `glyphtf export` wrote."
            ) from error
        self.labels: list[Any] = about["labels"]
        self.multi_label: bool = about["multi_label"]
        self.is_tuned: bool = about["tuned"]

    def run(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The outputs for one batch."""
        inputs = {
            "code_points": np.frombuffer("".join(texts).encode("utf-32-le", "replace"), "<i4"),
            "lengths": np.array(list(map(len, texts)), "int32"),
        }
        names = [output.name for output in self._session.get_outputs()]
        return dict(zip(names, self._session.run(names, inputs), strict=True))

    def predict_outputs(self, texts: Sequence[str]) -> Iterator[dict[str, np.ndarray]]:
        """As `TextClassifier.predict_outputs`."""
        batch: list[str] = []
        size = 0
        for text in texts:
            if batch and (
                size + len(text) > _CHARACTERS_AT_ONCE
                or len(batch) * len(self.labels) > _SCORES_AT_ONCE
            ):
                yield self.run(batch)
                batch, size = [], 0
            batch.append(text)
            size += len(text) + 1
        if batch:
            yield self.run(batch)
