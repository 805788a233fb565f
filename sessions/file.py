"""Saving and opening a session, which is one HDF5 file. `docs/session-format.md` describes it."""

import io
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from core.errors import WorkbenchError
from core.files import PathLike, file_error, write_atomically
from core.rom import Rom, find_rom, load_rom
from core.state import REVISION
from core.study.arguments import as_path
from resources.games import game_for
from sessions.fields import numbered, read_field, write_array, write_field
from sessions.play import read_play, write_play
from sessions.session import Session
from sessions.studies import read_study, write_study

FORMAT = "vcs-workbench session"
VERSION = 1
SUFFIXES = (".h5", ".hdf5")
MOST_BYTES = 2 << 30
"""The most that a file's arrays may declare, all together."""


def save_session(session: Session, path: PathLike, *, embed_rom: bool = False) -> None:
    """Write a session, replacing any old file in one step. The ROM goes in only with `embed_rom`."""
    if not isinstance(session, Session):
        raise WorkbenchError(f"What is saved must be a Session, not a {type(session).__name__}.")
    rom, memory = session.rom, io.BytesIO()
    with h5py.File(memory, "w") as file:
        file.attrs.update(format=FORMAT, version=VERSION, emulator_revision=REVISION)
        group = file.create_group("rom")
        for name, value in {
            "md5": rom.md5,
            "name": rom.name,
            "game": rom.game.id,
            "scheme": rom.scheme,
        }.items():
            write_field(group, name, value)
        if embed_rom and rom.image:
            write_array(group, "image", np.frombuffer(rom.image, np.uint8))
        if session.play:
            write_play(file.create_group("play"), session.play, rom)
        studies = file.create_group("studies")
        for index, study in enumerate(session.studies):
            write_study(studies.create_group(str(index)), study)
    write_atomically(as_path(path), memory.getvalue())


def load_session(path: PathLike, rom: Rom | PathLike | None = None) -> Session:
    """Open a session. Its ROM is the one given, or embedded, or bundled, or beside it under its old name."""
    path = as_path(path)
    try:
        # Through a Python file HDF5 takes no lock, so that NFS and other readers are no obstacle.
        with path.open("rb") as stream, _as_hdf5(stream, path) as file:
            _check(file, path)
            return _read(file, path, None if rom is None else load_rom(rom))
    except (
        OSError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RuntimeError,
        ArithmeticError,
    ) as error:
        if isinstance(error, OSError) and error.errno:
            raise file_error("read", path, error) from error
        raise WorkbenchError(f"The session {path.name!r} is damaged: {str(error).strip('.')}.") from error


def is_session(path: PathLike) -> bool:
    """Whether a path is meant as a session, by its name or by its first bytes."""
    with suppress(OSError, ValueError), Path(path).open("rb") as file:
        if file.read(8) == b"\x89HDF\r\n\x1a\n":
            return True
    return Path(path).suffix.lower() in SUFFIXES


def _as_hdf5(stream: io.BufferedReader, path: Path) -> h5py.File:
    try:
        return h5py.File(stream, "r")
    except OSError as error:
        cause = "is cut short" if "truncated" in str(error) else "is not an HDF5 file"
        raise WorkbenchError(f"{path.name!r} {cause}, so it cannot be opened as a session.") from error


def _check(file: h5py.File, path: Path) -> None:
    if str(file.attrs.get("format")) != FORMAT:
        raise WorkbenchError(f"{path.name!r} is an HDF5 file, but not a VCS Workbench session.")
    if (version := int(file.attrs["version"])) > VERSION:
        raise WorkbenchError(
            f"{path.name!r} has session format {version}, which needs a newer VCS Workbench."
        )
    links: list[tuple[str, object]] = []
    file.visititems_links(lambda name, link: links.append((name, link)))
    declared = 0
    for name, link in links:
        item = file[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise ValueError(f"{name!r} points somewhere else")
        declared += item.nbytes if isinstance(item, h5py.Dataset) else 0
    if declared > MOST_BYTES:
        raise ValueError(
            f"it declares {declared >> 20:,} MB of arrays, over the limit of {MOST_BYTES >> 20:,}"
        )


def _read(file: h5py.File, path: Path, given: Rom | None) -> Session:
    rom = _find_rom(file["rom"], path, given)
    notices = []
    if not rom.image:
        notices.append(
            f"The ROM of {rom.name} (MD5 {rom.md5}) was not found; only stored results can be used."
        )
    if file.attrs["emulator_revision"] != REVISION:
        notices.append("This session was made by another revision of the emulator, so re-runs may differ.")
    studies = [read_study(group, rom) for group in numbered(file["studies"])]
    return Session(rom, studies, tuple(notices), read_play(file["play"], rom) if "play" in file else None)


def _find_rom(group: h5py.Group, path: Path, given: Rom | None) -> Rom:
    md5, name, scheme = (str(read_field(group, key)) for key in ("md5", "name", "scheme"))
    if given is not None:
        if given.md5 != md5:
            raise WorkbenchError(f"{path.name!r} was made with {name} (MD5 {md5}), not with this ROM.")
        return given
    if "image" in group:
        embedded = load_rom(group["image"][()].tobytes())
        return Rom(name, embedded.image, md5, embedded.scheme, game_for(md5))
    if bundled := find_rom(md5):
        return bundled
    for neighbour in path.parent.iterdir():
        with suppress(WorkbenchError):
            if neighbour.stem == name and (rom := load_rom(neighbour)).md5 == md5:
                return rom
    return Rom(name, b"", md5, scheme, game_for(md5))
