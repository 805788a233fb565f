"""Changes to a ROM's bytes, and how they reach the file that the ROM came from."""

import re
from collections.abc import Iterable
from typing import Any

from core.support.checks import whole_number
from core.support.errors import WorkbenchError

Patch = tuple[tuple[int, bytes], ...]
"""Runs of new bytes, each after its offset."""


def difference(old: bytes, new: bytes) -> Patch:
    """The smallest patch that turns `old` into `new`, which is as long."""
    changed = (int.from_bytes(old) ^ int.from_bytes(new)).to_bytes(len(old))
    return tuple((run.start(), new[run.start() : run.end()]) for run in re.finditer(rb"[^\0]+", changed))


def applied(data: bytes, patch: Patch) -> bytes:
    result = bytearray(data)
    for offset, run in patch:
        result[offset : offset + len(run)] = run
    return bytes(result)


def checked_run(offset: int, data: Any, size: int) -> tuple[int, bytes]:
    """A run of a patch, from a byte, bytes or a list of them. It must lie within `size` bytes."""
    if isinstance(data, str):
        raise WorkbenchError(f"A patch is bytes or a list of numbers, not the text {data!r}.")
    values = data if isinstance(data, Iterable) else [data]
    run = bytes(whole_number(value, "A byte of a patch", 0, 0xFF) for value in values)
    offset = whole_number(offset, "A ROM offset", 0, size - 1)
    if not run:
        raise WorkbenchError("A patch needs at least one byte.")
    if offset + len(run) > size:
        raise WorkbenchError(
            f"{len(run):,} bytes at offset ${offset:04X} pass the end of the ROM's {size:,}."
        )
    return offset, run


def describe(patch: Patch) -> str:
    """Such as "ROM offset $0123 to EA EA"."""
    (offset, run), count = patch[0], sum(len(run) for _, run in patch)
    if len(patch) == 1 and count <= 4:
        return f"ROM offset ${offset:04X} to {run.hex(' ').upper()}"
    return f"{count:,} bytes from ROM offset ${offset:04X}"


class Dump:
    """A file, which may have a header before its image, repeat it, fall short of it or be mirrored in it."""

    def __init__(self, data: bytes, image: bytes) -> None:
        self._data, self._image, self._header = data, image, max(data.find(image), 0)
        copies = len(image) // len(data)
        self._period = len(data) if data * copies == image else len(image)

    def mirrored(self, patch: Patch) -> Patch:
        """The patch in every place where the image shows the same bytes of a small ROM."""
        period, size = self._period, len(self._image)
        if period == size:
            return patch
        changes = [((offset + step) % period, byte) for offset, run in patch for step, byte in enumerate(run)]
        return tuple((at, bytes([byte])) for first, byte in changes for at in range(first, size, period))

    def holding(self, image: bytes) -> bytes:
        """The file with another image in it. It keeps its size, unless its padding has come into use."""
        data, old, size = self._data, self._image, len(image)
        if len(data) < size:
            fits = self._period < size or image[len(data) :] == old[len(data) :]
            return image[: len(data)] if fits else image
        copies = (at for at in range(self._header, len(data), size) if data.startswith(old, at))
        return applied(data, tuple((at, image) for at in copies))

    def image_in(self, data: bytes) -> bytes:
        """The image in a changed file of the same size."""
        size = len(self._image)
        return (data[self._header :] * (size // self._period))[:size].ljust(size, b"\0")
