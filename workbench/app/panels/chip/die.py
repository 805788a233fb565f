"""The die and the controls that step it; or, with no netlist, the ways to get one."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QStackedWidget, QWidget

from core.chip.coupled import ConsoleChip
from core.chip.demos import DEMOS
from core.chip.execution import ChipExecution
from core.chip.visual6502 import CREDIT
from core.vcs.hardware.machine import CYCLES_PER_LINE
from widgets.chip.die_view import DieView, Marks
from widgets.chip.shapes import DiePart
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, button, column, fill, holder, label, plain_tip, row, tool
from widgets.common.theme import bold, mono_font, set_icon, small_font, theme
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.panels.chip.bench import CPU, BenchPanel
from workbench.app.panels.chip.naming import describe, node_name

_SPEEDS = {"2 /s": (500, 1), "10 /s": (100, 1), "60 /s": (16, 1), "3,000 /s": (16, 49)}
"""Milliseconds between two pictures, and the half-cycles."""
_CLICKS = {"Stick off": "off", "Stick on": "on", "Inspect": None}
_HOW = "Click a transistor to lesion it, or a wire to watch it. The wheel zooms."
_SHORT_CREDIT = "Netlist: www.visual6502.org, © Greg James, Brian and Barry Silverman, CC BY-NC-SA 3.0"


def credit_line() -> QWidget:
    """For wherever the 6502's die is shown."""
    made = label(_SHORT_CREDIT, "muted", wrap=True)
    made.setFont(small_font())
    made.setToolTip(plain_tip(CREDIT))
    return made


