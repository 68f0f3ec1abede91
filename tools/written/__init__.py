"""A differential test of every command that writes ONNX."""
