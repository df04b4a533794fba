"""Pieces of the one graph: core TensorFlow ops, which stock TF Serving runs and ONNX can express."""
