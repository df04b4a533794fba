"""Exports: a SavedModel that stock TF Serving runs, and an ONNX file."""

from glyphtf.serving.exporting import export, export_onnx

FORMATS = {"tf_saved_model": export, "onnx": export_onnx}

__all__ = ["FORMATS", "export", "export_onnx"]
