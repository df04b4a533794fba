"""Metrics, slices, explanations and pictures of a trained model."""
