"""Which task to show: what the user asks about, and at which moment of the game."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from core.study.study import Study
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.study.outputs import Centroid, ChangedPixels, GameOutput
from core.vcs.study.task import GameTask
from workbench.app.common.context import Context
from workbench.app.explainer.answers import Answers
from workbench.app.explainer.choices import Choices
from workbench.app.explainer.current import CurrentTask
from workbench.comparison import asking

LIVE_HORIZON = 2


class Questions(QObject):
    came_back = Signal()
    """From a task of another game, to the open one."""

    def __init__(self, context: Context, choices: Choices, current: CurrentTask, answers: Answers) -> None:
        super().__init__(context)
        self._context, self._choices, self._current, self._answers = context, choices, current, answers
        self.clear()

    def clear(self) -> None:
        self.pointed: tuple[int, int] | None = None
        """The pixel that was last clicked."""
        self.place: tuple | None = None
        """Where the game was when the question was asked; None until there is one."""
        self._wanted: asking.TrackedOutput | None = None
        self._moment: GameTask | None = None
        self._looked_ahead = False

    @property
    def left_behind(self) -> bool:
        """Whether the game has moved on since the task was asked or opened."""
        return self.place != self._here()

    @property
    def absent(self) -> GameOutput | None:
        """The output that was asked for, while its object is off screen and another stands in for it."""
        task, wanted = self._current.task, self._wanted and self._wanted.output
        return wanted if task and type(task.output) is not type(wanted) else None

    @property
    def waiting(self) -> bool:
        """Whether something stands in for an object: the one asked for, or any that moves."""
        return self._current.task is not None and (self._wanted is None or self.absent is not None)

    def catch_up(self) -> None:
        """Ask the question again if the game has moved on, or a first one if there is none."""
        if self.place is None:
            self.ask_here()
        elif self._current.in_debugger and self._choices.following and self.left_behind:
            keeping_pace = self._current.live and self._answers.busy and self.place[0]
            if not keeping_pace:  # Live work is never overtaken.
                self.ask_here()

    def ask_here(self, asked: bool = False) -> None:
        """Ask the same question at the frame that the game is at."""
        if self._context.ready:
            tracked, moment = None if self._current.foreign else self._wanted, self._moment_here()
            self._ask(lambda: asking.asked_again(tracked, moment), asked, may_stand_in=True)

    def ask(self, output: GameOutput, here: bool = False) -> None:
        """Make something else the output, at the task's moment or `here`, where the game is."""
        if moment := self._moment_here() if here and self._context.ready else self._moment:
            sprite = self._current.tracked.sprite if self._current.tracked else None
            same = sprite and sprite.object == getattr(output, "object", "")
            self._ask(lambda: asking.TrackedOutput(output, sprite if same else None).task(moment), asked=True)

    def ask_at(self, x: int, y: int, seen_in: GameTask | None = None) -> None:
        """Ask about the sprite or the pixel at a place on the last screen of a task, by default this one."""
        if moment := self._moment:
            self.pointed = x, y
            self._ask(lambda: asking.output_at(seen_in or moment, x, y).task(moment), asked=True)

    def ask_as_in(self, study: Study) -> None:
        """Ask a study's own question, at its own moment."""
        self._moment, self.place = study.task, self._here()
        self._ask(lambda: study.task, asked=True, study=study)

    def skip_ahead(self) -> None:
        """Play on until the object that is waited for is on screen."""
        wait = partial(asking.frames_to_wait, self._wanted, horizon=self._choices.horizon)
        self._context.travel(
            "Looking ahead", lambda it, progress: it.run(wait(it, progress=progress), progress=progress)
        )

    def look_ahead_once(self) -> None:
        """If nothing is in play for the first question, go on to where something is."""
        context, horizon = self._context, self._choices.horizon
        first = self.place is None and not context.studies  # Then no work is spent on a frame that is left.
        if self._looked_ahead or not (first or self._current.task) or not context.ready or context.playing:
            return
        self._looked_ahead, start = True, context.debugger.position
        if start.instruction or context.debugger.breakpoints.armed:  # The user is debugging this moment.
            return

        def look(debugger: Debugger, progress: Progress) -> int:
            debugger.run(frames := asking.frames_to_first_object(debugger, horizon, progress))
            return frames

        def arrive(frames: int) -> None:
            if frames and not self._current.asked:
                self._wanted = None
                context.changed.emit()
                context.notify(
                    f"Nothing was in play at frame {start.frame:,}, so the game went on {frames} frames."
                )

        context.borrow("Looking ahead", look, arrive, patience=0)  # The workspace is still being built.

    def set_horizon(self, frames: int) -> None:
        choices, current = self._choices, self._current
        if frames == choices.horizon:
            return
        choices.horizon, task, tracked = frames, current.task, current.tracked
        if task and tracked and (current.stale or current.foreign or choices.aside) and not current.live:
            self._moment = moment = asking.with_horizon(task, frames)
            self._ask(lambda: tracked.task(moment), asked=True, may_stand_in=self.waiting)
        else:
            self.ask_here(asked=not current.live)

    def set_following(self, following: bool) -> None:
        self._choices.following = following
        if following and self._current.stale:
            self.ask_here()
        self._current.changed.emit()

    def _ask(
        self,
        make: Callable[[], GameTask],
        asked: bool,
        study: Study | None = None,
        may_stand_in: bool = False,
    ) -> None:
        """A task that is `asked` is kept. A stand-in gives way to the object as soon as that is back."""

        def show(task: GameTask, tracked: asking.TrackedOutput) -> None:
            stands_in = isinstance(task.output, ChangedPixels) or not (
                self._wanted or isinstance(task.output, Centroid)
            )
            if not (may_stand_in and stands_in):
                self._wanted = tracked
            self._answers.show(task, tracked, asked, study)

        self._looked_ahead |= asked
        self._answers.make_task(make, show)

    def _here(self) -> tuple:
        """Differs whenever the game's present does. It starts with whether the game is followed live."""
        if not self._context.ready:
            return (False,)
        debugger = self._context.debugger
        return self._current.live, debugger.timeline.branch.version, debugger.position

    def _moment_here(self) -> GameTask:
        choices, debugger = self._choices, self._context.debugger
        if self._moment and self._moment.state.rom_md5 != debugger.rom.original.md5:  # Shown yet or not.
            self.came_back.emit()
        if choices.aside:
            choices.restore()
            self._answers.results.clear()
        horizon = min(choices.horizon, LIVE_HORIZON) if self._current.live else choices.horizon
        self.place, self._moment = self._here(), asking.moment_of(debugger, horizon, self._context.joystick)
        return self._moment
