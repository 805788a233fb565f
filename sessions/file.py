"""Saving and opening a session, which is one HDF5 file. `docs/reference/session-format.md` describes it."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import h5py

from core.chip.work import ChipWork
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, deferred_interrupt, write_atomically
from core.vcs.console.state import REVISION
from core.vcs.debugger.play import names_for
from core.vcs.rom.rom import Rom, with_patch
from sessions.cartridge import missing_notice, read_rom, write_rom
from sessions.fields import checked, member, numbered, read_as, read_field, write_field
from sessions.formats import VERSION
from sessions.hdf5 import Format, blaming
from sessions.patches import read_patch, stored_patch
from sessions.play import read_play, write_play
from sessions.session import Session
from sessions.studies import read_study, write_study

FORMAT = Format("vcs-workbench session", VERSION, "session")
SUFFIXES = (".h5", ".hdf5")
_CHIPS = tuple[ChipWork, ...]


@deferred_interrupt()
def save_session(
    session: Session,
    path: PathLike,
    *,
    embed_rom: bool = False,
    notify: Callable[[str], object] = lambda _notice: None,
) -> None:
    """Write a session as one HDF5 file. Any old file is replaced in one step, or left as it was.

    Ctrl+C takes effect once the file is safe.

    Args:
        session: The play and the studies.
        path: Usually ends in ".h5".
        embed_rom: Whether the ROM itself goes in. Otherwise only its name, hash and place do, unless it could
            not be found again, or lies beside its source or symbols and so may be built again.
        notify: Told why, if the ROM goes in unasked. A bundled one never does.

    Example:
        wb.save_session(wb.Session(task.rom, [wb.Study(task, [wb.Finding(explanation)])]), "pong.h5")
    """
    if not isinstance(session, Session):
        raise WorkbenchError(f"What is saved must be a Session, not a {type(session).__name__}.")
    rom, path, memory = session.rom, as_path(path), io.BytesIO()
    with FORMAT.writing(memory) as file:
        file.attrs["emulator_revision"] = REVISION
        notice = write_rom(file.create_group("rom"), rom, path, embed_rom)
        if rom.patch and not session.play and not session.studies:  # Nothing else would hold it.
            write_field(file["rom"], "patch", stored_patch(rom.patch))
        if session.play:
            write_play(file.create_group("play"), session.play, rom)
        if session.chips:
            write_field(file, "chips", checked(_CHIPS, tuple(session.chips), "/chips"))
        studies = file.create_group("studies")
        for index, study in enumerate(session.studies):
            write_study(studies.create_group(str(index)), study)
    write_atomically(path, memory.getvalue())
    if notice:
        notify(notice)


def load_session(path: PathLike, rom: Rom | PathLike | None = None) -> Session:
    """Open a session. Without its ROM, the stored results can still be viewed and scored.

    Args:
        path: A file of this release or of an earlier one.
        rom: By default the embedded one, the bundled game with its hash, the file that it was read from, or
            one of its name in the session's folder. It gets the scheme and game that it was saved with.

    Example:
        wb.save_session(wb.record("pong", frames=60), "pong.h5")
        task = wb.load_session("pong.h5").studies[0].task
    """
    path = as_path(path)
    with FORMAT.reading(path) as file:
        found = read_rom(member(file, "rom"), path, rom)
        play = read_play(file["play"], found) if "play" in file else None
        names = names_for(found, play) if play else None
        studies = [read_study(group, found, names) for group in numbered(file.get("studies", ()))]
        found = with_patch(found, read_patch(read_field(file["rom"], "patch", ()), found))
        with blaming(file.get("chips", file)):
            chips = read_as(_CHIPS, file, "chips", ())
        return Session(found, studies, tuple(_notices(file, found)), play, chips)


def holds_rom(path: PathLike) -> bool:
    """Whether a session that opens has its ROM inside."""
    with suppress(OSError), Path(path).open("rb") as stream, h5py.File(stream, "r") as file:
        return "rom/image" in file
    return False


def is_session(path: PathLike) -> bool:
    """Whether a path is meant as a session, by its name or by its first bytes."""
    with suppress(OSError, ValueError), Path(path).open("rb") as file:
        if file.read(8) == b"\x89HDF\r\n\x1a\n":
            return True
    return Path(path).suffix.lower() in SUFFIXES


def _notices(file: h5py.File, rom: Rom) -> Iterator[str]:
    if not rom.available:
        yield missing_notice(rom)
    if read_field(file, "emulator_revision") != REVISION:
        yield "This session was made by another revision of the emulator, so re-runs may differ."
