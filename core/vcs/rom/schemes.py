"""The bank-switching schemes, in the one table that loading, the bus, the disassembler and the twin read.

A cartridge's 4 KB of addresses are four *segments*, each of which shows a kilobyte of the image or else RAM.
A *hot spot* is an address that changes what they show when it is touched.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from core.support.errors import WorkbenchError

KB = 1024
BANK = 4 * KB
SLICE = 2 * KB

Segments = tuple[int | None, ...]
"""The kilobyte of the image in each quarter of the cartridge's addresses, or None for RAM."""
Switch = Mapping[int, int | None]
"""What a hot spot puts in which of the segments. `WINDOW + n` is the first cell in RAM window n, if any."""
WINDOW = 4
HotSpots = Callable[[int], Mapping[int, Switch]]
"""From the number of banks to the hot spots, by their 13-bit addresses."""


class RamWindow(NamedTuple):
    """Where some cells of a cartridge's RAM are written and read, as offsets within its 4 KB."""

    write_port: int
    read_port: int
    size: int
    first_cell: int | None = 0
    """After a reset; None if ROM is there."""
    read_size: int = 0
    """Of the read port, if it also covers the write port."""


def _shown(bank: int, size: int = BANK, segment: int = 0) -> dict[int, int | None]:
    return {segment + n: bank * size // KB + n for n in range(size // KB)}


def _row(first: int) -> HotSpots:
    return lambda banks: {first + bank: _shown(bank) for bank in range(banks)}


def _listed(banks: dict[int, int]) -> HotSpots:
    return lambda _: {address: _shown(bank) for address, bank in banks.items()}


def _e0(_banks: int) -> dict[int, Switch]:
    return {0x1FE0 + n: _shown(n % 8, KB, n // 8) for n in range(24)}


def _e7(banks: int) -> dict[int, Switch]:
    """Smaller boards lack the first slices. $FE7 maps RAM, and the next four its pages."""
    spots: dict[int, Switch] = {0x1FE8 - banks + n: _shown(n, SLICE) | {WINDOW: None} for n in range(banks)}
    spots[0x1FE7] = {0: None, 1: None, WINDOW: 0}
    return spots | {0x1FE8 + page: {WINDOW + 1: KB + 256 * page} for page in range(4)}


class Layout(NamedTuple):
    """One scheme.

    Attributes:
        sizes: Of its images, the usual one first.
        start: The banks that follow each other through the 4 KB after a reset; -1 is the last, None is RAM.
        hot_spots: They heed reads and writes alike.
        bank: The bytes that are switched together.
        windows: Onto its RAM.
        ram: The bytes of RAM.
        ram_is_noise: Whether each reset fills the RAM with random bytes, as ale-py does. Otherwise it is
            filled from the start of an image that is larger than usual.
        decoded: From the number of banks to the address lines that tell a hot spot.
        steps: Whether the hot spot goes on to the next bank.
        latches: Addresses that take the number of the slice to put in the lower half.
        ram_latch: One that takes the number of a kilobyte of RAM to put there.
        by_a13: Whether the second 4 KB is seen wherever A13 is low.
        dpc: Whether it has Pitfall II's chip.
        writes_switch: False where ale-py heeds only reads.
    """

    sizes: tuple[int, ...]
    start: tuple[int | None, ...] = (0,)
    hot_spots: HotSpots = _listed({})
    bank: int = BANK
    windows: tuple[RamWindow, ...] = ()
    ram: int = 0
    ram_is_noise: bool = True
    decoded: Callable[[int], int] = lambda _: 0x1FFF
    steps: bool = False
    latches: range = range(0)
    ram_latch: int | None = None
    by_a13: bool = False
    dpc: bool = False
    writes_switch: bool = True

    @property
    def size(self) -> int:
        return self.sizes[0]

    @property
    def fixes_last_slice(self) -> bool:
        """Whether only the lower half of the 4 KB is switched."""
        return self.start[1:] == (-1,)

    def with_superchip(self) -> "Layout":
        return self._replace(windows=(RamWindow(0, 0x80, 0x80),), ram=0x80)


_F8 = Layout((8 * KB,), (1,), _row(0x1FF8))
_F6 = Layout((16 * KB,), (0,), _row(0x1FF6))
_F4 = Layout((32 * KB,), (0,), _row(0x1FF4))
_EF = Layout((64 * KB,), (1,), _row(0x1FE0))
_3F = Layout(
    tuple(n * KB for n in (8, 12, 16, 32, 64, 128, 256, 512)), (0, -1), bank=SLICE, latches=range(0x40)
)

LAYOUTS = {
    "2K": Layout((2 * KB,), (0, 0), bank=SLICE),
    "4K": Layout((4 * KB,)),
    "F8": _F8,
    "F8SC": _F8.with_superchip(),
    "F6": _F6,
    "F6SC": _F6.with_superchip(),
    "F4": _F4,
    "F4SC": _F4.with_superchip()._replace(writes_switch=False),
    "E0": Layout((8 * KB,), (4, 5, 6, 7), _e0, KB),
    "FE": Layout((8 * KB,), by_a13=True),
    "DPC": _F8._replace(sizes=(10 * KB,), dpc=True),
    "FA": Layout((12 * KB,), (2,), _row(0x1FF8), windows=(RamWindow(0, 0x100, 0x100),), ram=0x100),
    "E7": Layout(
        (16 * KB, 12 * KB, 8 * KB),
        (0, -1),
        _e7,
        SLICE,
        windows=(RamWindow(0, KB, KB, None), RamWindow(0x800, 0x900, 0x100, KB)),
        ram=2 * KB,
    ),
    "3F": _3F,
    "3E": _3F._replace(
        latches=range(0x3F, 0x40), ram_latch=0x3E, windows=(RamWindow(KB, 0, KB, None, SLICE),), ram=32 * KB
    ),
    "UA": Layout((8 * KB,), (0,), _listed({0x220: 0, 0x240: 1, 0x2A0: 0, 0x2C0: 1})),
    "F0": Layout((64 * KB,), (1,), lambda _: {0x1FF0: {}}, steps=True),
    "CV": Layout((2 * KB, 4 * KB), (None, -1), bank=SLICE, windows=(RamWindow(KB, 0, KB),), ram=KB,
                 ram_is_noise=False),
    "0840": Layout((8 * KB,), (0,), _listed({0x800: 0, 0x840: 1, 0xFFF: 1}), decoded=lambda _: 0x1840),
    "EF": _EF,
    "EFSC": _EF.with_superchip(),
    "SB": Layout((128 * KB, 256 * KB), (-1,), _row(0x800), decoded=lambda banks: 0x1800 | (banks - 1)),
}  # fmt: skip
"""The schemes that the console runs."""

_LACKING = {"DF": Layout((128 * KB,), (-1,), _row(0x1FC0)), "BF": Layout((256 * KB,), (-1,), _row(0x1F80))}
ARM_SCHEMES = ("DPC+", "CDF", "BUS")

CANDIDATES = {
    **dict.fromkeys((64, 128, 256, 512, KB, 2 * KB), ("2K",)),
    4 * KB: ("4K",),
    8 * KB: ("F8", "E0", "E7", "UA", "0840", "3F", "FE"),
    12 * KB: ("FA", "E7", "3F"),
    16 * KB: ("F6", "E7", "3F"),
    32 * KB: ("F4", "3F"),
    64 * KB: ("F0", "EF", "3F"),
    128 * KB: ("SB", "DF", "3F"),
    256 * KB: ("SB", "BF", "3F"),
    512 * KB: ("3F",),
    **dict.fromkeys((10_240, 10_495, 10_496), ("DPC",)),
    **dict.fromkeys((24 * KB, 28 * KB), ("FA2",)),
    29 * KB: ("DPC+",),
    **dict.fromkeys((6 * KB, *range(8448, 128 * KB, 8448)), ("Supercharger",)),
}
"""The ways of switching banks at each size of image, the usual one first."""
IMAGE_SIZES = tuple(sorted(CANDIDATES))

EXTENSIONS = {
    **{name: name for name in (*LAYOUTS, "CDF", "BUS")},
    **{name[:3]: name for name in ("F8SC", "F6SC", "F4SC", "EFSC", "0840")},
    "AR": "Supercharger",
    "DPCP": "DPC+",
    "DPP": "DPC+",
}
"""The scheme that each of Stella's file extensions forces, supported or not."""
ROM_SUFFIXES = (".a26", ".bin", ".rom", *(f".{extension.lower()}" for extension in EXTENSIONS))


class Board(NamedTuple):
    """A scheme's layout, worked out for one size of image."""

    layout: Layout
    start: Segments
    hot_spots: Mapping[int, Switch]


class UnsupportedScheme(WorkbenchError):
    """The console lacks the cartridge's `scheme`. `choices` are those that it could be run as instead."""

    scheme: str = ""
    choices: tuple[str, ...] = ()


@cache
def board_of(scheme: str, size: int) -> Board:
    """Of one of `CANDIDATES` that is told by its hot spots, or of `LAYOUTS`."""
    layout = (LAYOUTS | _LACKING)[scheme]
    banks, width = size // layout.bank, layout.bank // KB
    start = (
        None if bank is None else bank % banks * width + n for bank in layout.start for n in range(width)
    )
    return Board(layout, tuple(start), layout.hot_spots(banks))


def scheme_called(name: str) -> str:
    """One of `LAYOUTS`, from its name in any case."""
    if not isinstance(name, str) or name.strip().upper() not in LAYOUTS:
        raise WorkbenchError(f"The scheme {name!r} is not supported (only {', '.join(LAYOUTS)} are).")
    return name.strip().upper()


def scheme_by_extension(file_name: str) -> str | None:
    """The scheme that a file's name forces, which the console may lack."""
    return EXTENSIONS.get(PurePath(file_name).suffix[1:].upper())


def fitting_schemes(image: bytes) -> tuple[str, ...]:
    """The supported schemes that have room for an image, or for the part that it repeats."""
    return tuple(scheme for scheme in LAYOUTS if _size_in(scheme, image))


def fit_to_scheme(image: bytes, scheme: str) -> bytes:
    """Mirror a small image up to the scheme's size, or drop a repeated or unused tail."""
    size = _size_in(scheme, image) or LAYOUTS[scheme].size
    return (image * max(size // len(image), 1))[:size]


def _size_in(scheme: str, image: bytes) -> int:
    """The largest of a scheme's sizes that loses nothing of an image, or 0."""
    whole = 10 * KB if CANDIDATES.get(len(image)) == ("DPC",) else max(len(image), 2 * KB)
    sizes = LAYOUTS[scheme].sizes
    return max((n for n in sizes if n == whole or image == image[:n] * (len(image) // n)), default=0)
