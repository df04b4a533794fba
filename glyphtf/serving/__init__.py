"""Export a model as a SavedModel that stock TF Serving runs."""

from glyphtf.serving.exporting import export

__all__ = ["export"]
