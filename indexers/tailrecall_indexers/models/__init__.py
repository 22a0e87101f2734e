"""Models, prepared once in a subprocess and then served through ONNX Runtime without torch."""
