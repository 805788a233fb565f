"""Switching on and resetting, frame for frame as ale-py's `loadROM()` and `reset_game()` do."""

import numpy as np

from core.vcs.console.actions import RESET_ACTION, SWCHB_AT_REST, Action, Switches
from core.vcs.console.board import bus_tables
from core.vcs.console.noise import random_words
from core.vcs.console.rules import Rules, Tally, holds
from core.vcs.console.state import state_size
from core.vcs.console.wiring import Machine, build_machine, cartridge_ram_parts, load_image
from core.vcs.hardware.cartridge.dpc import step_random
from core.vcs.hardware.controllers import PADDLE_MIN, UNPLUGGED
from core.vcs.hardware.frame import play
from core.vcs.hardware.machine import CLOCKS_PER_LINE, CYCLES_PER_LINE, NEVER, RAM_SIZE
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import LAYOUTS
from resources.games import BootStep

_PROBE_FRAMES = 60
_PAL_LINES = 285
_MOST_ROUNDS = 300  # A poked or clamped game may never reach its default mode.
_MOST_ROUNDS_TO_CHOICE = 1000  # Video Cube's last modes take 783.
_SYSTEM_SEED = 4753849
_ENVIRONMENT_SEED = 0


class Boot:
    """One console's starts. `draws` counts the words taken from ale-py's system random generator.

    `jitter_draws` counts those of its other generator up to the last reset, in a game whose start needs them.
    """

    def __init__(self, rom: Rom) -> None:
        self._rom, self._rules = rom, Rules(rom.game)
        self._tally = self._rules.start()
        self.machine = build_machine(rom, "NTSC")
        self._come_to_life()
        self.tv_format = rom.game.tv_format or self._probe()
        self.machine["wiring"] = build_machine(rom, self.tv_format)["wiring"]
        self.machine["riot"]["switches"] = SWCHB_AT_REST
        self._system_reset()

    def power_on(self) -> Tally:
        """Stop before the first instruction, with the noise in RAM that the game first meets in ale-py."""
        switches = self.machine["riot"]["switches"].copy()
        self.machine.view(np.uint8)[: state_size(self._rom)] = 0
        self._come_to_life()
        self.machine["riot"]["switches"] = switches
        self._plug_paddles((PADDLE_MIN + self._rom.game.paddle_max) // 2)
        self._system_reset()
        return self._rules.start()

    def _come_to_life(self) -> None:
        self.draws = self.jitter_draws = 0
        self.machine["ram"] = self._draw(RAM_SIZE) & 0xFF
        self._draw(1)
        self.machine["cartridge"]["dpc"]["random"] = 1

    def choose_variation(self) -> None:
        """What comes before the first game, if a mode or a difficulty is chosen: ale-py's own first start."""
        game = self._rom.game
        if (game.mode, game.difficulty) != (None, None):
            self._start(None)
            hard = Switches.LEFT_DIFFICULTY_A, Switches.RIGHT_DIFFICULTY_A
            moved = sum(switch for bit, switch in enumerate(hard) if (game.difficulty or 0) >> bit & 1)
            self.machine["riot"]["switches"] = SWCHB_AT_REST ^ moved

    def run_as(self, rom: Rom) -> None:
        """Later starts are those of this ROM, which differs only in its variation and its patch."""
        if rom.patch != self._rom.patch:
            load_image(self.machine, rom.image)
        self._rom, self._rules = rom, Rules(rom.game)

    def reset_game(self, played: int = 0) -> Tally:
        """Restart the machine and bring the game to the start of play, `played` frames after the last."""
        game = self._rom.game
        if game.mode is not None and any(step.jitter for step in game.mode_selection):
            self.jitter_draws += 2 * played
        return self._start(game.mode)

    def _start(self, mode: int | None) -> Tally:
        game = self._rom.game
        self._plug_paddles((PADDLE_MIN + game.paddle_max) // 2)
        self._system_reset()
        self._frames(_PROBE_FRAMES)
        self._soft_reset()
        self._tally = self._rules.start()
        for step in game.mode_selection:
            self._select_mode(step, mode)
        self._soft_reset()
        for action, count in game.starting_actions:
            if action == RESET_ACTION:
                self._frames(count, held=Switches.RESET)
            else:
                self._frames(count, action)
        return self._tally._replace(reward=0)

    def _probe(self) -> str:
        """Tell PAL from NTSC by the length of the frames. The RAM that this leaves is the game's first."""
        hard = Switches.LEFT_DIFFICULTY_A | Switches.RIGHT_DIFFICULTY_A
        self.machine["riot"]["switches"] = SWCHB_AT_REST ^ (hard if self._rom.game.probe_difficulty_a else 0)
        self.machine["wiring"]["paddle_min"] = 0
        self._plug_paddles(0)
        self._system_reset()
        long_frames = 0
        for frame in range(_PROBE_FRAMES):
            play(self.machine, 0)
            lines = self.machine["cpu"]["cycle"][0] // CYCLES_PER_LINE
            long_frames += frame >= _PROBE_FRAMES // 2 and lines > _PAL_LINES
        return "PAL" if long_frames >= _PROBE_FRAMES // 4 else "NTSC"

    def _plug_paddles(self, resistance: int) -> None:
        left = resistance if self._rom.game.paddles else UNPLUGGED
        right = 0 if self._rom.game.right_paddles else UNPLUGGED  # As in ale-py, until a player turns them.
        self.machine["controllers"]["swcha"] = 0xFF
        self.machine["controllers"]["paddles"] = left, left, right, right

    def _system_reset(self) -> None:
        """RAM, clamps, the switches, most of the DPC and a frame's being unfinished all outlast this."""
        machine = self.machine
        cpu, tia, riot, cartridge = (machine[chip] for chip in ("cpu", "tia", "riot", "cartridge"))
        kept = tia["unfinished"][0], tia["greyed"][0], riot["switches"][0]
        for part in (cpu, tia, riot, *(machine[name] for name in ("frames", "mid_step", "jammed", "faults"))):
            part[...] = 0
        tia["unfinished"], tia["greyed"], riot["switches"] = kept
        tia["vsync_due"], tia["line_end"] = NEVER, CLOCKS_PER_LINE
        riot["timer"], riot["timer_shift"] = 25 + self._draw(1) % 75, 6
        tables, layout = bus_tables(self._rom), LAYOUTS[self._rom.scheme]
        cartridge["segments"], cartridge["first_cells"] = tables.segments, tables.first_cells
        cartridge["dpc"]["music_at"] = cartridge["dpc"]["music_fraction"] = 0
        if layout.ram and layout.ram_is_noise:
            self._fill_cartridge_ram(self._draw(layout.ram) & 0xFF)
        elif layout.ram and len(self._rom.image) > layout.size:
            self._fill_cartridge_ram(np.frombuffer(self._rom.image, np.uint8, layout.ram))
        cpu["sp"], cpu["nz"], cpu["pc"] = 0xFF, 1, _read_reset_vector(machine, self._rom)
        cpu["bus"] = cpu["pc"] >> 8

    def _fill_cartridge_ram(self, values: np.ndarray) -> None:
        first, rest = cartridge_ram_parts(self.machine)
        first[:], rest[:] = values[: len(first)], values[len(first) :]

    def _select_mode(self, step: BootStep, mode: int | None) -> None:
        before, jitter = self._memories()[0], 0 if mode is None else step.jitter
        mode, rounds = (
            (self._rom.game.modes[0], _MOST_ROUNDS) if mode is None else (mode, _MOST_ROUNDS_TO_CHOICE)
        )
        for _ in range(rounds if step.until else 1):
            if step.until and holds(step.until, *self._memories(), before, mode):
                return
            if step.op == "soft_reset":
                self._soft_reset()
            elif step.op == "select":
                self._frames(step.frames + self._jitter(jitter, len(step.actions)), held=Switches.SELECT)
                self._frames(1)
            for action in step.actions:
                self._frames(0 if self._tally.game_over else 1, action)

    def _soft_reset(self) -> None:
        self._frames(4, held=Switches.RESET)

    def _frames(self, count: int, action: int = Action.NOOP, held: Switches = Switches.NONE) -> None:
        switches = self.machine["riot"]["switches"]
        before = int(switches[0])
        switches[0] = (before | Switches.RESET.value | Switches.SELECT.value) ^ held.value
        for _ in range(count):
            play(self.machine, int(action))
            if held != Switches.SELECT:
                self._tally = self._rules.advance(self._tally, *self._memories())
        switches[0] = before

    def _memories(self) -> tuple[bytes, bytes]:
        return self.machine["ram"].tobytes(), self.machine["cartridge"]["ram"].tobytes()

    def _draw(self, count: int) -> np.ndarray:
        self.draws += count
        return random_words(_SYSTEM_SEED, self.draws - count, count)

    def _jitter(self, below: int, actions: int) -> int:
        """Each of the actions that follow the press takes two more words."""
        if not below:
            return 0
        word = random_words(_ENVIRONMENT_SEED, self.jitter_draws, 1)[0]
        self.jitter_draws += 1 + 2 * actions
        return int(word % below)


def _read_reset_vector(machine: Machine, rom: Rom) -> int:
    if LAYOUTS[rom.scheme].dpc:  # Its random register steps on these two reads too.
        dpc = machine["cartridge"]["dpc"].view(np.recarray)[0]
        step_random(dpc)
        step_random(dpc)
    offset = bus_tables(rom).segments[-1] + 0x3FC
    return int.from_bytes(rom.image[offset : offset + 2], "little")
