"""Sources that the manual has the reader assemble."""

from pathlib import Path


def example_file(name: str) -> Path:
    return Path(__file__).parent / name
