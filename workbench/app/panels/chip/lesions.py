"""The lesions, and what becomes of the game with them, beside the healthy picture."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.chip.trials import MOST_FRAMES, try_lesions
from core.chip.work import LesionTrial, lesions_in_words
from resources.palettes import palette
from widgets.chip.shapes import DiePart
from widgets.chip.waveforms import Waveform, WaveformView
from widgets.common.choices import NarrowChoice
from widgets.common.parts import STRETCH, button, column, fill, hint, holder, label, number_box, row, tool
from widgets.common.screen_view import ScreenView, link_views, with_differences
from widgets.common.table import Table
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot
from workbench.app.panels.chip.bench import CPU, BenchPanel


class _TrialPicture(ScreenView):
    """No higher than its picture, which then stays close to its title."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setMaximumHeight(max(self.width() * 4 // 5, self.minimumHeight()))


class LesionsPanel(BenchPanel):
    """Each change of the lesions is tried at once, from the debugger's moment, and the result is kept."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._job = JobSlot(context.worker, self.bench.complain)
        self._chosen: LesionTrial | None = None
        self.table = Table({"Transistor": 10, "Stuck": 5}, "Click a transistor on the die to lesion it.")
        self.table.setToolTip("A click finds it on the die, and Delete heals it")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.frames = number_box("The frames to run", MOST_FRAMES, value=2, suffix=" frames")
        self.again = button("Try", "Run with and without the lesions, from the debugger's moment", self._try)
        self.heal = button("Heal all", "", lambda: self.bench.set_lesions({}))
        self.results = NarrowChoice("The results that the session keeps")
        self.forget = tool("", "Forget this result", "remove")
        self.differences = tool("Differences", "Mark the pixels that differ", checkable=True)
        self.verdict = label(wrap=True)
        self.screens = _TrialPicture(), _TrialPicture()
        self.waves = WaveformView(fitted=True), WaveformView(fitted=True)
        self._pages: list[QWidget] = [hint("The lesioned run will stand here, beside the healthy one.")]
        for lay_out, views in (row, self.screens), (column, self.waves):
            titled = zip(("Healthy", "Lesioned"), views, strict=True)
            pair = (column(label(t, "muted"), view, STRETCH, gap=2, stretch=[0, 1]) for t, view in titled)
            self._pages.append(holder(lay_out(*pair)))
        controls = column(row(self.frames, self.again), self.heal, STRETCH)
        chooser = row(self.results, self.differences, self.forget, stretch=[1])
        listed = row(self.table, controls, stretch=[1])
        fill(self.view, column(listed, chooser, self.verdict, *self._pages, stretch=[1, 0, 0, 3, 3, 3]))
        link_views(self.screens)
        self.differences.toggled.connect(lambda _: self.show_bench())
        self.table.row_clicked.connect(self._locate)
        self.table.row_deleted.connect(lambda place: self.bench.toggle_lesion(*self.bench.lesions[place]))
        self.results.activated.connect(self._choose)
        self.forget.clicked.connect(lambda: self.bench.keep(trials=self._others(self.trial)))
        self.bench.lesioned.connect(self._try)

    @property
    def trial(self) -> LesionTrial | None:
        """The one on show."""
        trials = self.bench.work.trials
        return self._chosen if self._chosen in trials else next(reversed(trials), None)

    def start_afresh(self) -> None:
        self._job.stop()

    def show_bench(self) -> None:
        bench, trial, trials = self.bench, self.trial, self.bench.work.trials
        self.table.show_rows(list(bench.lesions))
        self.frames.setVisible(bench.title == CPU)
        self.again.setEnabled(bool(bench.lesions and bench.origin))
        self.heal.setEnabled(bool(bench.lesions))
        self.results.offer(list(map(_title, trials)), trials.index(trial) if trial else -1)
        for part in self.results, self.forget:
            part.setVisible(trial is not None)
        self.differences.setVisible(bool(trial and trial.tv_format))
        self.verdict.setText("Running both chips…" if self._job.busy else str(trial or ""))
        page = 0 if trial is None or self._job.busy else 1 if trial.tv_format else 2
        for place, each in enumerate(self._pages):
            each.setVisible(place == page)
        if trial is None:
            return
        for run, screen, waves in zip((trial.healthy, trial.lesioned), self.screens, self.waves, strict=True):
            wrong = run != trial.healthy
            shown = [Waveform(pin, run[:, n], 1, wrong[:, n]) for n, pin in enumerate(trial.pins)]
            waves.show_waves(shown, first=1)
            if trial.tv_format:
                rgb, marks = palette(trial.tv_format)[run], self.differences.isChecked() and wrong.any()
                screen.show_image(with_differences(rgb, wrong) if marks else rgb, trial.tv_format)

    def _try(self) -> None:
        bench, frames = self.bench, self.frames.value()
        bench.take_over()
        origin, lesions, moment, title = bench.origin, dict(bench.lesions), bench.moment, bench.title
        self._job.stop()

        def keep(trial: LesionTrial) -> None:
            if bench.title == title:
                self._chosen = trial
                bench.keep(trials=(*self._others(trial), trial))
            self.show_bench()

        if origin and lesions:
            self._job.start(
                "Trying the lesions",
                lambda job: try_lesions(origin, lesions, frames, moment=moment, progress=job.progress),
                keep,
            )
        self.show_bench()

    def _others(self, trial: LesionTrial | None) -> tuple[LesionTrial, ...]:
        """All but it and its repeats."""
        return tuple(each for each in self.bench.work.trials if not (trial and _repeats(each, trial)))

    def _choose(self, place: int) -> None:
        self._chosen = self.bench.work.trials[place]
        self.show_bench()

    def _locate(self, place: int) -> None:
        if self.bench.netlist:
            self.bench.select(DiePart(self.bench.lesions[place][0], True), locate=True)


def _title(trial: LesionTrial) -> str:
    return lesions_in_words(trial.lesions) + f", from {trial.moment}" * bool(trial.moment)


def _repeats(one: LesionTrial, other: LesionTrial) -> bool:
    return len({(_title(it), it.healthy.tobytes(), it.lesioned.tobytes()) for it in (one, other)}) == 1
