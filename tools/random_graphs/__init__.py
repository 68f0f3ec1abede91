"""Random ONNX graphs with symbolic inputs, to hold dimex against onnxruntime."""
