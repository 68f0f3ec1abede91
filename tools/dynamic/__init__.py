"""Checks of make-dynamic against onnxruntime."""
