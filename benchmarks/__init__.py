"""Measurements against ale-py. Run each from the repository root: `python -m benchmarks.NAME`."""
