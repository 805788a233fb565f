"""How a session names its ROM, when it takes the ROM in, and how it finds it again."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from core.support.errors import WorkbenchError
from core.vcs.rom.image import md5_of
from core.vcs.rom.rom import Rom, RomSource, find_rom, load_rom
from core.vcs.rom.schemes import LAYOUTS, fit_to_scheme
from core.vcs.rom.settings import RomSettings
from resources.games import game_called
from sessions.fields import read_as, write_array, write_field
from sessions.hdf5 import blaming

_BUILD_FILES = (".asm", ".s", ".bas", ".sym", ".lst", ".lbl")


def name_rom(group: h5py.Group, rom: Rom) -> None:
    """Which ROM it is, and how it is run. Patches are kept with the states and the edits."""
    rom = rom.original
    for name, value in {"md5": rom.md5, "name": rom.name, "game": rom.game.id, "scheme": rom.scheme}.items():
        write_field(group, name, value)
    if rom.settings:
        write_field(group, "settings", str(rom.settled))


def write_rom(group: h5py.Group, rom: Rom, session: Path, embed: bool) -> str | None:
    """Returns why the ROM was embedded, if that was not asked for."""
    name_rom(group, rom := rom.original)
    reason = None
    if bundled := _bundled(rom.md5) or _bundled(md5_of(rom.image)):
        if bundled.md5 != rom.md5:  # The file was padded or trimmed.
            write_field(group, "bundled_md5", bundled.md5)
    else:
        if way := _way_to(rom, session):
            write_field(group, "path", way)
        if rom.available and not embed:
            reason = _reason_to_embed(rom, session, way)
    if rom.available and (embed or reason):
        write_array(group, "image", np.frombuffer(rom.image, np.uint8))
        if rom.dump:
            write_array(group, "dump", np.frombuffer(rom.dump, np.uint8))
    return reason and f"The session holds the ROM of {rom.name}, since {reason}."


def read_rom(group: h5py.Group, session: Path, given: RomSource | None) -> Rom:
    """Wherever its image is found, it has the scheme, the game and the settings that it was saved with."""
    md5, name, game, scheme = (read_as(str, group, key) for key in ("md5", "name", "game", "scheme"))
    if not re.fullmatch("[0-9a-f]{32}", md5) or scheme not in LAYOUTS:
        raise ValueError("/rom has an impossible hash or scheme")
    way = read_as(str, group, "path", "")
    saved = Rom(name, b"", md5, scheme, game_called(game), path=_file_at(way, session))
    with blaming(group):
        saved = load_rom(saved, **RomSettings.parse(read_as(str, group, "settings", "")).keywords)
    if given is not None:
        found: Rom | None = _as_saved(given, saved) or load_rom(given).original
        if found and found.md5 != md5:
            raise WorkbenchError(f"{session.name!r} was made with {name!r} (MD5 {md5}), not with this ROM.")
    elif "image" in group:
        with blaming(group):  # The hash is of the file, which may have been padded or trimmed since.
            found = load_rom(group["image"][()].tobytes(), scheme)
        found = replace(found, dump=group["dump"][()].tobytes() if "dump" in group else b"")
        found = replace(found, path=saved.path if saved.path and _as_saved(saved.path, saved) else None)
    else:
        found = _bundled(read_as(str, group, "bundled_md5", md5)) or _in_a_file(saved, session)
    if found is None or not found.available:
        return saved
    image, dump = fit_to_scheme(found.image, scheme), found.dump if md5_of(found.dump) == md5 else b""
    return replace(
        saved, image=image, dump=dump, path=found.path, former_path=None if found.path else saved.path
    )


def missing_notice(rom: Rom) -> str:
    changed = f", as {rom.path.name!r} has changed" if rom.path and os.path.isfile(rom.path) else ""  # noqa: PTH113 (It never raises.)
    return f"The ROM of {rom.name} (MD5 {rom.md5}) was not found{changed}; only stored results can be used."


def _reason_to_embed(rom: Rom, session: Path, way: str) -> str | None:
    found = _in_a_file(replace(rom, path=_file_at(way, session)), session)
    if found is None or found.path is None:
        return "its file has changed or gone" if rom.path else "it is in no file"
    for suffix in _BUILD_FILES:
        if (sign := found.path.with_suffix(suffix)) != found.path and sign.is_file():
            return f"it lies beside {sign.name!r}, and so may be built again"
    return None


def _bundled(md5: str) -> Rom | None:
    with suppress(WorkbenchError):  # ale-py may not be installed.
        return find_rom(md5)
    return None


def _in_a_file(saved: Rom, session: Path) -> Rom | None:
    return next(filter(None, (_as_saved(file, saved) for file in _places(saved, session))), None)


def _places(saved: Rom, session: Path) -> Iterator[Path]:
    if saved.path:
        yield saved.path
    yield from (neighbour for neighbour in session.parent.glob("*") if neighbour.stem == saved.name)


def _as_saved(source: RomSource, saved: Rom) -> Rom | None:
    """The ROM from a source, if it is the one that was saved."""
    with suppress(WorkbenchError):
        rom = source.original if isinstance(source, Rom) else load_rom(source, saved.scheme)
        return rom if rom.md5 == saved.md5 else None
    return None


def _way_to(rom: Rom, session: Path) -> str:
    """From the session's folder, so that a project can move as a whole. Another drive has no such way."""
    with suppress(ValueError):
        path = rom.path or rom.former_path
        way = os.path.relpath(os.path.realpath(path), _folder_of(session)) if path else ""
        return way.replace(os.sep, "/")
    return ""


def _file_at(way: str, session: Path) -> Path | None:
    """Never a device or a pipe, at which a doctored session could point to make opening hang."""
    file = os.path.normpath(_folder_of(session) / way)
    is_special = os.path.exists(file) and not os.path.isfile(file)  # noqa: PTH110, PTH113 (They never raise.)
    return None if not way or Path(way).anchor or is_special else Path(file)


def _folder_of(session: Path) -> Path:
    return Path(os.path.realpath(session)).parent
