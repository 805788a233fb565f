"""A cartridge as numbered banks: of 4 KB, or 1 KB in scheme E0, or the one of a small ROM."""

from core.rom import Rom
from core.schemes import BANK, KB


def bank_size(rom: Rom) -> int:
    return KB if rom.scheme == "E0" else min(len(rom.image), BANK)


def bank_count(rom: Rom) -> int:
    """The DPC's graphics are not a bank, since no code runs there."""
    return len(rom.image) // bank_size(rom)


def address_mask(rom: Rom) -> int:
    """The bits of a cartridge address that tell it from its mirrors."""
    return BANK | min(len(rom.image), BANK) - 1
