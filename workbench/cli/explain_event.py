"""What the `explain` command does with `--event`."""

from math import isnan
from pathlib import Path

from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.progress import Progress, part
from core.vcs.debugger.debugger import Debugger
from core.vcs.events.happenings import event_kind
from core.vcs.events.report import EventReport
from core.vcs.events.stretch import AHEAD, FOLLOWED
from sessions.session import Session
from workbench.cli.options import killed_by_interrupt
from workbench.cli.terminal import print_table, progress_bar
from workbench.comparison.naming import game_title
from workbench.figure.event import save_event_figure

_LONGEST_WAIT, _STRIDE = 18_000, 100
"""In frames: for how long seeded play waits for an event, and how often it looks."""


def show_event(
    session: Session, name: str, frame: int | None, seed: int, limits: dict[str, int], figure: Path | None
) -> None:
    """`limits` are keywords of `Debugger.explain_event`."""
    kind = None if name == "latest" else event_kind(name)
    with killed_by_interrupt(), progress_bar("Explaining") as progress:
        report = _report(session, kind, frame, seed, limits, progress)
    chart, game = report.chart(), game_title(session.rom)
    print(f"{game}. {report}")
    rows = [
        [name, *("?" if isnan(share) else f"{share:+.0%}" if share else "" for share in shares)]
        for name, shares in zip(chart.rows, chart.values, strict=True)
    ]
    print_table(("Frame", *chart.columns), rows, f"The {chart.measure}", text_columns=1)
    print(report.method)
    if figure is not None:
        save_event_figure(as_path(figure), report, game)
        print(f"Drawn to {figure}.")


def _report(
    session: Session,
    kind: str | None,
    frame: int | None,
    seed: int,
    limits: dict[str, int],
    progress: Progress,
) -> EventReport:
    if not session.has_rom:
        kept = session.play.event_reports if session.play and not limits else ()
        kept = tuple(it for it in kept if kind in (None, it.event.kind))
        if fitting := [it for it in kept if frame is None or it.event.frame <= frame]:
            return max(reversed(fitting), key=lambda it: it.event.frame)
        raise WorkbenchError(f"A new search needs the session's ROM (MD5 {session.rom.md5}): use --rom.")
    debugger = session.debugger(progress=part(progress, 0, 0.1))
    if not session.play:
        debugger.autoplay = seed
        frame = _play(debugger, kind, frame, part(progress, 0, 0.1))
    elif frame is not None and frame > (last := debugger.timeline.branch.frames):
        raise WorkbenchError(f"The session ends at frame {last:,}, before frame {frame:,}.")
    debugger.seek(debugger.timeline.branch.frames if frame is None else frame)
    event = debugger.chronicle.latest(kind, part(progress, 0.1, 0.2))
    report = None if limits else debugger.chronicle.report_on(event)
    return report or debugger.explain_event(event, **limits, progress=part(progress, 0.2, 1))  # type: ignore[arg-type]


def _play(debugger: Debugger, kind: str | None, frame: int | None, progress: Progress) -> int:
    """Up to the frame, or to the first such event, which is returned; and on, for the inputs that follow."""
    kinds = (kind,) if kind else ("life", "conceded", "point")
    stopped = debugger.run(frame or 0, progress=progress)
    while frame is None and not stopped and debugger.position.frame < _LONGEST_WAIT:
        progress(debugger.position.frame / _LONGEST_WAIT)
        stopped = debugger.run(_STRIDE)
        frame = next((event.frame for event in debugger.events(*kinds)), None)
    reached = debugger.position.frame
    debugger.run(FOLLOWED + max(AHEAD.values()))
    return reached if frame is None else min(frame, reached)
