"""Classify Chinese, Japanese and Korean text by the shapes of its characters."""
