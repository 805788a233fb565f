"""Random accesses to cartridges whose last 2 KB stay in place, while ROM and RAM take turns below them."""

from random import Random
from typing import NamedTuple

from tests.conformance.cartridges.pieces import START, VERTICAL_SYNC, fold
from tests.support.assembler import SIZE, assemble

ACCESSES = 100
SLICE = SIZE // 2
ROUTINE = 0x210  # In every slice. It switches itself away, and goes on in the next.


class Sliced(NamedTuple):
    slices: tuple[int, ...]
    ports: tuple[range, ...]
    signature: str = ""  # Bytes by which ale-py recognises the scheme.


# Few cells, so that reads meet earlier writes.
_KILOBYTE = (range(4), range(0x3FC, 0x404), range(0x7FC, 0x800))
_TIA = (range(0x06, 0x0A), range(0x3C, 0x42))
SLICED = {
    "e7": Sliced((8,), (*_KILOBYTE, range(0x7FC, 0x804), range(0x8FC, 0x904), range(0x9FC, 0xA04))),
    "3f": Sliced((4, 16, 256), (*_KILOBYTE, *_TIA), "853F853F"),
    "3e": Sliced((16,), (*_KILOBYTE, *_TIA), "853EA900"),
    "cv": Sliced((2,), _KILOBYTE, "9900F4"),
}


def sliced_program(rng: Random, *, scheme: str) -> bytes:
    layout = SLICED[scheme]
    accesses = "\n".join(_access(rng, scheme) for _ in range(ACCESSES))
    source = f"""
        .org $FA20
        {START}
        ring: LDA frames | AND #3 | TAX
        {accesses}
        {VERTICAL_SYNC}
        JMP ring
    """
    last = bytearray(assemble(source, rng.randbytes(SIZE))[SLICE:])
    signature = bytes.fromhex(layout.signature)
    last[0x210 : 0x210 + len(signature)] = signature
    if scheme == "e7":
        last[:0x200] = bytes([0x55]) * 0x200  # Which is ale-py's sign of it.
    switch = {"e7": "LDA $FFE3", "3f": "STA $3F", "3e": "STA $3F", "cv": "NOP"}[scheme]
    routine = f".org {0xF000 + ROUTINE} | start: LDA #1 | {switch} | LDA #BANK | RTS"
    lower = [
        assemble(f"BANK = {bank}\n{routine}", rng.randbytes(SIZE))[:SLICE]
        for bank in range(rng.choice(layout.slices) - 1)
    ]
    return b"".join(lower) + last


def _access(rng: Random, scheme: str) -> str:
    mirror = rng.choice([0xF000, 0xF000, 0xD000, 0x1000])
    offset = rng.choice(rng.choice([range(SIZE), *SLICED[scheme].ports]))
    address = f"{mirror + offset}{rng.choice(['', ',X'])}"
    choices = {f"LDA {address} | {fold(rng)}": 10}
    if scheme in ("e7", "cv") or offset & 0x3F > 3:  # Such a write may go on to the TIA, and end the frame.
        choices |= {f"STA {address}": 8, f"{rng.choice(['INC', 'ROL'])} {address}": 2}
    call = f"JSR {mirror + ROUTINE} | {fold(rng)}"
    if scheme == "e7":
        spot = mirror + rng.choice([0xFE7, rng.randrange(0xFDE, 0xFEE)])
        choices |= {f"{rng.choice(['LDA', 'STA'])} {spot}": 5, f"LDA {0xFFE0 + rng.randrange(7)} | {call}": 1}
    elif scheme != "cv":
        low = f"{rng.choice([0x3E, 0x3F, 0x06, 0x1B, 0x46, 0x7F, 0x13F])}{rng.choice(['', '', ',X'])}"
        choices |= {
            f"LDA #{rng.choice([0, 1, 33, 255])} | STA $3E": 3,
            f"STA {low}": 3,
            f"LDA {low} | {fold(rng)}": 2,
            f"LDA #{rng.randrange(3)} | STA $3F | {call}": 1,
        }
    return rng.choices(list(choices), list(choices.values()))[0]
