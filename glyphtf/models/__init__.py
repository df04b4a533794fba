"""Functional builders of the numeric networks. They run on any Keras backend."""

from glyphtf.models.autoencoder import CAE, BetaVAE
from glyphtf.models.clcnn import clcnn
from glyphtf.models.liu import early, fallback, late, lookup, visual
from glyphtf.models.ngrams import hybrid, ngram

__all__ = [
    "CAE",
    "BetaVAE",
    "clcnn",
    "early",
    "fallback",
    "hybrid",
    "late",
    "lookup",
    "ngram",
    "visual",
]
