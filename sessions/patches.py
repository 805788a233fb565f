"""A patch of the ROM in a session file: a list of runs, each an offset and its bytes in hex."""

from typing import Any

from core.vcs.rom.patches import Patch, checked_run
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import LAYOUTS
from sessions.fields import checked


def stored_patch(patch: Patch) -> list[tuple[int, str]]:
    return [(offset, run.hex()) for offset, run in patch]


def read_patch(stored: Any, rom: Rom) -> Patch:
    size = len(rom.image) or LAYOUTS[rom.scheme].size
    return tuple(
        checked_run(offset, bytes.fromhex(checked(str, run, "the bytes of a patch")), size)
        for offset, run in stored
    )
