"""Exporting a trained model to ONNX."""
