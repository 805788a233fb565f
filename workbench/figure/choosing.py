"""From the options of a command to a study."""

from collections.abc import Callable

from core.study.protocol import Protocol
from core.study.study import Study
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.names import Names
from core.vcs.debugger.play import names_for
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.study import outputs
from core.vcs.study.own import OWN_CODE
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.task import GameTask
from oracle.protocols.seeded_tasks import live_moment
from sessions.file import is_session, load_session
from sessions.session import Session
from workbench.comparison import asking

_FORMS = (
    "ram:CELL, x:OBJECT, y:OBJECT, sprite:X,Y, pixel:X,Y, region:X,Y,W,H, event:NAME, loudness[:CHANNEL], "
    "pitch[:CHANNEL], score or changed"
)


def open_target(target: str, rom: str | None, load: Callable[[str], Rom] = load_rom) -> Session:
    if rom is not None and not is_session(target):
        raise WorkbenchError(f"--rom gives the ROM of a session, and {target!r} is not one.")
    session = load_session(target, rom) if is_session(target) else Session(load(target))
    session.notices += names_of(session).symbols.notices
    return session


def names_of(session: Session) -> Names:
    return names_for(session.rom, session.play)


def choose_study(
    session: Session,
    protocol: Protocol,
    *,
    number: int | None,
    frame: int | None,
    horizon: int | None,
    output: str | None,
    progress: Progress,
) -> Study:
    """A session's own study, by default its last, with whatever the other options change."""
    if number is not None and frame is not None:
        raise WorkbenchError("A kept task has its own frame, so give either --task or --frame.")
    if number is not None and number > len(session.studies):
        raise WorkbenchError(
            f"There is no task {number}: the number of kept tasks is {len(session.studies)}."
        )
    kept = session.studies[(number or 0) - 1] if session.studies and frame is None else None
    if kept and horizon is None and output is None:
        return kept
    if not session.has_rom:
        raise WorkbenchError(f"A new task needs the session's ROM (MD5 {session.rom.md5}): use --rom.")
    moment = kept.task if kept else _moment(session, protocol, frame, horizon or protocol.horizon, progress)
    if horizon is not None:
        moment = asking.with_horizon(moment, horizon)
    if output is not None:
        task = _read_output(output, moment, names_of(session)).task(moment)
    else:
        task = (asking.track_output(kept.task) if kept else asking.default_output(moment)).task(moment)
    _ = task.y  # An output that cannot be read is refused before any method runs.
    return next((each for each in session.studies if each.task == task), Study(task))


def inputs_from(session: Session, task: GameTask, count: int) -> list[int] | None:
    """Those that follow a task's start in the session's play; None if the play does not pass through it."""
    if not (session.play and session.has_rom):
        return None
    debugger = session.debugger()
    debugger.seek(min(task.state.frame, debugger.timeline.branch.frames))
    there = debugger.console.save() == task.state
    return [*task.actions, *debugger.next_actions(task.horizon + count)[task.horizon :]] if there else None


def _moment(
    session: Session, protocol: Protocol, frame: int | None, horizon: int, progress: Progress
) -> GameTask:
    if session.play:
        debugger = session.debugger(progress=progress)
        if frame is not None and frame > (last := debugger.timeline.branch.frames):
            raise WorkbenchError(f"The session ends at frame {last:,}, before frame {frame:,}.")
        if frame is not None:
            debugger.seek(frame, progress=progress)
    elif frame is None:
        return live_moment(session.rom, protocol, 0)
    else:
        debugger = Debugger(session.rom)
        debugger.autoplay = protocol.seed
        if debugger.run(frame, progress=progress):
            raise WorkbenchError(
                f"Frame {frame:,} is never reached: a JAM halts the CPU by frame {debugger.position.frame:,}."
            )
    return asking.moment_of(debugger, horizon)


def _read_output(text: str, moment: GameTask, names: Names) -> asking.TrackedOutput:
    kind, _, rest = (part.strip() for part in text.partition(":"))
    parts = [part.strip() for part in rest.split(",") if rest]
    numbers = (
        [int(part) for part in parts] if all(part.isdecimal() and len(part) < 10 for part in parts) else []
    )
    output: outputs.GameOutput
    match kind.lower(), numbers or parts:
        case "sprite", [int(x), int(y)]:
            return asking.output_at(moment.replace(output=outputs.Pixel(x, y)), x, y)
        case "pixel", [int(x), int(y)]:
            output = outputs.Pixel(x, y)
        case "region", [int(x), int(y), int(width), int(height)]:
            output = outputs.Region(x, y, width, height)
        case "ram", [_, *_]:
            output = outputs.RamByte(names.cell(rest))
        case "x" | "y" as axis, [_]:
            output = (outputs.ObjectX if axis == "x" else outputs.ObjectY)(rest.upper())
        case "event", [_]:
            output = outputs.Event(rest)
        case "score", []:
            output = outputs.GameScore()
        case "changed", []:
            output = outputs.ChangedPixels()
        case _ if (OwnOutput.kind, text) in OWN_CODE:
            output = OwnOutput(text)
        case "loudness" | "pitch" as quality, [] | [int()]:
            output = (outputs.Loudness if quality == "loudness" else outputs.Pitch)(*numbers)
        case _:
            raise WorkbenchError(f"Cannot read the output {text!r}: write {_FORMS}.")
    return asking.TrackedOutput(output)
