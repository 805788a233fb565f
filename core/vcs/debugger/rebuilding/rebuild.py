"""Reading a ROM that has been built again, and telling where it first behaves differently."""

import copy
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.support.errors import WorkbenchError
from core.support.files import PathLike, read_text
from core.support.progress import Progress
from core.vcs.console.console import Console
from core.vcs.debugger.addresses import format_cell
from core.vcs.debugger.play import Play
from core.vcs.debugger.rebuilding.moves import Build, Moves
from core.vcs.debugger.symbols.symbols import Symbols, read_symbols, symbols_beside
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.timeline.edits import Position
from core.vcs.timeline.playhead import Playhead
from core.vcs.timeline.run import Run

_ERROR = re.compile(r"^\S.* \(\d+\): error: .*", re.MULTILINE)
_SAME_BUILD_SECONDS = 1


class Differences(NamedTuple):
    """The first frame at which two builds differ in each respect, or None.

    Where there are symbols, only the RAM that has names is compared, name by name.
    """

    picture: int | None = None
    scanlines: int | None = None
    ram: int | None = None
    cell: str = ""
    """One that differs at the frame `ram`."""

    def __str__(self) -> str:
        respects = ("the picture", "the number of scanlines", f"RAM ({self.cell})")
        found = sorted(
            (frame, what) for frame, what in zip(self[:3], respects, strict=True) if frame is not None
        )
        if not found:
            return "The new build gives the same pictures, scanlines and RAM."
        return f"First differences: {', '.join(f'{what} at frame {frame:,}' for frame, what in found)}."


@dataclass(frozen=True, eq=False)
class Rebuild:
    """What `Debugger.reload` found. As text, it is a report.

    Attributes:
        changed: Whether the ROM's bytes are others than before.
        differences: The first frames, on the present branch, of another `picture`, `scanlines` and `ram`.
        notices: What became of work that could not be carried over as it was.
        old_rom: The build before.
        old_play: All the work on it, for `Debugger.from_play` or a `Session`.
    """

    changed: bool
    differences: Differences
    notices: tuple[str, ...]
    old_rom: Rom
    old_play: Play = field(repr=False)

    @property
    def first_difference(self) -> int | None:
        """The first frame that differs in any respect."""
        return min((frame for frame in self.differences[:3] if frame is not None), default=None)

    def __str__(self) -> str:
        return " ".join(self.paragraphs())

    def paragraphs(self) -> list[str]:
        """The report, a sentence or two at a time."""
        if not self.changed:
            return ["The ROM is unchanged.", *self.notices]
        coverage = ["Coverage starts again, from the replay."] * bool(len(self.old_play.coverage.sightings))
        return [str(self.differences), *self.notices, *coverage]


class PatchesDoNotFit(WorkbenchError):
    """A new build has changed where there are patches."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"The new build cannot keep {count} patch{'es' * (count > 1)}, as its code has changed."
        )


def read_build(old: Rom, path: PathLike | None) -> Rom:
    """The ROM that is now in a file, by default the old one's, to be run as that was."""
    if not (path := path or old.path or old.former_path):
        raise WorkbenchError(f"The ROM of {old.name} came from no file; say which to load.")
    try:
        new = load_rom(path, **replace(old.inherited, scheme=None).keywords)
    except WorkbenchError:
        new = None  # The old scheme may yet make sense of it.
    if new is None or len(new.image) == len(old.image) or old.settings.scheme:
        try:
            new = load_rom(path, **old.inherited.keywords)
        except WorkbenchError:
            if new is None:
                raise
    _refuse_failed_build(old, new)
    settings = replace(old.settings, scheme=old.settings.scheme and new.scheme)
    return replace(new, name=old.name, settings=settings)


def _refuse_failed_build(old: Rom, new: Rom) -> None:
    """dasm leaves behind whatever it had assembled, which may pass for a ROM."""
    assert new.path is not None
    size = len(new.file_bytes)
    if size < min(len(new.image), len(old.file_bytes)):
        raise WorkbenchError(f"{new.path.name!r} has only {size:,} bytes, as if its build had failed.")
    listing, text = new.path.parent / f"{new.path.stem}.lst", ""
    with suppress(OSError, WorkbenchError):
        if listing.stat().st_mtime > new.path.stat().st_mtime - _SAME_BUILD_SECONDS:
            text = read_text(listing, "a listing", 4)
    if error := _ERROR.search(text.rpartition(" LEVEL 1 PASS ")[2]):
        raise WorkbenchError(f"The build failed: {error[0].strip().rstrip('.')}.")


def read_symbols_again(old: Build, rom: Rom) -> tuple[Symbols | None, tuple[str, ...]]:
    """A new build's symbols, and notices. They are None if the assembler has yet to write them."""
    was = old.symbols
    try:
        new = read_symbols(was.file, rom) if was.file and not was.came_with_rom else symbols_beside(rom)
    except WorkbenchError as error:
        new = Symbols(notices=(str(error),))
    if was and not new.file:
        return None, (
            *new.notices,
            "No new symbols were found, so names stay where they were until some are.",
        )
    if rom.md5 != old.rom.md5 and new == was and new.file and rom.path:
        with suppress(OSError):
            if new.file.stat().st_mtime_ns < rom.path.stat().st_mtime_ns:
                return None, (f"{new.file.name!r} is older than the ROM, so names stay where they were.",)
    return new, new.notices


def first_differences(
    old: tuple[Console, Run], new: tuple[Console, Run], moves: Moves, progress: Progress
) -> Differences:
    """Replay two runs of the same length side by side, each on a copy of its console."""
    heads = [(Playhead(copy.copy(console)), run) for console, run in (old, new)]
    one, other = (head.console for head, _ in heads)
    cells = {
        cell: to for cell in moves.named_cells or range(RAM_SIZE) if (to := moves.cell(cell)) is not None
    }
    here, there, found, frames = list(cells), list(cells.values()), Differences(), new[1].frames
    for frame in range(frames + 1):
        progress(frame / (frames + 1))
        for head, run in heads:
            head.go(run, Position(frame))
        if found.picture is None and not np.array_equal(one.screen, other.screen):
            found = found._replace(picture=frame)
        if found.scanlines is None and _scanlines(one) != _scanlines(other):
            found = found._replace(scanlines=max(frame - 1, 0))  # The count is that of the frame just played.
        if found.ram is None and (unequal := one.ram[here] != other.ram[there]).any():
            cell = here[int(unequal.argmax())]
            found = found._replace(ram=frame, cell=moves.name_of(cell) or format_cell(cell))
    return found


def _scanlines(console: Console) -> int:
    return int(console.save().chips["tia"]["line_count"][0])
