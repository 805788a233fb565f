"""The small file beside a saved ROM that says how to run it, since its new hash is of no known game."""

import json
import os
import tomllib
from dataclasses import replace
from pathlib import Path

from core.support.errors import WorkbenchError
from core.support.files import read_text
from core.vcs.rom.files import read_file
from core.vcs.rom.image import md5_of
from core.vcs.rom.settings import RomSettings


def companion_of(path: Path) -> Path:
    return path.parent / f"{path.stem}.vcs.toml"


def companion_text(data: bytes, settings: RomSettings) -> str:
    """The mode and the difficulty are choices of one play, and are left out."""
    fields = {"md5": md5_of(data)} | replace(settings, mode=None, difficulty=None).keywords
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in fields.items())
    return "".join(["# How VCS Workbench runs the ROM with this hash.\n", *lines])


def settings_beside(path: Path) -> tuple[RomSettings, tuple[str, ...]]:
    """Those for the ROM in this file, and notices. A bad companion only gives a notice."""
    if not os.path.isfile(file := companion_of(path)):  # noqa: PTH113 (It never raises.)
        return RomSettings(), ()
    try:
        fields = tomllib.loads(read_text(file, "a ROM's settings", 1))
        if fields.pop("md5", None) != md5_of(read_file(path)):
            raise WorkbenchError("It was written for other bytes.")
        return RomSettings().changed(fields), ()
    except (WorkbenchError, ValueError, RecursionError) as error:
        return RomSettings(), (f"{file.name!r} was not used. {str(error).rstrip('.')}.",)
