"""Random graphs, run on their plans and in onnxruntime."""
