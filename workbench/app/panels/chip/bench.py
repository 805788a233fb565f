"""The chip that the workspace's panels share: its netlist, its circuit, and the session's work on it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.chip import visual6502
from core.chip.coupled import ConsoleChip
from core.chip.demos import DEMOS, demo_netlist
from core.chip.execution import ChipExecution, execution_at
from core.chip.netlist import CLOCK, Netlist
from core.chip.simulator import Simulator, Stuck
from core.chip.trials import with_lesions
from core.chip.work import ChipWork, Lesions
from core.support.errors import WorkbenchError
from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.debugger.addresses import bank_size
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.disassembly import Line
from resources.games import RALLY
from widgets.chip.shapes import DiePart, DieShapes
from workbench.app.common.context import Context
from workbench.app.common.worker import JobProblem, JobSlot, WorkerJob
from workbench.app.panels.chip.naming import buses_among, nodes_named
from workbench.app.panels.panel import Panel

CPU = "6502"
_FOLDER = "netlist_folder"
_HISTORY, _FRAMES_AHEAD = 512, 120
_USUAL_WAVES = (CLOCK, "sync", "rw", "ab", "db", "ir")


class ChipBench(QObject):
    """A window has one, `ChipBench.of(context)`. The 6502 starts anew wherever the debugger goes."""

    changed = Signal()
    stepped = Signal()
    """Only the levels have changed."""
    located = Signal(object)
    """A `DiePart` to bring into view."""
    lesioned = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.title = CPU
        """Of the netlist that is wanted, which may not be at hand."""
        self.shapes: DieShapes | None = None
        self.problem = ""
        """Why there is no netlist, or no circuit."""
        self.origin: Simulator | None = None
        """Healthy, at the debugger's moment. It is never stepped."""
        self.circuit: Simulator | None = None
        self.history = np.zeros((0, 0), bool)
        """The nodes' levels in the latest half-cycles, (half-cycles, nodes)."""
        self.moment = ""
        self.selected: DiePart | None = None
        self.execution: tuple[Line, ChipExecution] | None = None
        self._asked_line: Line | None = None
        """It waits for the netlist and the debugger."""
        self._without_game: tuple[ChipWork, ...] = ()
        self._taken_from: object = None
        self._looked = False
        self.loading = JobSlot(context.worker, self._fail)
        self.stepping = JobSlot(context.worker, self._give_up)
        context.game_changed.connect(self._start_afresh)
        self._start_afresh()

    @classmethod
    def of(cls, context: Context) -> Self:
        return context.findChild(cls) or cls(context)

    @property
    def netlist(self) -> Netlist | None:
        return self.shapes.netlist if self.shapes else None

    def catch_up(self) -> None:
        """Load a netlist that is at hand, and follow the debugger. It never downloads."""
        context = self._context
        if not self._looked:
            self.choose(self.title)
        if self.netlist is None or self.title != CPU or context.playing or not context.ready:
            return
        debugger = context.debugger
        if (now := (debugger.position, debugger.console.save())) != self._taken_from:
            self._taken_from, (frame, instruction) = now, debugger.position
            self.moment = f"frame {frame:,}" + f", instruction {instruction:,}" * bool(instruction)
            try:
                actions = map(Controls.from_word, _coming_inputs(debugger))
                self.origin, self.problem = ConsoleChip(debugger, self.netlist, [*actions]), ""
            except WorkbenchError as error:
                self.origin, self.problem = None, str(error)
            self.restart()
        if self._asked_line and isinstance(self.origin, ConsoleChip):
            line, self._asked_line = self._asked_line, None
            self._find(line, self.origin)

    def take_over(self) -> None:
        """Pause the game, so that what is done next starts from the moment on show."""
        self._context.set_playing(False)
        self.catch_up()

    def complain(self, problem: JobProblem) -> None:
        self._context.notify(problem.text, error=not problem.cancelled)
        self.changed.emit()

    # The netlist

    def choose(self, title: str, folder: str | None = None, download: bool = False) -> None:
        """The 6502 comes from the `folder`, or else the one that is remembered, or else the cache."""
        self.loading.stop()
        self.title, self._looked, self.problem, self.moment = title, True, "", "the start"
        self.shapes = self.origin = self.selected = self._taken_from = None
        source = None if download else folder or str(self._context.settings.value(_FOLDER, "")) or None
        if title in DEMOS or source or download or visual6502.is_fetched():
            arrive = partial(self._adopt, source if title == CPU else None)
            self.loading.start(f"Loading the {title}", partial(_load, title, source), arrive)
        self.restart()

    def _adopt(self, folder: str | None, shapes: DieShapes) -> None:
        self.shapes = shapes
        if self.title == CPU:
            self._context.settings.setValue(_FOLDER, folder or "")
        else:
            self.origin = Simulator(shapes.netlist)
        self._tell_of_misfits()
        self.restart()

    def _fail(self, problem: JobProblem) -> None:
        self.problem = problem.text
        self.changed.emit()

    def _start_afresh(self) -> None:
        session, self._asked_line = self._context.session, None
        if session and self._without_game:
            session.chips, self._without_game = _joined(session.chips, self._without_game), ()
            self._context.mark_modified()
        title = session.chips[-1].netlist if session and session.chips else self.title
        self._looked = self._looked and title == self.title
        self.title, self._taken_from = title if title in DEMOS else CPU, None
        if not self._looked:
            self.loading.stop()
            self.shapes = self.selected = None
        if not self._looked or self.title == CPU:
            self.origin = None
        self._tell_of_misfits()
        self.restart()

    # The session's work

    @property
    def work(self) -> ChipWork:
        return next((each for each in self._works if each.netlist == self.title), ChipWork(self.title))

    @property
    def lesions(self) -> Lesions:
        count = len(self.netlist.gates) if self.netlist else np.inf
        return tuple(each for each in self.work.lesions if each[0] < count)

    @property
    def watched(self) -> dict[str, list[int]]:
        """The nodes of each waveform."""
        if (netlist := self.netlist) is None:
            return {}
        usual = _USUAL_WAVES if self.title == CPU else (CLOCK, *self.inputs, *netlist.outputs)
        found = {}
        for name in usual if self.work.watched is None else self.work.watched:
            with suppress(WorkbenchError):
                found[name] = nodes_named(netlist, name)
        return found

    def keep(self, **changes: Any) -> None:
        """Change fields of `work`. The netlist last worked on comes last, and is the one reopened."""
        works = (*(each for each in self._works if each.netlist != self.title), replace(self.work, **changes))
        if self._context.session:
            self._context.session.chips = works
            self._context.mark_modified()
        else:
            self._without_game = works
        self.changed.emit()

    def watch(self, name: str, shown: bool = True) -> None:
        if shown != (name in self.watched):
            self.keep(watched=tuple([each for each in self.watched if each != name] + [name] * shown))

    def set_lesions(self, lesions: dict[int, Stuck]) -> None:
        """They act from the present half-cycle on. Harm that was done stays until `restart`."""
        self.stepping.stop()
        if self.circuit:
            self.circuit.heal()
            self.circuit = with_lesions(self.circuit, tuple(lesions.items()))
            self.history[-1] = self.circuit.nodes
        self.execution = None
        self.keep(lesions=tuple(sorted(lesions.items())))
        self.lesioned.emit()

    def toggle_lesion(self, transistor: int, stuck: Stuck) -> None:
        self.take_over()
        lesions = dict(self.lesions)
        if lesions.pop(transistor, None) != stuck:
            lesions[transistor] = stuck
        self.set_lesions(lesions)

    @property
    def _works(self) -> tuple[ChipWork, ...]:
        return self._context.session.chips if self._context.session else self._without_game

    def _tell_of_misfits(self) -> None:
        work = self.work
        if self.netlist and (
            len(self.lesions) < len(work.lesions)
            or len(self.watched) < len({*(work.watched or ())})
            or any(each.nodes.max() >= self.netlist.size for each in work.maps)
        ):
            self._context.notify(
                f"The session names parts that the {self.title} lacks; they are left out.", True
            )

    # Running

    @property
    def inputs(self) -> list[str]:
        """The pins and buses that the user may drive."""
        if self.netlist is None or self.title == CPU:
            return []
        return [name for name in buses_among(self.netlist, self.netlist.inputs) if name != CLOCK]

    def drive(self, name: str, value: int) -> None:
        if self.origin and self.circuit:
            self.origin = self.origin.fork()  # A job may be reading the old one.
            for each in self.origin, self.circuit:
                each.drive(name, value)
            self.moment = "the start" + "".join(f", {pin} = {self.origin.read(pin)}" for pin in self.inputs)
            self.advance(0)

    def restart(self) -> None:
        """Go back to where the circuit was handed over, with the present lesions."""
        self._go_on_from(with_lesions(self.origin, self.lesions) if self.origin else None)

    def advance(self, half_cycles: int) -> None:
        if circuit := self.circuit:
            self.stepping.stop()
            levels = circuit.advance(half_cycles, np.arange(circuit.netlist.size))[..., 0] & 1
            self.history = np.concatenate([self.history, levels.astype(bool)])[-_HISTORY:]
            self.history[-1] = circuit.nodes
            was_marked, self.execution = self.execution, None
            (self.changed if was_marked else self.stepped).emit()

    def step_instruction(self) -> None:
        if isinstance(self.circuit, ConsoleChip):
            ahead = self.circuit.fork()
            ahead.step_instruction()
            self.advance(ahead.half_cycles - self.circuit.half_cycles)

    def step_frame(self) -> None:
        if isinstance(self.circuit, ConsoleChip):
            ahead = self.circuit.fork()
            self.stepping.start(
                "Running the chip",
                lambda job: ahead.step_frame(progress=job.progress),
                lambda _: self._go_on_from(ahead),
            )

    def _give_up(self, problem: JobProblem) -> None:
        self.execution = None
        self.complain(problem)

    def _go_on_from(self, circuit: Simulator | None) -> None:
        self.stepping.stop()
        self.circuit, self.execution = circuit, None
        self.history = circuit.nodes[None] if circuit else self.history[:0]
        self.changed.emit()

    # Pointing

    def select(self, part: DiePart, locate: bool = False) -> None:
        self.selected = part
        self.changed.emit()
        if locate:
            self.located.emit(part)

    def show_line(self, line: Line) -> None:
        """Find the nodes that carry out an instruction of the disassembly, the next time that it runs."""
        self._context.attempted.emit()
        if self.title != CPU:
            self.choose(CPU)
        self._asked_line = line
        self.take_over()

    def _find(self, line: Line, chip: ConsoleChip) -> None:
        size, inputs = bank_size(chip.console.rom), _coming_inputs(self._context.debugger)
        offset = None if line.bank is None else line.bank * size + line.address % size
        find = partial(execution_at, chip.console, inputs, line.address, chip.netlist, offset=offset)

        def show(execution: ChipExecution) -> None:
            self.execution = line, execution
            self.changed.emit()

        self.stepping.start("Finding the instruction", lambda job: find(progress=job.progress), show)


