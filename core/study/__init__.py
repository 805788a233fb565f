"""The vocabulary that the oracle, the methods, sessions and views share."""

from core.errors import WorkbenchError

__all__ = ["WorkbenchError"]  # For methods, which import nothing of `core` but this package.
