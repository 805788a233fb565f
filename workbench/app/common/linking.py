"""What a worker does before it imports torch, so that the window does not stand still."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def link_torch() -> None:
    """Python keeps the GIL while it links a library, and torch's takes a quarter of a second. C does not."""
    if sys.platform == "linux" and (spec := find_spec("torch")) and spec.origin:
        library = Path(spec.origin).with_name("lib") / "libtorch_cpu.so"
        ctypes.CDLL(None).dlopen(bytes(library), os.RTLD_NOW)
