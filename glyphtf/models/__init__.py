"""Functional builders of the numeric networks. They run on any Keras backend."""

from glyphtf.models.autoencoder import CAE, BetaVAE
from glyphtf.models.clcnn import clcnn
from glyphtf.models.liu import early, fallback, late, lookup, visual

__all__ = ["CAE", "BetaVAE", "clcnn", "early", "fallback", "late", "lookup", "visual"]
