"""Functional builders of the numeric networks. They run on any Keras backend."""

from glyphtf.models.liu import early, fallback, late, lookup, visual

__all__ = ["early", "fallback", "late", "lookup", "visual"]
