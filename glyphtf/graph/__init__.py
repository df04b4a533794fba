"""Pieces of the one graph: core TensorFlow ops, which TF Serving runs and ONNX can express."""
