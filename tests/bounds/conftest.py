"""These tests need kernels compiled with bounds checks, which `make bounds` keeps in a cache of their own."""

import sys

import pytest
from numba import config

from core.hardware import intrinsics
from core.hardware.intrinsics import LANES, stencil, word_at
from core.hardware.jit import inline

collect_ignore_glob = [] if config.BOUNDSCHECK else ["test_*.py"]


@inline
def checked_stencil(row, x, mask, keep, ink):
    if x < 0 or x + LANES > len(row):
        raise IndexError("a vector store is out of bounds")
    stencil(row, x, mask, keep, ink)


@inline
def checked_word_at(table, index):
    if index < 0 or index + 8 > len(table):
        raise IndexError("a word is out of bounds")
    return word_at(table, index)


@pytest.fixture(scope="session", autouse=True)
def checked_intrinsics():
    """numba cannot see into our raw loads and stores, so kernels get versions that check themselves."""
    for name, checked in {"stencil": checked_stencil, "word_at": checked_word_at}.items():
        raw = getattr(intrinsics, name)
        for module in [module for path, module in sys.modules.items() if path.startswith("core.")]:
            if vars(module).get(name) is raw:
                setattr(module, name, checked)
