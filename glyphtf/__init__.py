"""Classify Chinese, Japanese and Korean text by the shapes and sounds of its characters.

Each name is imported on first use, so that what needs no TensorFlow does not wait for it.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.errors import InputError
from glyphtf.forking import watch_forks
from glyphtf.storage.registration import register_with_keras

if TYPE_CHECKING:
    from glyphtf import gdce, layers, models, pretrained
    from glyphtf.analysis.tensorboard import TensorBoard
    from glyphtf.classifier import TextClassifier
    from glyphtf.corpus import Corpus, read_corpus
    from glyphtf.reading.standalone import restore, restore_with_changes
    from glyphtf.storage.loading import load_model
    from glyphtf.training.recipe import train

__all__ = [
    "Corpus",
    "InputError",
    "TensorBoard",
    "TextClassifier",
    "gdce",
    "layers",
    "load_model",
    "models",
    "pretrained",
    "read_corpus",
    "restore",
    "restore_with_changes",
    "train",
]

_DEFINED_IN = {
    "Corpus": "corpus",
    "TensorBoard": "analysis.tensorboard",
    "TextClassifier": "classifier",
    "load_model": "storage.loading",
    "read_corpus": "corpus",
    "restore": "reading.standalone",
    "restore_with_changes": "reading.standalone",
    "train": "training.recipe",
}
_WITHOUT_TENSORFLOW = ("architectures", "corpus", "decisions", "glyphs", "pretrained", "sklearn")


def __getattr__(name: str) -> Any:
    module = _DEFINED_IN.get(name, name)
    if name.startswith("_") or not find_spec(f"glyphtf.{module}"):
        raise AttributeError(f"module 'glyphtf' has no attribute {name!r}")
    # The layers and the networks also run on a JAX host without TensorFlow.
    if module not in _WITHOUT_TENSORFLOW and find_spec("tensorflow"):
        import_tensorflow_quietly()
    imported = import_module(f"glyphtf.{module}")
    return getattr(imported, name) if name in _DEFINED_IN else imported


def __dir__() -> list[str]:
    return __all__


register_with_keras()
watch_forks()
