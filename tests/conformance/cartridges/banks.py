"""Random accesses to bank-switched cartridges.

Every bank holds the same instructions at the same addresses, so the program survives any switch. Only the
constants and the random bytes around the code tell the banks apart.
"""

from random import Random
from typing import NamedTuple

from tests.conformance.cartridges.pieces import START, VERTICAL_SYNC, fold
from tests.support.assembler import SIZE, assemble

ACCESSES = 90
# One subroutine in each 1 KB slice, the unit that E0 switches.
SUBROUTINES = [0x3D0, 0x7D0, 0xBD0, 0xFD0]


class Scheme(NamedTuple):
    banks: int
    hot_spots: range
    ports: tuple[range, ...] = ()
    superchip: bool = False
    signature: str = ""  # Bytes by which ale-py recognises the scheme.
    extra_bytes: int = 0
    outside: tuple[range, ...] = ()  # Addresses below the cartridge's that it listens to.


# Few cells, so that reads meet earlier writes.
_SUPERCHIP = (range(8), range(0x78, 0x88), range(0xF8, 0x104))
_DPC = (range(0x08), range(0x18), range(0x40), range(0x40, 0x60), range(0x40, 0x80), range(0xFB8, 0xFC8))
_UA = (
    range(0x21E, 0x222),
    range(0x23E, 0x242),
    range(0x200, 0x280),
    range(0x2A0, 0x2A1),
    range(0x2C0, 0x2C1),
)
SCHEMES = {
    "f8": Scheme(2, range(0xFF8, 0xFFA)),
    "f6": Scheme(4, range(0xFF6, 0xFFA)),
    "f4": Scheme(8, range(0xFF4, 0xFFC)),
    "f8sc": Scheme(2, range(0xFF8, 0xFFA), _SUPERCHIP, superchip=True),
    "f6sc": Scheme(4, range(0xFF6, 0xFFA), _SUPERCHIP, superchip=True),
    "f4sc": Scheme(8, range(0xFF4, 0xFFC), _SUPERCHIP, superchip=True),
    "e0": Scheme(2, range(0xFE0, 0xFF8), signature="ADE9FF"),
    "fe": Scheme(2, range(0xFF8, 0xFFA), signature="2000D0C6C5"),  # Here the hot spots must do nothing.
    "dpc": Scheme(2, range(0xFF8, 0xFFA), _DPC, extra_bytes=2048 + 255),
    "fa": Scheme(3, range(0xFF8, 0xFFB), (range(8), range(0xF8, 0x108), range(0x1F8, 0x204))),
    "f0": Scheme(16, range(0xFF0, 0xFF1)),
    "ua": Scheme(2, range(0xFF8, 0xFFA), signature="8D4002", outside=_UA),
}


def banked_program(rng: Random, *, scheme: str) -> bytes:
    layout = SCHEMES[scheme]
    executed_hot_spot = rng.choice(layout.hot_spots)
    accesses = "\n".join(_access(rng, layout, executed_hot_spot) for _ in range(ACCESSES))
    stubs = [f".org {0xF000 + offset} | LDA #BANK+{i} | RTS" for i, offset in enumerate(SUBROUTINES)]
    source = f"""
        {" | ".join(stubs[:-1])}
        .org $FC00
        {START}
        LDA #BANK | {fold(rng)}
        ring: LDA frames | AND #7 | TAX
        {accesses}
        {VERTICAL_SYNC}
        JMP ring
        {stubs[-1]}
        .org {0xF000 + executed_hot_spot} | RTS
    """
    banks = []
    for bank in range(layout.banks):
        head = (bytes([bank + 1]) * 256 if layout.superchip else b"") + bytes.fromhex(layout.signature)
        banks.append(assemble(f"BANK = {8 * bank}\n{source}", head + rng.randbytes(SIZE - len(head))))
    return b"".join(banks) + rng.randbytes(layout.extra_bytes)


def _access(rng: Random, layout: Scheme, executed_hot_spot: int) -> str:
    mirror = rng.choice([0xF000, 0xF000, 0xD000, 0x1000, 0x3000])
    near_hot_spots = range(layout.hot_spots.start - 2, layout.hot_spots.stop + 2)
    offset = rng.choice(rng.choice([near_hot_spots, range(SIZE), *layout.ports]))
    address = f"{mirror + offset}{rng.choice(['', ',X'])}"
    if layout.outside and rng.random() < 0.5:
        address = f"{rng.choice([0, 0, 0x2000]) + rng.choice(rng.choice(layout.outside))}"
    choices = {
        f"LDA {address} | {fold(rng)}": 10,
        f"STA {address}": 6,
        f"{rng.choice(['INC', 'ROL', 'NOP'])} {address}": 2,
        f"LDA #BANK | {fold(rng)}": 1,
        f"JSR {mirror + rng.choice([*SUBROUTINES, executed_hot_spot])} | {fold(rng)}": 2,
        f"JMP *+3-{0xF000 - mirror}": 1,
    }
    return rng.choices(list(choices), list(choices.values()))[0]
