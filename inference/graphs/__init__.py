"""Checkpoints compiled into ONNX graphs. Each family's file shows its whole architecture."""
