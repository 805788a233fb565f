"""The strip under the panels: the timeline, its branches and bookmarks, and undo."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from core.vcs.debugger.debugger import Debugger
from core.vcs.timeline.edits import EditKind, Position
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.parts import action_button, plain_menu_text, row
from widgets.common.theme import mono_font
from widgets.shell.timeline_bar import TimelineBar, TimelineMark
from workbench.app.common.context import Context
from workbench.app.explainer.inquiry import Inquiry
from workbench.app.shell.player import FRAME_RATE

_CATCH_UP_FRAMES = 16
_EVERY = 4


class Transport(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, actions = context, context.actions
        self._marked: object = None
        self._bookmarked: Position | None = None
        self._turn = 0
        self._wanted: int | None = None
        self.view, self.bar, self._clock = QWidget(), TimelineBar(), Readout(Qt.AlignmentFlag.AlignRight)
        self._clock.setFont(mono_font())
        self._clock.setFixedWidth(self._clock.fontMetrics().horizontalAdvance("0") * 24)
        self._clock.setToolTip("The frame, the last frame, and the time played")
        self.branches = Choice("The branch on show. An edit in the past makes a new one.")
        back, on, mark = (action_button(actions[id]) for id in ("rewind", "unwind", "bookmark"))
        self.view.setLayout(row(back, on, mark, self.bar, self._clock, self.branches))
        self.view.setEnabled(False)
        # An edit in the past leaves later frames to replay; doing so while idle keeps scrubbing quick.
        self._idle = QTimer(self, singleShot=True, interval=10)
        self._idle.timeout.connect(self._catch_up)

        inquiry = Inquiry.of(context)
        inquiry.found.connect(lambda: self.bar.show_events(inquiry.events))
        self.bar.event_clicked.connect(inquiry.explain)
        self.bar.frame_requested.connect(self._scrub)
        self.branches.activated.connect(self._switch)
        actions.bind("rewind", lambda: self._skip(-1))
        actions.bind("unwind", lambda: self._skip(1))
        actions.bind("start", lambda: context.seek(0))
        actions.bind("end", lambda: context.seek(context.debugger.timeline.branch.frames))
        actions.bind("bookmark", lambda: context.do(self._bookmark))
        actions.bind("last_bookmark", self._return_to_bookmark)
        actions.bind("undo", lambda: context.travel("Undoing", lambda it, _: it.undo()))
        actions.bind("redo", lambda: context.travel("Redoing", lambda it, _: it.redo()))
        actions.bind("remove_branch", lambda: context.do(lambda it: it.timeline.remove(it.timeline.branch)))
        context.ready_changed.connect(self._allow)
        context.changed.connect(self._refresh)
        context.game_changed.connect(lambda: self._scrub(None))

    def _allow(self, ready: bool) -> None:
        """The track stays live while the console is busy, so that a drag is not cut short."""
        self.view.setEnabled(self._context.has_game)
        self.branches.setEnabled(ready)
        if ready and self._wanted is not None:
            QTimer.singleShot(0, self, lambda: self._scrub(self._wanted))

    def _scrub(self, frame: int | None) -> None:
        self._wanted = None if self._context.ready else frame
        if self._context.ready and frame is not None:
            self._context.seek(frame)

    def _skip(self, seconds: int) -> None:
        debugger = self._context.debugger
        self._context.seek(debugger.position.frame + seconds * FRAME_RATE[debugger.console.tv_format])

    def _switch(self, index: int) -> None:
        self._context.travel(
            "Replaying", lambda it, progress: it.switch_to(it.timeline.branches[index], progress=progress)
        )

    def _bookmark(self, debugger: Debugger) -> None:
        self._bookmarked = debugger.bookmark().position
        self._context.notify(f"Bookmarked frame {self._bookmarked.frame:,}. Name it under Events.")

    def _return_to_bookmark(self) -> None:
        places = [mark.position for mark in self._context.debugger.bookmarks]
        if places:
            self._context.seek(next((place for place in places if place == self._bookmarked), places[-1]))
        else:
            self._context.notify("There are no bookmarks yet.")

    def _catch_up(self) -> None:
        context = self._context
        if context.ready and not context.playing and not context.debugger.timeline.catch_up(_CATCH_UP_FRAMES):
            self._idle.start()

    def _refresh(self) -> None:
        context, self._turn = self._context, self._turn + 1
        if not context.ready or (context.playing and self._turn % _EVERY):
            return
        debugger, actions = context.debugger, context.actions
        timeline, branch, frame = debugger.timeline, debugger.timeline.branch, debugger.position.frame
        minutes, seconds = divmod(frame // FRAME_RATE[debugger.console.tv_format], 60)
        self.bar.show_position(frame, branch.frames)
        self._clock.show_text(f"{frame:,} / {branch.frames:,}  {minutes}:{seconds:02}")
        marked = (branch, branch.edits, list(debugger.bookmarks), list(timeline.branches), debugger.rebuild)
        if marked != self._marked:
            self._marked = marked
            self._show_marks(debugger)
        for id, title in (("undo", timeline.undo_title), ("redo", timeline.redo_title)):
            actions[id].setEnabled(title is not None)
            actions[id].setText(id.capitalize() + (f": {plain_menu_text(title)}" if title else ""))
        actions["remove_branch"].setEnabled(branch.parent is not None)
        if not context.playing and branch.replayed < branch.frames:
            self._idle.start()

    def _show_marks(self, debugger: Debugger) -> None:
        timeline, branch = debugger.timeline, debugger.timeline.branch
        marks = [TimelineMark(mark.position.frame, "bookmark", mark.name) for mark in debugger.bookmarks]
        for edit in branch.edits:
            held = edit.kind in (EditKind.CLAMP, EditKind.RELEASE)
            marks.append(TimelineMark(edit.position.frame, "clamp" if held else "poke", str(edit)))
        if debugger.rebuild and (frame := debugger.rebuild.first_difference) is not None:
            marks.append(TimelineMark(frame, "poke", "The new build first differs here"))
        self.bar.show_marks(marks, branch.fork.frame if branch.parent else None)
        self.branches.clear()
        self.branches.addItems([each.name for each in timeline.branches])
        self.branches.setCurrentIndex(timeline.branches.index(branch))
