"""Settings that are kept for a ROM, in a file that is named after its hash.

Only the window takes them unasked. A script or a command gives the same results on every machine, unless it
asks for them, and then they are stored with its results like any others.
"""

import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path

from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, file_error, make_folder, read_text, write_atomically
from core.support.user_folders import settings_path
from core.vcs.rom.files import read_file
from core.vcs.rom.image import md5_of
from core.vcs.rom.rom import RomSource, load_rom
from core.vcs.rom.settings import RomSettings

FOLDER_NAME = "roms"


def remember_settings(rom: RomSource, folder: PathLike | None = None) -> None:
    """Keep a ROM's settings, but for its mode and difficulty. For a ROM with none, forget what was kept.

    Args:
        rom: From `load_rom`, with the settings.
        folder: By default one among the user's configuration, where the window looks.

    Example:
        wb.remember_settings(wb.load_rom("rally", height=220), "kept")
    """
    rom = load_rom(rom)
    file, kept = _file(rom.md5, folder), replace(rom.settings, mode=None, difficulty=None)
    if kept:
        make_folder(file.parent)
        write_atomically(file, "".join(f"{pair}\n" for pair in kept.pairs).encode())
        return
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        raise file_error("delete", file, error) from error


def remembered_settings(game: RomSource, folder: PathLike | None = None) -> RomSettings:
    """The settings that were kept for a ROM, whatever its file is called now. They may be none.

    Args:
        game: Whatever `load_rom` takes.
        folder: As for `remember_settings`.

    Example:
        console = wb.Console("rally", **wb.remembered_settings("rally").keywords)
    """
    file = _file(_hash_of(game), folder)
    if not os.path.lexists(file):
        return RomSettings()
    text = read_text(file, "the settings of a ROM", 1)
    try:
        return RomSettings().changed(tomllib.loads(re.sub(r"\r\n?", "\n", text)))
    except (WorkbenchError, ValueError, RecursionError) as error:
        raise WorkbenchError(f"The remembered settings in {str(file)!r} are damaged: {error}") from None


def _hash_of(game: RomSource) -> str:
    try:
        return load_rom(game).md5
    except WorkbenchError:  # It may run only with the scheme that was kept for it.
        if isinstance(game, str | os.PathLike) and os.path.isfile(as_path(game)):  # noqa: PTH113 (It never raises.)
            return md5_of(read_file(as_path(game)))
        if isinstance(game, bytes):
            return md5_of(game)
        raise


def _file(md5: str, folder: PathLike | None) -> Path:
    usual = settings_path() / FOLDER_NAME
    return (usual if folder is None else as_path(folder)) / f"{md5}.toml"
