"""IPS, the format in which ROM hacks are passed round.

After "PATCH" come records, and then "EOF". A record is an offset of three bytes, a length of two, and so many
bytes. A length of 0 is followed by a count of two bytes and one byte to repeat. Three bytes after "EOF" are
the size to cut the file to. All numbers are big-endian.
"""

import io
import re

from core.support.errors import WorkbenchError
from core.vcs.rom.image import LARGEST_IMAGE
from core.vcs.rom.patches import difference

_START, _END = b"PATCH", b"EOF"  # No ROM is so large that an offset could read as "EOF".
_LONGEST = 0xFFFF
_REPEATS = re.compile(rb"(.)\1{13,}", re.DOTALL)  # Fewer do not pay for the records around them.


def make_ips(old: bytes, new: bytes) -> bytes:
    """The IPS patch that turns one file into another.

    Example:
        assert wb.apply_ips(b"abc", wb.make_ips(b"abc", b"axc")) == b"axc"
    """
    common = min(len(old), len(new))
    records = [
        record
        for offset, run in (*difference(old[:common], new[:common]), (common, new[common:]))
        for start in range(0, len(run), _LONGEST)
        for record in _records(offset + start, run[start : start + _LONGEST])
    ]
    return b"".join([_START, *records, _END, len(new).to_bytes(3) if len(new) < len(old) else b""])


def apply_ips(data: bytes, ips: bytes, label: str = "The patch") -> bytes:
    """A file's bytes after an IPS patch, which may change their number. Messages call the patch `label`.

    Example:
        assert wb.apply_ips(b"abc", b"PATCH\\0\\0\\1\\0\\1xEOF") == b"axc"
    """
    if not ips.startswith(_START):
        raise WorkbenchError(f"{label} is not an IPS patch: it does not begin with 'PATCH'.")
    stream, result = io.BytesIO(ips[len(_START) :]), bytearray(data)

    def read(count: int) -> bytes:
        if len(part := stream.read(count)) < count:
            raise WorkbenchError(f"{label} is damaged: it ends before its 'EOF'.")
        return part

    while (head := read(3)) != _END:
        offset, length = int.from_bytes(head), int.from_bytes(read(2))
        run = read(length) if length else int.from_bytes(read(2)) * read(1)
        if offset + len(run) > LARGEST_IMAGE:
            raise WorkbenchError(f"{label} writes at offset ${offset:X}, beyond any Atari 2600 ROM.")
        if run:
            result += bytes(max(offset - len(result), 0))
            result[offset : offset + len(run)] = run
    if len(size := stream.read()) not in (0, 3):
        raise WorkbenchError(f"{label} is damaged: what follows its 'EOF' is not a size.")
    return bytes(result[: int.from_bytes(size)] if size else result)


def _records(offset: int, run: bytes) -> list[bytes]:
    def plain(start: int, stop: int) -> list[bytes]:
        head = (offset + start).to_bytes(3) + (stop - start).to_bytes(2)
        return [head + run[start:stop]] if start < stop else []

    records, done = [], 0
    for repeat in _REPEATS.finditer(run):
        head = (offset + repeat.start()).to_bytes(3) + bytes(2)
        records += [*plain(done, repeat.start()), head + len(repeat[0]).to_bytes(2) + repeat[1]]
        done = repeat.end()
    return records + plain(done, len(run))
