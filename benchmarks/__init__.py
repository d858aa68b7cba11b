"""Measurements behind docs/figures.md. Each module runs as `python -m benchmarks.NAME`."""
