"""Running at a steady rate, stepping, and the console's own controls."""

import time
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from PySide6.QtCore import QObject, Qt, QTimer

from core.support.errors import WorkbenchError
from core.vcs.console.actions import Switches
from core.vcs.debugger.debugger import Debugger
from core.vcs.timeline.edits import EditKind
from widgets.common.choices import Choice
from widgets.common.theme import set_icon
from workbench.app.common.context import Context
from workbench.app.shell.game_keys import GameKeys
from workbench.app.shell.sound import Sound

FRAME_RATE = {"NTSC": 60, "PAL": 50}
SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8)
_LATCHING = (Switches.BLACK_AND_WHITE, Switches.LEFT_DIFFICULTY_A, Switches.RIGHT_DIFFICULTY_A)
_PRESS_FRAMES = 8
_MOST_TICKS = 75
"""In a second. Faster play runs several frames to a tick."""
_MOST_UNCOUNTED = 16
"""Frames. A hit count that has more to catch up on does so in the background."""
_LONGEST_TICK = 0.012
_MOST_LAG = 0.1
"""Seconds. A longer stall is forgiven rather than made up for."""


class Player(QObject):
    def __init__(self, context: Context, sound: Sound) -> None:
        super().__init__(context)
        self._sound = sound
        self._context, self._due = context, 0.0
        self.speed = Choice("Speed of play", {f"{speed:g}×": speed for speed in SPEEDS})
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._bind()
        GameKeys(context)
        context.playing_changed.connect(self._on_playing)
        context.changed.connect(self._show_state)

    def _bind(self) -> None:
        context, bind = self._context, self._context.actions.bind
        bind("run", self._toggle)
        bind("slower", partial(self._shift_speed, -1))
        bind("faster", partial(self._shift_speed, 1))
        moves = {
            "frame": lambda held, it, _: it.step_frame(held),
            "scanline": lambda held, it, _: it.step_scanline(held),
            "instruction": lambda held, it, _: it.step_instruction(held),
            "step_over": lambda held, it, progress: it.step_over(held, progress=progress),
            "step_out": lambda held, it, progress: it.step_out(held, progress=progress),
            "line": lambda held, it, progress: it.step_line(held, progress=progress),
            "line_over": lambda held, it, progress: it.step_line(held, over=True, progress=progress),
        }
        for id, move in moves.items():
            bind(id, partial(self._step, move))
        backs = {
            "frame_back": lambda it, _: it.back_frame(),
            "scanline_back": lambda it, _: it.back_scanline(),
            "instruction_back": lambda it, _: it.back_instruction(),
        }
        for id, back in backs.items():
            bind(id, partial(context.travel, "Stepping", back))
        bind("mark_cycles", lambda: context.do(_toggle_mark))
        bind("new_game", lambda: context.do(_new_game))
        for switch in (Switches.SELECT, Switches.RESET):
            bind(str(switch.name), partial(context.do, partial(_press, switch)))
        for switch in _LATCHING:
            bind(str(switch.name), partial(self._flip, switch))

    def _toggle(self) -> None:
        self._context.set_playing(not self._context.playing)

    def _step(self, move: Callable[..., object]) -> None:
        context = self._context
        context.travel("Stepping", partial(move, context.joystick))
        context.controls.frame_played()

    def _shift_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + steps, 0), len(SPEEDS) - 1))

    def _flip(self, switch: Switches, _checked: bool) -> None:
        self._context.do(lambda it: it.set_switches(it.console.switches ^ switch))

    def _on_playing(self, playing: bool) -> None:
        action = self._context.actions["run"]
        action.setText("Pause" if playing else "Run")
        set_icon(action, "pause" if playing else "play")
        self._due = time.perf_counter()
        if playing:
            self._timer.start(0)
        else:
            self._timer.stop()

    def _tick(self) -> None:
        context, began = self._context, time.perf_counter()
        if not context.ready:
            self._timer.start(50)
            return
        debugger, stop = context.debugger, None
        if debugger.breakpoints.behind(for_play=True) > _MOST_UNCOUNTED:
            context.set_playing(False)
            context.borrow(
                "Counting hits",
                lambda it, progress: it.breakpoints.catch_up(progress=progress),
                lambda _: context.set_playing(True),
            )
            return
        period = 1 / (FRAME_RATE[debugger.console.tv_format] * self.speed.value)
        self._due = max(self._due, began - _MOST_LAG)
        self._sound.prepare(debugger.console, self.speed.value)
        while not stop and self._due <= began + 0.002 and time.perf_counter() - began < _LONGEST_TICK:
            if (held := context.joystick) is not None:
                debugger.autoplay = None  # The player takes over.
            try:
                stop = debugger.step_frame(held)
            except WorkbenchError as error:  # An agent's network has failed.
                context.set_playing(False)
                return context.notify(str(error), error=True)
            context.controls.frame_played()
            self._sound.play(debugger.console, period)
            self._due += period
        if stop:
            context.set_playing(False)
            context.notify(stop.message)
            return
        wake = max(self._due, began + 1 / _MOST_TICKS)
        self._timer.start(round(1000 * max(wake - time.perf_counter(), 0)))
        context.changed.emit()

    def _show_state(self) -> None:
        if self._context.ready:
            debugger, actions = self._context.debugger, self._context.actions
            switches = debugger.console.switches
            for switch in _LATCHING:
                actions[str(switch.name)].setChecked(switch in switches)


def _new_game(debugger: Debugger) -> None:
    """Booting again would lose a variation that was chosen with Select; the Reset switch keeps it."""
    edits = (each for each in reversed(debugger.timeline.branch.edits) if each.position <= debugger.position)
    this_game = takewhile(lambda each: each.kind not in (EditKind.RESET, EditKind.POWER), edits)
    if not debugger.jam and any(
        it.kind is EditKind.SWITCHES and it.value & Switches.SELECT for it in this_game
    ):
        _press(Switches.RESET, debugger)
    else:
        debugger.reset_game()


def _toggle_mark(debugger: Debugger) -> None:
    debugger.timing.mark = None if debugger.timing.mark == debugger.position else debugger.position


def _press(switch: Switches, debugger: Debugger) -> None:
    debugger.set_switches(debugger.console.switches | switch)
    debugger.run(_PRESS_FRAMES)
    debugger.set_switches(debugger.console.switches & ~switch)
