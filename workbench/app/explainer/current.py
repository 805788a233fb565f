"""The task that the explainer shows, and how it stands to the open game."""

from PySide6.QtCore import QObject, Signal

from core.study.results import Attribution
from core.study.study import Study
from core.vcs.debugger.names import Names as UsersNames
from core.vcs.debugger.play import names_for
from core.vcs.study.task import GameTask
from resources.labels import cell_names, known_names
from workbench.app.common.context import Context
from workbench.app.explainer.choices import Choices
from workbench.comparison.asking import TrackedOutput, moment_of
from workbench.comparison.naming import Names


class CurrentTask(QObject):
    """The study on show and the cause selected in it. Panels listen to its signals."""

    task_changed = Signal()
    """`task` and `study` are others, or None. In a running game, this comes many times a second."""
    changed = Signal()
    """Anything has changed: the task, results, problems or choices."""
    cause_selected = Signal()

    def __init__(self, context: Context, choices: Choices) -> None:
        super().__init__(context)
        self._context, self._choices = context, choices
        self.clear()

    def clear(self) -> None:
        self.study: Study | None = None
        self.tracked: TrackedOutput | None = None
        self.asked = False
        """Whether the user asked for it, rather than met it as the game moved on."""
        self.made_live = False
        """Whether it was made as the game ran, for a glimpse."""
        self.guest: Study | None = None
        """A leaderboard's or a unit's study, which the session keeps only if told to."""
        self.selected: int | None = None
        """A cause, by its place in the task."""
        self.given_answer: Attribution | None = None
        self.given_names: Names = {}

    @property
    def task(self) -> GameTask | None:
        return self.study.task if self.study else None

    @property
    def foreign(self) -> bool:
        """Whether the task is of another game than the open one."""
        session = self._context.session
        return self.task is not None and (
            session is None or session.rom.original.md5 != self.task.state.rom_md5
        )

    @property
    def in_debugger(self) -> bool:
        """Whether the debugger is at hand, and has the task's game."""
        return self._context.ready and not self.foreign

    @property
    def live(self) -> bool:
        """Whether tasks are following a running game, with a short horizon and no truth."""
        return self._context.playing and self._choices.following and not self.foreign

    @property
    def stale(self) -> bool:
        """Whether the task belongs to another frame than the one that the game is at."""
        if self.task is None or not self.in_debugger:
            return False
        debugger = self._context.debugger
        now = moment_of(debugger, 1).state if debugger.console.mid_frame else debugger.console.save()
        return self.task.state != now

    @property
    def expected(self) -> Attribution | None:
        """The answer that came with an opened task, for as long as that is what is asked."""
        return self.given_answer if self.given_answer and self.given_answer.task == self.task else None

    @property
    def names(self) -> Names:
        """The user's own names come before the game's labels."""
        task, users = self.task, self._users_names()
        labels = cell_names(task.rom.game_md5) if task else {}
        return {**labels, **self.given_names, **(users.cells() if users else {})}

    def source_of(self, cell: int) -> str:
        """Where a cell's name in `names` came from."""
        if (users := self._users_names()) and (source := users.source_of(cell)):
            return source
        known = known_names(self.task.rom.game_md5).get(cell) if self.task else None
        return known.source if known and cell not in self.given_names else "the opened task"

    def _users_names(self) -> UsersNames | None:
        session = self._context.session
        if self.in_debugger:
            return self._context.debugger.names
        return names_for(session.rom, session.play) if not self.foreign and session and session.play else None

    def select_cause(self, index: int | None) -> None:
        """A RAM cell is selected in the debugger too."""
        self.selected = index
        if self.task and index is not None and self.task.causes[index].kind == "ram" and not self.foreign:
            self._context.select_cell(self.task.causes[index].index)
        self.cause_selected.emit()
