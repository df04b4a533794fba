"""Classify Chinese, Japanese and Korean text by the shapes of its characters."""

from importlib.util import find_spec

from glyphtf._startup import import_tensorflow_quietly
from glyphtf.errors import InputError

__all__ = ["InputError", "layers", "models"]

# Importing registers every class, which `keras.saving.load_model` relies on. The layers and the
# networks also run on a JAX host without TensorFlow.
if find_spec("tensorflow"):
    import_tensorflow_quietly()

    from glyphtf import gdce, pretrained
    from glyphtf.analysis.tensorboard import TensorBoard
    from glyphtf.classifier import TextClassifier
    from glyphtf.corpus import Corpus, read_corpus
    from glyphtf.storage.loading import load_model
    from glyphtf.training.recipe import train

    __all__ += [
        "Corpus",
        "TensorBoard",
        "TextClassifier",
        "gdce",
        "load_model",
        "pretrained",
        "read_corpus",
        "train",
    ]

from glyphtf import layers, models
