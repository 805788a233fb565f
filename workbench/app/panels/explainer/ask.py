"""Where the output and the horizon are set, and kept tasks are found."""

from functools import lru_cache

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout

from core.study.causes import MAX_HORIZON
from core.vcs.hardware.machine import RAM_SIZE
from core.vcs.study import outputs
from core.vcs.study.outputs import GameOutput
from widgets.common.choices import NarrowChoice
from widgets.common.parts import STRETCH, fill, label, number_box, row, tool
from workbench.app.common.context import Context
from workbench.app.explainer.explainer import WORKSPACE
from workbench.app.panels.explainer.script import copy_as_python
from workbench.app.panels.panel import ExplainerPanel
from workbench.comparison.naming import output_name, study_titles


class AskPanel(ExplainerPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.outputs: list[GameOutput] = []
        self.output = NarrowChoice("The number to explain")
        self.kept = NarrowChoice("The tasks that the session keeps")
        self.keep = tool("", "Keep this task and its results in the session", "bookmark", checkable=True)
        self.horizon = number_box("How many frames later the output is read", MAX_HORIZON, suffix=" frames")
        self.live = QCheckBox("Live")
        self.live.setToolTip("Ask again whenever the game steps or plays")
        form = QGridLayout()
        lines = {
            "Output": row(self.output),
            "Horizon": row(self.horizon, STRETCH, self.live),
            "Kept": row(self.kept, self.keep),
        }
        for place, (name, line) in enumerate(lines.items()):
            form.addWidget(label(name, "muted"), place, 0)
            form.addLayout(line, place, 1)
        form.setColumnStretch(1, 1)
        form.setVerticalSpacing(3)
        fill(self.view, form, STRETCH)
        self.output.activated.connect(lambda at: self.questions.ask(self.outputs[at]))
        self.kept.activated.connect(lambda at: self.explainer.open(context.studies[at]))
        self.keep.clicked.connect(self.explainer.cache.keep)
        self.horizon.valueChanged.connect(self.questions.set_horizon)
        self.live.clicked.connect(self.questions.set_following)
        self.current.changed.connect(self._draw)
        self.current.task_changed.connect(self._look_ahead, Qt.ConnectionType.QueuedConnection)
        context.actions.bind("explain", self._bring_up)
        context.actions.bind("explain_cell", self._explain_cell)
        context.actions.bind("explain_sound", self._explain_sound)
        context.actions.bind("copy_python", lambda: copy_as_python(context))
        self.view.installEventFilter(self)

    def refresh(self) -> None:
        self._look_ahead()
        self.explainer.catch_up()
        self._draw()

    def start_afresh(self) -> None:
        """Without its ROM, a session has only its results."""
        if self.context.studies and not self.context.ready:
            self._bring_up()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Coming to the explainer pauses the game, since the truth needs it to stand still."""
        if event.type() == QEvent.Type.Show and not event.spontaneous():
            self.context.set_playing(False)
        return False

    def _bring_up(self) -> None:
        self.context.set_playing(False)
        self.context.workspace_requested.emit(WORKSPACE)

    def _look_ahead(self) -> None:
        """Only here: the other workspaces that show a task leave the game where it is."""
        if self.view.isVisible():
            self.questions.look_ahead_once()

    def _explain_cell(self) -> None:
        if (cell := self.context.selected_cell) is None:
            return self.context.notify("Select a cell in the RAM grid first.")
        self.context.set_playing(False)
        self.questions.ask(outputs.RamByte(cell), here=True)
        self._bring_up()

    def _explain_sound(self) -> None:
        """Go back by the horizon, so that the task ends at the sound that was on show."""

        def ask(_: object) -> None:
            self.context.changed.emit()
            self.questions.ask(outputs.Loudness(), here=True)
            self._bring_up()

        self.context.set_playing(False)
        start = max(self.context.debugger.position.frame - self.choices.horizon, 0)
        self.context.borrow("Replaying", lambda it, progress: it.seek(start, progress=progress), ask)

    def _draw(self) -> None:
        if not self.view.isVisible():
            return
        studies = self.context.studies
        task, names = self.current.task, self.current.names
        if self.horizon.value() != self.choices.horizon:
            self.horizon.setValue(self.choices.horizon)
        self.horizon.setSuffix(" frame" if self.choices.horizon == 1 else " frames")
        self.live.setChecked(self.choices.following)
        self.keep.setChecked(self.explainer.cache.is_kept)
        self.keep.setEnabled(task is not None and not self.current.foreign and not self.current.live)
        named = frozenset(names.items())
        self.outputs, texts = _outputs(task.output if task else None, self.questions.pointed, named)
        self.output.offer(texts, 0 if task else -1)
        titles = study_titles(studies, names)
        self.kept.offer(titles, studies.index(self.current.study) if self.current.study in studies else -1)


@lru_cache(1)
def _outputs(
    current: GameOutput | None, pointed: tuple[int, int] | None, named: frozenset[tuple[int, str]]
) -> tuple[list[GameOutput], list[str]]:
    """With their names: the current one, others at its spot, the whole game's, RAM, and collisions."""
    near, names = [current] if current else [], dict(named)
    if isinstance(current, outputs.Centroid):
        near += [axis(current.object, current.box) for axis in (outputs.ObjectX, outputs.ObjectY)]
    if pointed:
        near.append(outputs.Pixel(*pointed))
    cells = map(outputs.RamByte, sorted(range(RAM_SIZE), key=lambda cell: cell not in names))
    events = list(map(outputs.Event, outputs.EVENTS))
    whole = outputs.ChangedPixels(), outputs.GameScore(), *events[:2]
    sounds = [kind(channel) for channel in (None, 0, 1) for kind in (outputs.Loudness, outputs.Pitch)]
    offered = list(dict.fromkeys([*near, *whole, *sounds[:2], *cells, *sounds[2:], *events[2:]]))
    return offered, [output_name(each, names) for each in offered]