class BenchPanel(Panel):
    """A panel of the Chip workspace. It shows what a session holds even with no game or no netlist."""

    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.bench = ChipBench.of(context)
        self.bench.changed.connect(self._follow)

    def refresh(self) -> None:
        self.bench.catch_up()
        self.show_bench()

    def show_bench(self) -> None:
        """Make the widgets equal to the bench."""

    def _follow(self) -> None:
        if self.view.isVisible():
            self.refresh()


def _joined(saved: tuple[ChipWork, ...], done: tuple[ChipWork, ...]) -> tuple[ChipWork, ...]:
    """Work done with no game open joins the first session. Where both have some, its results are added."""
    works = {each.netlist: each for each in saved}
    for work in done:
        if old := works.get(work.netlist):
            work = replace(old, trials=work.trials + old.trials, maps=work.maps + old.maps)
        works[work.netlist] = work
    return tuple(works.values())


def _coming_inputs(debugger: Debugger) -> list[int]:
    """An agent's last action is held, since the window would stand still while it played ahead."""
    recorded = debugger.timeline.branch.actions
    held = (recorded[-1] if recorded else 0) if debugger.agent_player.playing else None
    return debugger.next_actions(_FRAMES_AHEAD, held)


def _load(title: str, folder: str | None, job: WorkerJob) -> DieShapes:
    """Also takes a first step, so that the window never waits for a kernel to compile."""
    if title in DEMOS:
        circuit = Simulator(demo_netlist(title))
    else:
        circuit = ConsoleChip(Console(RALLY.id), visual6502.load_netlist(folder, progress=job.progress))
    job.check()
    circuit.advance(2)
    return DieShapes(circuit.netlist)
