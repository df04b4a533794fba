"""Opening a saved model, with errors that say what is wrong with the file."""

import zipfile
import zlib
from pathlib import Path

import keras

from glyphtf.classifier import TextClassifier
from glyphtf.errors import InputError
from glyphtf.files import FilePath
from glyphtf.storage.paths import check_model_path


def load_model(path: FilePath) -> TextClassifier:
    """Read a `.keras` file in Keras's safe mode, which runs no code from it."""
    path = Path(path)
    check_model_path(path)
    try:
        model = keras.saving.load_model(path, safe_mode=True)
    except (ValueError, TypeError, KeyError, OSError, zipfile.BadZipFile, zlib.error) as error:
        reason = (str(error).strip() or repr(error)).splitlines()[-1][-200:]
        raise InputError(f"Cannot load {path} as a .keras model: {reason}") from error
    if not isinstance(model, TextClassifier):
        raise InputError(
            f"{path} holds a {type(model).__name__} model, not a TextClassifier. "
            "In Python, keras.saving.load_model opens it."
        )
    return model
