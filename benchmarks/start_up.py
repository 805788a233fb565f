"""Seconds from starting Python to the first frame: with an empty cache of kernels, and with a warm one."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

SCRIPT = "import workbench; workbench.Console('pong').step(0)"


def seconds_to_first_frame(cache: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        print(f"first start {seconds_to_first_frame(cache):.1f} s")
        print(f"warm start  {median(seconds_to_first_frame(cache) for _ in range(5)):.2f} s (median of 5)")


if __name__ == "__main__":
    main()
