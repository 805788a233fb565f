"""Numbers and cells as people write them, and the one address that stands for all mirrors of a place."""

import re

import numpy as np

from core.support.errors import WorkbenchError
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.hardware.registers import RIOT_NAMES, TIA_READ_NAMES, TIA_WRITE_NAMES
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import BANK, LAYOUTS, Board, board_of
from core.vcs.study.causes import GameCause, cell_index

RAM_START = 0x80
TIA_READS_START = 0x30
CARTRIDGE = 0x1000
NUMBER = r"\$[0-9a-f]{1,8}|0x[0-9a-f]{1,8}|%[01]{1,32}|0b[01]{1,32}|[0-9]{1,9}"

_TIMER_READS, _TIMER_WRITES = range(0x284, 0x286), range(0x294, 0x298)
WRITE_NAMES = dict(enumerate(TIA_WRITE_NAMES)) | {
    at: name for at, name in RIOT_NAMES.items() if at not in _TIMER_READS
}
READ_NAMES = dict(enumerate(TIA_READ_NAMES, TIA_READS_START)) | {
    at: name for at, name in RIOT_NAMES.items() if at not in _TIMER_WRITES
}
HARDWARE_ADDRESSES = {name: at for names in (WRITE_NAMES, READ_NAMES) for at, name in names.items()}


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text.strip(), re.IGNORECASE | re.ASCII))


def is_hex(text: str) -> bool:
    return text.strip().lower().startswith(("$", "0x"))


def parse_number(text: str) -> int:
    """`$B1`, `0xB1`, `%1011` or `177`."""
    if not is_number(text):
        raise WorkbenchError(f"{text!r} is not a number; write it as 177, $B1, 0xB1 or %10110001.")
    digits = text.strip().lower().replace("$", "0x").replace("%", "0b")
    return int(digits, 10 if digits.isdigit() else 0)


def parse_cell(cell: int | str) -> int:
    """The RAM index of a cell given as an index (49) or as an address (`"$B1"`, `"0xB1"`, `"B1"`, 0xB1)."""
    if isinstance(cell, str):
        text = f"${cell.strip()}" if re.fullmatch(r"\s*([a-f][0-9a-f]|[89][a-f])\s*", cell, re.I) else cell
        cell = parse_number(text)
        if not is_ram(cell) and (is_hex(text) or cell >= RAM_SIZE):
            raise WorkbenchError(
                f"{text.strip()} is not in RAM; write $80 to $FF, or an index from 0 to 127."
            )
        return cell % RAM_SIZE
    if isinstance(cell, int | np.integer) and RAM_START <= cell < RAM_START + RAM_SIZE:
        return int(cell) - RAM_START
    return cell_index(cell)


def format_cell(cell: int) -> str:
    """Both ways of writing a cell: `$B1 (49)`."""
    return str(GameCause.ram(cell))


def is_ram(address: int) -> bool:
    return (address & 0x1280) == RAM_START and address <= 0xFFFF


def _canonical_table() -> np.ndarray:
    address = np.arange(0x2000)
    chips = [(address & CARTRIDGE) != 0, (address & 0x80) == 0, (address & 0x200) == 0]
    riot_read = 0x280 | (address & np.where(address & 4, 5, 3))
    riot_write = np.where((address & 0x14) == 0x14, 0x294 | (address & 3), 0x280 | (address & 7))
    reads = np.select(chips, [address, TIA_READS_START | (address & 0xF), address & 0xFF], riot_read)
    writes = np.select(chips, [address, address & 0x3F, address & 0xFF], riot_write)
    return np.array([reads, writes], np.int16)


_CANONICAL = _canonical_table()


def canonical(address: np.ndarray | int, write: np.ndarray | bool) -> np.ndarray:
    """The usual address of what an access reaches: TIA writes from $00, TIA reads $30, RAM $80, RIOT $280."""
    return np.asarray(_CANONICAL[write * 1, address & 0x1FFF])


def hardware_name(address: int, write: bool) -> str | None:
    return (WRITE_NAMES if write else READ_NAMES).get(int(canonical(address, write)))


def bank_size(rom: Rom) -> int:
    return LAYOUTS[rom.scheme].bank


def bank_count(rom: Rom) -> int:
    """The DPC's graphics are not a bank, since no code runs there."""
    return len(rom.image) // bank_size(rom)


def address_mask(rom: Rom) -> int:
    """The bits of a cartridge address that tell it from its mirrors."""
    return BANK | (BANK - 1 if LAYOUTS[rom.scheme].ram else min(len(rom.image), BANK) - 1)


def board(rom: Rom) -> Board:
    return board_of(rom.scheme, len(rom.image))


def shows_several_banks(rom: Rom) -> bool:
    """Whether different banks are seen at once, so that code may read another than its own."""
    return bank_size(rom) < BANK and bank_count(rom) > 1
