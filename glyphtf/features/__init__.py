"""Ragged code points to a network's inputs, in TensorFlow ops that the stock server has."""
