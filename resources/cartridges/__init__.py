"""Our own cartridges: a small game, and the units. Each has its dasm source, binary and symbols here.

After editing a source, run ``make cartridges``.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
UNIT_PREFIX = "unit_"


def cartridge_ids() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.bin"))


def cartridge_file(id: str, suffix: str = ".bin") -> Path:
    """The binary, or with ".asm" or ".sym" its source or symbols."""
    return FOLDER / f"{id}{suffix}"
