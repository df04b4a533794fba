"""What can be said of a model's file without opening it."""

import zipfile
from pathlib import Path

from glyphtf.errors import InputError


def check_model_path(path: Path) -> None:
    expected = "Give the .keras file that `glyphtf train` or `model.save` wrote."
    if not path.exists():
        raise InputError(f"{path} does not exist. {expected}")
    if path.is_dir():
        raise InputError(f"{path} is a folder, such as a SavedModel export. {expected}")
    if path.suffix.lower() == ".onnx":
        raise InputError(f"{path} is an ONNX export, which only `predict` takes. {expected}")
    if path.suffix != ".keras" or not zipfile.is_zipfile(path):
        raise InputError(f"{path} is truncated or is not a .keras model. {expected}")
