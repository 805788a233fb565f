"""Read ROMs from files and zip archives, in bounded memory."""

import io
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from core.support.errors import WorkbenchError
from core.vcs.rom.image import LARGEST_IMAGE, recognise
from core.vcs.rom.schemes import ROM_SUFFIXES, scheme_by_extension

_LARGEST_FILE = 32 * 1024 * 1024  # Leaves room for an archive with a scanned manual.
_MOST_MEMBERS = 2000
_MOST_NAMES_SHOWN = 5


def read_file(path: Path) -> bytes:
    """The contents of a file that is small enough to be a ROM or an archive of one."""
    label = repr(str(path))
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise WorkbenchError(f"{label} is a folder, not a ROM file.")
        if not stat.S_ISREG(status.st_mode):
            raise WorkbenchError(f"{label} is not an ordinary file.")
        if status.st_size > _LARGEST_FILE:
            raise WorkbenchError(f"{label} is too large for a ROM, at {status.st_size:,} bytes.")
        return path.read_bytes()
    except FileNotFoundError:
        raise WorkbenchError(f"The file {label} does not exist.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise WorkbenchError(f"{label} cannot be read: {reason}.") from error


def is_zip(data: bytes) -> bool:
    """Whether these bytes begin as a zip archive does, be it an empty one."""
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def rom_in_zip(data: bytes, label: str, scheme: str | None) -> tuple[str, bytes]:
    """The name and bytes of the one ROM in an archive, whatever else lies beside it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            roms = _distinct_roms(archive, label, scheme)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise WorkbenchError(f"{label} is a damaged zip archive.") from error
    if not roms:
        raise WorkbenchError(f"The zip archive {label} holds no Atari 2600 ROM.")
    if len(roms) > 1:
        names = ", ".join(repr(name) for name, _ in roms[:_MOST_NAMES_SHOWN])
        more = ", ..." if len(roms) > _MOST_NAMES_SHOWN else ""
        raise WorkbenchError(
            f"{label} holds {len(roms)} different ROMs ({names}{more}); unpack the one you want."
        )
    return roms[0]


def _distinct_roms(archive: zipfile.ZipFile, label: str, scheme: str | None) -> list[tuple[str, bytes]]:
    members = [member for member in archive.infolist() if not _is_clutter(member)]
    if len(members) > _MOST_MEMBERS:
        raise WorkbenchError(f"{label} holds {len(members):,} files; unpack the ROM you want.")
    roms: dict[bytes, tuple[str, bytes]] = {}
    refusal = None
    for member in members:
        member_label = f"{member.filename!r} in {label}"
        try:
            data = _read_member(archive, member, member_label)
            forced = scheme or scheme_by_extension(member.filename)
            roms.setdefault(recognise(data, member_label, forced).image, (member.filename, data))
        except WorkbenchError as error:
            if len(members) == 1 or member.filename.lower().endswith(ROM_SUFFIXES):
                refusal = error.with_traceback(None)
    if refusal and not roms:
        raise refusal
    return list(roms.values())


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return member.filename.endswith("/") or "__MACOSX" in path.parts or path.name.startswith("._")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, label: str) -> bytes:
    if member.flag_bits & 1:
        raise WorkbenchError(f"{label} is encrypted; unpack it first.")
    # zipfile cannot limit how far the other methods expand.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise WorkbenchError(f"{label} is compressed by an unusual method; unpack it first.")
    with archive.open(member) as file:
        return file.read(LARGEST_IMAGE + 1)
