"""Single ops at valid and invalid sizes, against onnxruntime."""
