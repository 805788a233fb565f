"""The die and the controls that step it; or, with no netlist, the ways to get one."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

from core.chip.coupled import ConsoleChip
from core.chip.demos import DEMOS
from core.chip.execution import ChipExecution
from core.chip.visual6502 import CREDIT
from core.vcs.hardware.machine import CYCLES_PER_LINE
from widgets.chip.die_view import DieMark, DieView, layer_key
from widgets.chip.shapes import DiePart
from widgets.common.captions import Legend, Readout
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, button, column, counted, fill, holder, label, plain_tip, row, tool
from widgets.common.theme import bold, mono_font, set_icon, small_font, theme
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.panels.chip.bench import CPU, BenchPanel
from workbench.app.panels.chip.naming import describe, node_name

_SPEEDS = {"2 /s": (500, 1), "10 /s": (100, 1), "60 /s": (16, 1), "3,000 /s": (16, 49)}
"""Milliseconds between two pictures, and the half-cycles."""
_CLICKS = {"Click sticks off": "off", "Click sticks on": "on", "Click inspects": None}
_HOW = "Click a transistor to lesion it, or a wire to watch it. The wheel zooms."
_SHORT_CREDIT = (
    "www.visual6502.org, © Greg James, Brian and Barry Silverman. CC BY-NC-SA 3.0: no commercial use."
)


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
        self.state, self.registers, self.pointed, self.key = Readout(), Readout(), Readout(), Legend()
        self.registers.setFont(mono_font())
        self.key.setFont(small_font())
        self.pointed.show_text(_HOW)
        self._credit = credit_line()
        self.inputs: dict[str, QSpinBox] = {}
        self._inputs = row()
        self.timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        steps = self.run, self.speed, self.restart, self.half_step, self.instruction, self.frame
        self._controls = holder(row(*steps, STRETCH, self.click, self.fit, gap=3))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._offer())
        state = row(self.state, self.registers, self._inputs, stretch=[1, 1])
        self._pages.addWidget(holder(column(state, self.die, self.key, self.pointed, self._credit, gap=2)))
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
            control.clicked.connect(lambda _=False, step=step: self._step(step))
        self.fit.clicked.connect(lambda: self.die.show_view(1, QPointF()))
        self.die.hovered.connect(self._tell_of)
        self.die.clicked.connect(self._on_click)
        bench.stepped.connect(self._show_levels)
        bench.located.connect(self.die.bring_into_view)
        context.playing_changed.connect(lambda playing: self.run.setChecked(False) if playing else None)

    def _offer(self) -> QWidget:
        bench, heading = self.bench, label("The 6502, transistor by transistor")
        heading.setFont(bold(heading.font()))
        self.download = button("Download (1.4 MB)", "From GitHub", lambda: bench.choose(CPU, download=True))
        self.download.setObjectName("download")
        self.download.setProperty("role", "primary")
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
            marks = _marks_of(bench.execution[1])
            self.die.show_marks([*marks.values()])
        elif circuit:
            self.die.show_levels(circuit.nodes, circuit.conducting)
        else:
            self.die.show_marks(())
        self.key.show_entries(
            {name: hue for name, (_, hue) in marks.items()} if bench.execution else layer_key()
        )
        self.state.show_text(self._state_in_words())
        is_live = isinstance(circuit, ConsoleChip) and not (bench.execution or self.context.playing)
        self.registers.setVisible(is_live)
        if is_live and isinstance(circuit, ConsoleChip):
            held = (f"{name}={n:0{4 if name == 'PC' else 2}X}" for name, n in circuit.registers.items())
            self.registers.show_text(" ".join(held))

    def _state_in_words(self) -> str:
        bench, circuit = self.bench, self.bench.circuit
        if self.context.playing and bench.title == CPU:
            return "Pause the game to hand it to the chip."
        if circuit is None:
            return bench.problem or "Open a game to run the chip."
        if bench.execution:
            line = bench.execution[0]
            return f"${line.address:04X} {line.text}, on a healthy chip. Step to see the levels again."
        words = "It rings. " * circuit.ringing + f"Half-cycle {circuit.half_cycles:,} from {bench.moment}"
        if isinstance(circuit, ConsoleChip):
            words += f"; line {circuit.cycle // CYCLES_PER_LINE}"
        return words

    def _step(self, step: Callable[[], object]) -> None:
        self.run.setChecked(False)
        self.bench.take_over()
        step()

    def _set_running(self, running: bool) -> None:
        set_icon(self.run, "pause" if running else "play")
        if running:
            self.bench.take_over()
            self.bench.advance(0)  # It puts away an instruction that is on show.
            self.run.setChecked(True)
            self.timer.start(self.speed.value[0])
        else:
            self.timer.stop()

    def _tick(self) -> None:
        if self.bench.circuit is None or self.bench.circuit.ringing or not self.view.isVisible():
            self.run.setChecked(False)
        else:
            self.bench.advance(self.speed.value[1])

    def _tell_of(self, part: DiePart | None) -> None:
        self.pointed.show_text(describe(self.bench.netlist, part) if part and self.bench.netlist else _HOW)

    def _on_click(self, part: DiePart) -> None:
        assert self.bench.netlist is not None
        self.bench.take_over()
        self.bench.select(part)
        if not part.is_transistor:
            self.bench.watch(node_name(self.bench.netlist, part.number))
        elif self.click.value:
            self.context.show_panel("lesions")
            self.bench.toggle_lesion(part.number, self.click.value)

    def _ask_for_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self.context, "The folder with visual6502's three files"):
            self.bench.choose(CPU, str(folder))


def _marks_of(run: ChipExecution) -> dict[str, DieMark]:
    """By their words in the key."""
    nodes, colours = np.arange(run.netlist.size), theme()
    decode, control = np.isin(nodes, run.decode_lines), np.isin(nodes, run.control_lines)
    others = (run.switches > 0) & ~decode & ~control
    return {
        counted(int(decode.sum()), "decode line"): (1.0 * decode, colours.changed),
        counted(int(control.sum()), "control line"): (1.0 * control, colours.series[2]),
        counted(int(others.sum()), "other node"): (0.3 * others, colours.accent),
    }
