"""Turn the bytes of a file into a cartridge image, or say why they are not one."""

import hashlib
import struct
import zlib
from typing import NamedTuple

from core.support.errors import WorkbenchError
from core.vcs.rom.schemes import (
    ARM_SCHEMES,
    BANK,
    CANDIDATES,
    IMAGE_SIZES,
    KB,
    LAYOUTS,
    UnsupportedScheme,
    board_of,
    fit_to_scheme,
    fitting_schemes,
)
from resources.games import Game, game_for

_MOST_BYTES_OFF = 128
LARGEST_IMAGE = IMAGE_SIZES[-1] + _MOST_BYTES_OFF

_OTHER_FORMATS = {
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"GIF8": "a GIF picture",
    b"%PDF": "a PDF document",
    b"\x89HDF": "an HDF5 file",
    b"\x7fELF": "a Linux program",
    b"NES\x1a": "an NES game",
    b"\x01ATARI7800": "an Atari 7800 game",
    b"\x1f\x8b\x08": "a gzip archive, which must be unpacked first",
    b"7z\xbc\xaf": "a 7z archive, which must be unpacked first",
    b"Rar!": "a RAR archive, which must be unpacked first",
    b"PK\x03\x04": "a zip archive, which must be unpacked first",
}
_OPENING_OPCODES = b"\x78\xd8\xa2\xa9\x4c"  # SEI, CLD, LDX #, LDA #, JMP


class Cartridge(NamedTuple):
    """An image at the size of its scheme, and what was done to get it there."""

    image: bytes
    scheme: str
    game: Game
    notices: tuple[str, ...]
    rivals: tuple[str, ...]


def md5_of(data: bytes) -> str:
    """The hash by which ROMs are known."""
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def recognise(data: bytes, label: str, scheme: str | None = None) -> Cartridge:
    """The cartridge in `data`, of the scheme given or else detected. Messages call it `label`."""
    if fault := _fault_in_contents(data):
        raise _not_a_rom(label, fault)
    size = min(IMAGE_SIZES, key=lambda standard: abs(standard - len(data)))
    if abs(size - len(data)) > min(size // 16, _MOST_BYTES_OFF):
        raise _not_a_rom(label, f"no cartridge holds {len(data):,} bytes")

    whole, change = _resize(data, size)
    notices = [f"{label} has {len(data):,} bytes and was {change} to {size:,}."] if change else []
    choices, game = fitting_schemes(whole), game_for(md5_of(whole))
    if scheme and scheme not in LAYOUTS:  # Its file's extension named it.
        raise _unsupported(f"{label} ({len(data):,} bytes)", scheme, choices)
    if scheme and scheme not in choices:
        instead = f"; choose from {', '.join(choices)}" if choices else ""
        takes = f"the {scheme} scheme takes {' or '.join(f'{n:,}' for n in sorted(LAYOUTS[scheme].sizes))}"
        raise WorkbenchError(f"{label} has {len(data):,} bytes, but {takes}{instead}.")
    likeliest, rivals = _scheme_of(whole, game)
    if scheme and scheme not in (likeliest, *rivals) and len(whole) > BANK:
        notices.append(f"{label} is run as {scheme}, as asked, but its code looks like {likeliest}.")
    scheme, rivals = (scheme, ()) if scheme else (likeliest, rivals)
    if scheme not in LAYOUTS:
        raise _unsupported(f"{label} ({len(data):,} bytes)", scheme, choices)
    if rivals:
        notices.append(
            f"{label} is run as {scheme}, but its code leaves room for {' or '.join(rivals)}; "
            "--scheme or scheme= settles it."
        )
    image = fit_to_scheme(whole, scheme)
    if fault := _fault_in_program(image, scheme):
        odd_size = f"it has {len(data):,} bytes instead of {size:,} and " if change else ""
        raise _not_a_rom(label, odd_size + fault)

    return Cartridge(image, scheme, game if game.id else game_for(md5_of(image)), tuple(notices), rivals)


def _scheme_of(image: bytes, game: Game) -> tuple[str, tuple[str, ...]]:
    if game.id:
        return game.scheme or CANDIDATES[len(image)][0], ()
    from core.vcs.rom.detection import detect_scheme  # It brings numba, with the table of opcodes.

    return detect_scheme(image)


def _unsupported(label: str, scheme: str, choices: tuple[str, ...]) -> UnsupportedScheme:
    cartridge = "an ARM cartridge" if scheme in ARM_SCHEMES else "a cartridge"
    problem = f"{label} looks like {cartridge} of the {scheme} scheme, which is not supported"
    if choices:
        error = UnsupportedScheme(f"{problem}; --scheme or scheme= can run it as {' or '.join(choices)}.")
    else:
        error = UnsupportedScheme(f"{problem} (only {', '.join(LAYOUTS)} are).")
    error.scheme, error.choices = scheme, choices
    return error


def _not_a_rom(label: str, fault: str) -> WorkbenchError:
    return WorkbenchError(f"{label} is not an Atari 2600 ROM: {fault}.")


def _resize(data: bytes, size: int) -> tuple[bytes, str]:
    surplus = len(data) - size
    if surplus == 0:
        return data, ""
    if surplus < 0:
        return data.ljust(size, b"\0"), "padded"
    # Unless told otherwise, dasm puts the two bytes of the origin before the image.
    has_origin = surplus == 2 and data[0] == 0 and (data[1] & 0x03) == 0 and data[1] != 0
    if not game_for(md5_of(data[:size])).id and (has_origin or game_for(md5_of(data[surplus:])).id):
        return data[surplus:], "trimmed at its start"
    return data[:size], "trimmed"


def _fault_in_contents(data: bytes) -> str | None:
    if not data:
        return "it is empty"
    for magic, description in _OTHER_FORMATS.items():
        if data.startswith(magic):
            return f"it is {description}"
    if len(data) > LARGEST_IMAGE:
        return f"it is too large, at over {IMAGE_SIZES[-1]:,} bytes"
    if len(data) > 1 and len(set(data)) == 1:
        return f"all its {len(data):,} bytes are the same"
    text = "".join(data.decode("utf-8-sig", errors="replace").split())
    if text.isprintable() and text.count("\ufffd") <= len(text) // 10:
        return "it is text"
    return None


def _fault_in_program(image: bytes, scheme: str) -> str | None:
    shown = board_of(scheme, len(image)).start
    bank = b"".join(bytes(KB) if n is None else image[n * KB : (n + 1) * KB] for n in shown)
    reset, brk = struct.unpack("<2H", bank[-4:])
    entry = reset or brk  # $0000 reads as BRK, which is how Stargunner starts.
    if not (entry & 0x1000):
        return f"its reset vector, ${reset:04X}, points outside the cartridge"
    # Half of all noise passes that test. Programs compress and noise does not, but a small
    # program may sit among random data, so a conventional start is trusted too.
    conventional_start = (entry >> 12) in (0x1, 0xF) and (
        entry % 256 == 0 or bank[entry % len(bank)] in _OPENING_OPCODES
    )
    if not conventional_start and len(zlib.compress(image)) >= len(image):
        return "its bytes look random"
    return None
