"""Sessions made from seeded play."""

import os
from dataclasses import replace
from itertools import islice
from operator import eq
from pathlib import Path

from core.study.protocol import load_protocol
from core.study.study import Study
from core.support.checks import as_path, check_progress, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.support.progress import Progress, quiet
from core.vcs.console.actions import seeded_actions
from core.vcs.debugger.annotation.annotations import RomNotes
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.play import Play
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import RAM_CAUSES
from core.vcs.study.task import GameTask
from core.vcs.timeline.edits import EditKind, Position
from oracle.protocols import tasks_of
from sessions.file import load_session
from sessions.session import Session

MOST_FRAMES, MOST_SEED = 1_000_000, 2**32 - 1


def record(
    game: PathLike | bytes | Rom, frames: int = 600, seed: int = 0, *, progress: Progress = quiet
) -> Session:
    """Play random actions, starting again at game over, and set the standard protocol's tasks at the end.

    Args:
        game: A game's id, a path, a ROM's bytes or a `Rom`.
        frames: How long to play, up to 1,000,000.
        seed: Picks the actions and the tasks' outputs.
        progress: Told the share done.

    Returns:
        A session with the play and the tasks, and no results yet. Its notices say if the game jammed.

    Example:
        task = wb.record("pong", frames=100, seed=3).studies[0].task
    """
    check_progress(progress)
    frames = whole_number(frames, "The number of frames", 0, MOST_FRAMES)
    protocol = replace(load_protocol(), seed=whole_number(seed, "The seed", 0, MOST_SEED))
    debugger = Debugger(game)
    debugger.autoplay = seed
    notices = [*debugger.names.symbols.notices]
    if stop := debugger.run(frames, progress=progress):  # With no breakpoints, only a JAM stops it.
        notices.append(f"{stop.message} The play ends before that.")
        debugger.seek(frames := debugger.position.frame)
    if debugger.console.game_over:
        debugger.reset_game()
    next_actions = islice(seeded_actions(debugger.rom.game, seed), frames, frames + protocol.horizon)
    tasks = tasks_of(protocol).at(GameTask(debugger.console, next_actions))
    return Session(debugger.rom, [Study(task) for task in tasks], tuple(notices), play=debugger.export())


def restart_note(task: GameTask, played: int) -> str | None:
    """Why a task that was set after so many frames of play is at a lower frame, if it is."""
    if (restart := played - task.state.frame) <= 0:
        return None
    return (
        f"The game was started again at frame {restart} of the play, and a task counts from there: "
        f"its frame {task.state.frame} is the play's frame {played}."
    )


def check_replaceable(path: Path) -> None:
    """Refuse to lose a file, unless it holds no more than `record` can make again."""
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 (It never raises.)
        return
    way_out = "choose another name, or give --force to replace it"
    try:
        session = load_session(path)
    except WorkbenchError:
        raise WorkbenchError(f"{str(path)!r} exists, and does not open as a session; {way_out}.") from None
    play = session.play
    if session.chips or not (play and _only_played(play, session.rom) and _only_default_tasks(session, play)):
        raise WorkbenchError(f"The session {str(path)!r} holds work that would be lost; {way_out}.")


def check_wav_target(path: Path, session: Path, frames: int, force: bool) -> None:
    """Before the play, which may be long. Only a WAV file is replaced unasked."""
    if not frames:
        raise WorkbenchError("With --frames 0 there is no sound for --wav.")
    if os.path.realpath(path) == os.path.realpath(session):
        raise WorkbenchError("--wav and --out name the same file.")
    if not force and path.suffix.lower() != ".wav" and os.path.lexists(path):
        raise WorkbenchError(
            f"{str(path)!r} exists, and is not named as a WAV file; give --force to replace it."
        )


def check_source_target(path: Path, others: list[Path | None], force: bool) -> None:
    """A source that exists may have been worked on, so none is replaced unasked."""
    if any(other and os.path.realpath(path) == os.path.realpath(as_path(other)) for other in others):
        raise WorkbenchError("--source names the same file as another option.")
    if not force and os.path.lexists(path):
        raise WorkbenchError(f"{str(path)!r} exists; give --force to replace it.")


def _only_played(play: Play, rom: Rom) -> bool:
    if play.rom_notes != RomNotes():
        return False
    branch, *others = play.branches
    marks = (play.bookmarks, play.names, play.notes, play.watched, play.breakpoints, play.search[1:])
    if others or any(marks) or play.event_reports or play.autoplay is None or play.autoplay > MOST_SEED:
        return False
    untouched = not play.has_chosen_symbols and (
        not rom.available or play.start == Debugger(rom).timeline.start
    )
    return (
        untouched
        and play.position in (Position(len(branch.actions)), Position(len(branch.actions) - 1))  # At a JAM.
        and all(edit.kind is EditKind.RESET for edit in branch.edits)
        and all(map(eq, branch.actions, seeded_actions(rom.game, play.autoplay)))
    )


def _only_default_tasks(session: Session, play: Play) -> bool:
    """Without the ROM, as after a cartridge was built again, their outputs cannot be checked."""
    if any(
        each.findings or each.marked or each.truths or each.effects or each.footprints
        for each in session.studies
    ):
        return False
    protocol, frames = replace(load_protocol(), seed=play.autoplay or 0), play.position.frame
    actions = tuple(
        islice(seeded_actions(session.rom.game, protocol.seed), frames, frames + protocol.horizon)
    )
    tasks = [study.task for study in session.studies]
    if any((task.actions, task.causes) != (actions, RAM_CAUSES) for task in tasks):
        return False
    if not tasks or not session.has_rom:
        return True
    defaults = tasks_of(protocol).at(GameTask(session.debugger().console, actions))
    return all(task in defaults for task in tasks)
