"""Optimizers and a schedule that Keras lacks."""