class DiePanel(BenchPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        bench, self.die = self.bench, DieView()
        self.netlists = Choice("The netlist", {title: title for title in (CPU, *DEMOS)})
        self.run = tool("", "Run the chip, or pause it", "play", checkable=True)
        self.speed = Choice("Half-cycles a second", _SPEEDS)
        self.speed.setCurrentIndex(1)
        self.restart = tool("", "Back to where the chip took over", "rewind")
        self.half_step = tool("½", "Step the chip by half a cycle")
        self.instruction = tool("", "Step the chip by an instruction", "instruction")
        self.frame = tool("", "Run the chip to the end of the frame", "frame")
        self.click = Choice("What a click does to a transistor. A second click heals it.", _CLICKS)
        self.fit = tool("Fit", "Show the whole die")
        self.state, self.pointed, self._credit = label(wrap=True), label(_HOW, "muted"), credit_line()
        self.state.setFont(mono_font())
        self.pointed.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.inputs: dict[str, QSpinBox] = {}
        self._inputs = row()
        self.timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        steps = self.run, self.speed, self.restart, self.half_step, self.instruction, self.frame
        self._controls = holder(row(*steps, STRETCH, self.click, self.fit, gap=3))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._offer())
        below = row(self.state, self._inputs, stretch=[1])
        self._pages.addWidget(holder(column(self.die, below, self.pointed, self._credit, gap=2)))
        fill(self.view, row(self.netlists, self._controls, stretch=[0, 1]), self._pages)

        self.netlists.activated.connect(lambda _: bench.choose(self.netlists.value))
        self.run.toggled.connect(self._set_running)
        self.speed.currentIndexChanged.connect(lambda _: self.timer.setInterval(self.speed.value[0]))
        self.timer.timeout.connect(self._tick)
        for control, step in (
            (self.restart, bench.restart),
            (self.half_step, partial(bench.advance, 1)),
            (self.instruction, bench.step_instruction),
            (self.frame, bench.step_frame),
        ):
            control.clicked.connect(lambda _=False, step=step: (self._take_over(False), step()))
        self.fit.clicked.connect(lambda: self.die.show_view(1, QPointF()))
        self.die.hovered.connect(self._tell_of)
        self.die.clicked.connect(self._on_click)
        bench.stepped.connect(self._show_levels)
        bench.located.connect(self.die.bring_into_view)
        context.playing_changed.connect(lambda playing: playing and self.run.setChecked(False))

    def _offer(self) -> QWidget:
        bench, heading = self.bench, label("The 6502, transistor by transistor")
        heading.setFont(bold(heading.font()))
        self.download = button("Download (1.4 MB)", "From GitHub", lambda: bench.choose(CPU, download=True))
        self.download.setObjectName("download")
        self.folder = button("Choose a folder…", "With the three files of visual6502", self._ask_for_folder)
        self.demo = button("Open a demonstration", "A counter of our own", lambda: bench.choose("counter"))
        self.problem, self._busy = label(role="error", wrap=True), label("Loading…", "muted", wrap=True)
        why = label("Its netlist is not part of this program, because of its terms:", wrap=True)
        ways = row(self.download, self.folder, self.demo, STRETCH)
        words = heading, why, label(CREDIT, "muted", wrap=True)
        self._terms = holder(column(*words, ways, self.problem, gap=10))
        self._busy.setAlignment(Qt.AlignmentFlag.AlignCenter)
        page = holder(layout := column(STRETCH, self._terms, self._busy, STRETCH))
        layout.setContentsMargins(24, 0, 24, 0)
        return page

    def show_bench(self) -> None:
        bench = self.bench
        self.netlists.setCurrentText(bench.title)
        self._pages.setCurrentIndex(bench.shapes is not None)
        self._terms.setVisible(not bench.loading.busy)
        self._busy.setVisible(bench.loading.busy)
        self._busy.setText(
            f"Loading the {bench.title}. The first time, the simulator takes a while to compile."
        )
        self.problem.setText(bench.problem)
        self._credit.setVisible(bench.title == CPU)
        for control in self.run, self.speed, self.restart, self.half_step:
            control.setEnabled(bench.circuit is not None)
        for control in self.instruction, self.frame:
            control.setEnabled(isinstance(bench.circuit, ConsoleChip))
        self._controls.setEnabled(bench.shapes is not None)
        self.die.show_shapes(bench.shapes)
        self.die.selected = bench.selected
        self.die.lesions = {} if bench.execution else dict(bench.lesions)
        if bench.execution:
            self.run.setChecked(False)
        self._show_inputs()
        self._show_levels()

    def _show_inputs(self) -> None:
        bench = self.bench
        if list(self.inputs) != bench.inputs:
            while self.inputs:
                (old := self.inputs.popitem()[1]).hide()
                old.deleteLater()
            for name in bench.inputs:
                assert bench.netlist is not None
                box = self.inputs[name] = QSpinBox(maximum=2 ** len(bench.netlist.bits(name)) - 1)
                box.setPrefix(f"{name} = ")
                box.setAccessibleName(f"The input {name}")
                box.valueChanged.connect(partial(bench.drive, name))
                self._inputs.addWidget(box)
        for name, box in self.inputs.items():
            with QSignalBlocker(box):
                box.setValue(bench.circuit.read(name) if bench.circuit else 0)

    def _show_levels(self) -> None:
        bench, circuit = self.bench, self.bench.circuit
        if bench.execution:
            self.die.show_marks(_marks_of(bench.execution[1]))
        elif circuit:
            self.die.show_levels(circuit.nodes, circuit.conducting)
        else:
            self.die.show_marks(())
        self.state.setText(self._state_in_words())

    def _state_in_words(self) -> str:
        bench, circuit = self.bench, self.bench.circuit
        if self.context.playing and bench.title == CPU:
            return "Pause the game to hand it to the chip."
        if circuit is None:
            return bench.problem or "Open a game to run the chip."
        if bench.execution:
            line = bench.execution[0]
            return f"${line.address:04X} {line.text}, on a healthy chip.\nStep to see the levels again."
        words = f"Half-cycle {circuit.half_cycles:,} from {bench.moment}" + ". It rings" * circuit.ringing
        if not isinstance(circuit, ConsoleChip):
            return words
        held = " ".join(f"{name}={n:0{4 if name == 'PC' else 2}X}" for name, n in circuit.registers.items())
        scanline, cycle = divmod(circuit.cycle, CYCLES_PER_LINE)
        return f"{words}\n{held}  line {scanline}, cycle {cycle}"

    def _take_over(self, running: bool) -> None:
        self.run.setChecked(running)
        self.context.set_playing(False)

    def _set_running(self, running: bool) -> None:
        set_icon(self.run, "pause" if running else "play")
        if running:
            self.bench.advance(0)
            self._take_over(True)
            self.timer.start(self.speed.value[0])
        else:
            self.timer.stop()

    def _tick(self) -> None:
        if self.bench.circuit is None or self.bench.circuit.ringing or not self.view.isVisible():
            self.run.setChecked(False)
        else:
            self.bench.advance(self.speed.value[1])

    def _tell_of(self, part: DiePart | None) -> None:
        self.pointed.setText(describe(self.bench.netlist, part) if part and self.bench.netlist else _HOW)

    def _on_click(self, part: DiePart) -> None:
        assert self.bench.netlist is not None
        self.context.set_playing(False)
        self.bench.select(part)
        if not part.is_transistor:
            self.bench.watch(node_name(self.bench.netlist, part.number))
        elif self.click.value:
            self.context.show_panel("lesions")
            self.bench.toggle_lesion(part.number, self.click.value)

    def _ask_for_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self.context, "The folder with visual6502's three files"):
            self.bench.choose(CPU, str(folder))


def _marks_of(execution: ChipExecution) -> Marks:
    nodes, colours = np.arange(execution.netlist.size), theme()
    return [
        (0.45 * (execution.switches > 0), colours.accent),
        (1.0 * np.isin(nodes, execution.control_lines), colours.series[2]),
        (1.0 * np.isin(nodes, execution.decode_lines), colours.changed),
    ]
