"""The events of the open game, found while it plays or rests, and the job that explains one."""

from typing import Self

from PySide6.QtCore import QObject, QTimer, Signal

from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.events.explaining import explain_stretch
from core.vcs.events.happenings import GameEvent
from core.vcs.events.report import EventReport
from core.vcs.events.stretch import BACK
from workbench.app.common.context import Context
from workbench.app.common.worker import JobProblem, JobSlot

WORKSPACE = "Events"
_FRAMES_AT_ONCE = 32
_PLAYING_WAIT, _RESTING_WAIT = 50, 2
"""Milliseconds between looks for events."""


class Inquiry(QObject):
    """A window has one: get it with `Inquiry.of(context)`."""

    found = Signal()
    """`events` has grown, or is another branch's."""
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._slot = context, JobSlot(context.worker, self._fail)
        self._looking = QTimer(self, singleShot=True)
        self._looking.timeout.connect(self._look)
        self.asked: GameEvent | None
        self.report: EventReport | None
        """That on the event that was asked about, once it has arrived."""
        self._start_afresh()
        context.game_changed.connect(self._start_afresh)
        context.changed.connect(self._look_soon)
        context.ready_changed.connect(lambda _: self._keep())
        context.actions.bind("explain_event", self.explain_latest)

    @classmethod
    def of(cls, context: Context) -> Self:
        return context.findChild(cls) or cls(context)

    @property
    def busy(self) -> bool:
        return self._slot.busy

    def explain(self, event: GameEvent) -> None:
        """Go to an event and show why it happened, from the session if that knows."""
        context = self._context
        if not context.ready:
            return
        context.workspace_requested.emit(WORKSPACE)
        if context.ready and (kept := context.debugger.chronicle.report_on(event)):
            self.show(kept)
        else:
            self._search(event)
        context.seek(event.frame)

    def explain_latest(self) -> None:
        self._context.set_playing(False)
        self._context.borrow(
            "Looking for events", lambda it, progress: it.chronicle.latest(None, progress), self.explain
        )

    def search_again(self, back: int, ahead: int, player: int) -> None:
        """For the event on show, on the branch where it happened."""
        report, event = self.report, self.asked
        if event is None or not self._context.ready:
            return

        def go_there(debugger: Debugger, progress: Progress) -> None:
            if report and (real := debugger.chronicle.real_branch(report)):
                debugger.seek(event.frame, real, progress=progress)
            debugger.events(progress=progress)

        def search(_: object) -> None:
            self._context.changed.emit()
            self._search(event, back, ahead, player)

        self._context.set_playing(False)
        self._context.borrow("Replaying", go_there, search)

    def show(self, report: EventReport) -> None:
        self._slot.stop()
        self.asked, self.report, self.problem = report.event, report, ""
        self.changed.emit()

    def watch_escape(self) -> None:
        """Put the escape beside the real play, at the frame where they part."""
        report = self.report

        def go_there(debugger: Debugger, progress: Progress) -> None:
            if not (report and report.escape and (branch := debugger.chronicle.escape_branch(report))):
                raise WorkbenchError("The play in which this happened is no longer on the timeline.")
            debugger.seek(report.escape.frame, branch, progress=progress)

        def arrive(_: object) -> None:
            self._context.changed.emit()
            self._context.workspace_requested.emit("Compare")
            self._context.notify("The escape begins here, beside the real play. Run or step to watch it.")

        self._context.set_playing(False)
        self._context.borrow("Replaying", go_there, arrive)

    def _start_afresh(self) -> None:
        self._slot.stop()
        session = self._context.session
        self.events: list[GameEvent] = []
        self._count, self._unkept = 0, list[EventReport]()
        self.reports = list(session.play.event_reports) if session and session.play else []
        self.report = self.reports[-1] if self.reports else None
        self.asked, self.problem = self.report.event if self.report else None, ""
        self.found.emit()
        self.changed.emit()

    def _look_soon(self) -> None:
        if not self._looking.isActive():
            self._looking.start(_PLAYING_WAIT if self._context.playing else _RESTING_WAIT)

    def _look(self) -> None:
        if not self._context.ready:
            return
        log = self._context.debugger.chronicle.log
        if not log.catch_up(_FRAMES_AT_ONCE):
            self._look_soon()
        if log.found is not self.events or len(self.events) != self._count:
            self.events, self._count = log.found, len(log.found)
            self.found.emit()

    def _search(self, event: GameEvent, back: int = BACK, ahead: int | None = None, player: int = 1) -> None:
        self._slot.stop()
        self.asked, self.report, self.problem = event, None, ""
        try:
            debugger = self._context.debugger
            stretch = debugger.chronicle.stretch(event, back, ahead, player)
        except WorkbenchError as error:
            return self._fail(JobProblem(str(error)))
        names = debugger.chronicle.names(debugger.names.cells())
        self._slot.start(
            "Explaining the event", lambda job: explain_stretch(stretch, names, job.progress), self._arrive
        )
        self.changed.emit()

    def _arrive(self, report: EventReport) -> None:
        self._unkept.append(report)
        self._keep()
        self.show(report)

    def _keep(self) -> None:
        """A report that arrives while the debugger is lent out waits for it."""
        if self._unkept and self._context.ready:
            chronicle, arrived, self._unkept = self._context.debugger.chronicle, self._unkept, []
            for report in arrived:
                chronicle.keep(report)
                chronicle.escape_branch(report)
            self.reports = list(chronicle.reports)
            self._context.changed.emit()
            self.changed.emit()

    def _fail(self, problem: JobProblem) -> None:
        self.problem = problem.text
        self.changed.emit()
