"""8-bit inference on a CPU: within PyTorch for language models, and as converted ONNX graphs for the others."""
