"""The guided start: find the ball's cell, clamp it, and see methods beside the truth."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolBar

from core.support.progress import Progress, quiet
from core.vcs.debugger.debugger import Debugger
from core.vcs.study.outputs import ObjectX
from core.vcs.study.task import GameTask
from widgets.common.parts import GAP, MARGIN, button, label, row
from widgets.common.theme import bold
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell.documents import Documents
from workbench.comparison.fairness import FIRST_METHODS, OWN

_SETTING = "guide"
_GAME, _FRAME, _HORIZON = "pong", 120, 15
"""As in the tutorial: the ball is flying right."""
_FEW, _LONG_ENOUGH = 6, 150
_BESIDE_WORDS = 450


class GuideStep(NamedTuple):
    title: str
    words: str
    """`{cell}` stands for the address of the ball's cell."""
    offer: str
    accept: Callable[[], object]
    is_done: Callable[[Debugger], bool] = lambda _: False
    """So that the guide moves on, whether the user did the step or had it done."""


class Guide(QObject):
    def __init__(self, context: Context, documents: Documents) -> None:
        super().__init__(context)
        self._context, self._documents = context, documents
        self._steps = self._make_steps()
        self.step: int | None = None
        self._opening, self._cell, self._since = False, 0, 0
        self._task: GameTask | None = None
        self.title, self.words = label(), label(wrap=True)
        self.title.setFont(bold(self.title.font()))
        self.next = button("", "", self._accept)
        self.next.setProperty("role", "primary")
        self.skip = button("", "Help ▸ Guided start begins again", self.close)
        frame, layout = QFrame(), row(self.title, self.words, self.next, self.skip, gap=12, stretch=[0, 1])
        layout.setContentsMargins(MARGIN + GAP, GAP, GAP, GAP)
        frame.setObjectName("banner")
        frame.setLayout(layout)
        frame.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.bar = QToolBar("Guide", context.window, movable=False)
        self.bar.setObjectName("Guide")
        self.bar.addWidget(frame)
        self.bar.toggleViewAction().setVisible(False)
        context.window.addToolBarBreak(Qt.ToolBarArea.TopToolBarArea)
        context.window.addToolBar(Qt.ToolBarArea.TopToolBarArea, self.bar)
        self.bar.hide()
        context.actions.bind("guide", lambda: self._go_to(0))
        context.game_changed.connect(self._on_new_game)
        context.changed.connect(self._look)

    def offer(self) -> None:
        """Until it has once been taken or skipped."""
        if self._context.settings.value(_SETTING) is None:
            self._go_to(0)

    def close(self) -> None:
        self._context.settings.setValue(_SETTING, "seen")
        self.step, self._opening = None, False
        self.bar.hide()

    def stay_in_place(self) -> None:
        """A stored layout has its own idea of the toolbars."""
        window = self._context.window
        window.insertToolBarBreak(self.bar)
        # A toolbar does not ask how high wrapped text is.
        room = max(window.width() - _BESIDE_WORDS, 100)
        wrapped = self.words.fontMetrics().boundingRect(
            0, 0, room, 0, Qt.TextFlag.TextWordWrap, self.words.text()
        )
        self.words.setFixedHeight(max(wrapped.height(), 2 * self.words.fontMetrics().lineSpacing()))
        self.bar.setVisible(self.step is not None)

    def _make_steps(self) -> list[GuideStep]:
        context = self._context
        return [
            GuideStep(
                "New here?",
                "In two minutes, find Pong's ball in memory, hold it still, and test explanation methods "
                "against the truth.",
                "Start",
                self._start,
            ),
            GuideStep(
                "1 of 4: Find",
                "One of the 128 cells in RAM is the ball's x, and the ball is flying right. In Search, press "
                "Start. Play one frame with the full stop key, and press Rose to keep the cells that rose.",
                "Do it for me",
                lambda: context.do(_look_for_a_rise),
                lambda it: len(it.search.candidates) <= _FEW and self._cell in it.search.candidates,
            ),
            GuideStep(
                "2 of 4: Clamp",
                "The outlined cells all rise with the ball, so watching cannot tell which one moves it. "
                "Experiment: click {cell} and press Clamp, which holds it against the game's writes.",
                "Do it for me",
                self._clamp,
                lambda it: self._cell in it.clamps,
            ),
            GuideStep(
                "3 of 4: Run",
                "Press Run, and watch the ball.",
                "Do it for me",
                lambda: context.set_playing(True),
                lambda it: it.position.frame >= self._since + _LONG_ENOUGH,
            ),
            GuideStep(
                "4 of 4: Explain",
                "The ball no longer crosses the screen, so {cell} is a cause. The oracle makes such "
                "experiments on every cell, and so knows the truth. Do explanation methods find it?",
                "Compare them",
                self._explain,
            ),
            GuideStep(
                "Watching is not enough",
                "The truths are framed in blue, and the true effects are mostly ball_x, your cell. Occlusion "
                "experiments, as you did, and finds it. Tuning curves only watch, like your search, and "
                "credit cells that merely move along.",
                "Open the tutorial",
                self._read_on,
            ),
        ]

    def _go_to(self, place: int) -> None:
        self.step, step = place, self._steps[place]
        self._since = self._context.debugger.position.frame if self._context.ready else 0
        self.title.setText(step.title)
        self.words.setText(step.words.format(cell=f"${0x80 + self._cell:02X}"))
        self.next.setText(step.offer)
        self.skip.setText("Done" if step is self._steps[-1] else "Skip")
        self.stay_in_place()

    def _accept(self) -> None:
        if self.step is not None:
            self._steps[self.step].accept()

    def _look(self) -> None:
        if self.step and self._context.ready and self._steps[self.step].is_done(self._context.debugger):
            self._go_to(self.step + 1)

    def _start(self) -> None:
        self._documents.open(_GAME)
        self._opening = bool(self._context.worker.jobs)  # Not if the user would rather keep their work.

    def _on_new_game(self) -> None:
        opening, self._opening, session = self._opening, False, self._context.session
        if opening and session and session.rom.game.id == _GAME:
            self._context.worker.post(self._set_the_scene)  # Once the game has been set playing.
        elif self.step:
            self.close()

    def _set_the_scene(self) -> None:
        def play(debugger: Debugger, progress: Progress) -> GameTask:
            debugger.autoplay = 0
            debugger.run(_FRAME - debugger.position.frame, progress=progress)
            return GameTask(debugger.console, debugger.next_actions(_HORIZON), ObjectX("BL"))

        def begin(task: GameTask) -> None:
            self._task, self._cell = task, context.debugger.names.cell("ball_x")
            context.settings.setValue(_SETTING, "seen")
            context.workspace_requested.emit("Play")
            for id in ("screen", "ram", "search"):
                context.show_panel(id)
            context.changed.emit()
            self._go_to(1)

        context = self._context
        context.set_playing(False)
        context.borrow("Playing", play, begin)

    def _clamp(self) -> None:
        self._context.select_cell(self._cell)
        self._context.do(lambda it: it.clamp(self._cell))

    def _explain(self) -> None:
        def ask(_: object) -> None:
            assert self._task is not None
            self._context.changed.emit()
            explainer = Explainer.of(self._context)
            explainer.choices.methods, explainer.choices.claim = list(FIRST_METHODS), OWN
            explainer.open(self._task)
            self._go_to(len(self._steps) - 1)

        self._context.set_playing(False)
        self._context.borrow("Replaying", _go_back, ask)

    def _read_on(self) -> None:
        self.close()
        dialogs.show_manual(self._context, "docs/tutorial.md#compare-methods-with-the-truth")


def _go_back(debugger: Debugger, progress: Progress = quiet) -> None:
    debugger.seek(min(_FRAME, debugger.timeline.branch.frames), progress=progress)


def _look_for_a_rise(debugger: Debugger) -> None:
    """Afresh, in case the user has ruled the ball out."""
    _go_back(debugger)
    debugger.search.start()
    for _ in range(_HORIZON):
        if len(debugger.search.candidates) > _FEW:
            debugger.run(1)
            debugger.search.narrow("rose")
