"""An Atari 2600 with a game in it."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import SWCHB_AT_REST, Action, Switches
from core.vcs.console.audio import channel_levels, mix, restart_sound
from core.vcs.console.boot import Boot
from core.vcs.console.controls import FIRST, input_word, played_words
from core.vcs.console.rules import Rules
from core.vcs.console.state import State, clamps_of, fits_cartridge, state_size
from core.vcs.console.wiring import cartridge_ram_parts, screen_height
from core.vcs.hardware.bus import is_tia
from core.vcs.hardware.frame import INSTRUCTIONS_PER_STEP, play
from core.vcs.hardware.machine import OBJECTS, PIXELS
from core.vcs.hardware.sites import INPUT, access, paint_pending
from core.vcs.rom.patches import Patch, checked_run
from core.vcs.rom.rom import Rom, RomSource, load_rom, with_patch, with_variation
from core.vcs.study.causes import GameCause, byte, check_fitted
from core.vcs.study.names import cause_in, cell_in
from core.vcs.trace.recorder import INSTRUCTION, record_instructions
from resources.palettes import palette

if TYPE_CHECKING:
    from core.vcs.study.names import Names


class Console:
    """A console that matches ale-py 0.12.1 in RAM and screen, and starts where its `loadROM()` ends.

    There are no sticky actions and no frame skipping. A console has no lock, so only one thread may use it at
    a time. Give each thread its own, and they run in parallel; a `State` and a `Rom` may be shared.

    Args:
        game: The id of a bundled game, the path of a ROM or of a zip archive, a ROM's bytes, or a `Rom`.
        settings: The fields of `RomSettings`, such as `scheme="F8"`, `like="breakout"` or `mode=4`. With a
            mode or a difficulty, it starts as ale-py does after setting them and one more `reset_game()`.

    Attributes:
        rom: The cartridge, a `Rom`.
        tv_format: "NTSC" or "PAL".
        frame: Frames played since the last reset.
        score: The sum of the rewards since the last reset.
        names: Those of the debugger that it belongs to, if any. Tasks that start from it use them.

    Example:
        console = wb.Console("pong")
        for _ in range(60):
            console.step(wb.Action.FIRE)
        ball_x = console.ram[49]
    """

    def __init__(self, game: RomSource, **settings: Any) -> None:
        self.rom = load_rom(game, **settings)
        self._boot, self._rules = Boot(self.rom), Rules(self.rom.game)
        self.tv_format = self._boot.tv_format
        self.names: Names | None = None
        self._played: list[int] = played_words(self.rom.game, range(len(Action))).tolist()
        self._machine = machine = self._boot.machine
        # Looking a field up takes longer than a scanline, so the busy ones are looked up once.
        self._ram, self._cartridge_ram = machine["ram"][0], machine["cartridge"]["ram"][0]
        self._buffers = machine["frames"][0, :, : screen_height(self.rom, self.tv_format)]
        self._jammed, self._sounding = machine["jammed"], machine["sound"]["on"]
        self._changing = machine.view(np.uint8)[: state_size(self.rom)]
        self._page, self._swchb = machine["tia"]["page"], machine["riot"]["switches"]
        self._boot.choose_variation()
        self.frame = 0
        self.reset()

    def __repr__(self) -> str:
        return f"<Console {self.rom.name}, frame {self.frame}>"

    def __reduce__(self) -> tuple[type["Console"], tuple[Rom], State]:
        return type(self), (self.rom.original,), self.save()  # A plain copy would part views and machine.

    def __setstate__(self, state: State) -> None:
        self.restore(state)

    def reset(self) -> None:
        """Start a new game of the same mode. RAM carries over, so resets may differ; clamps keep holding.

        Example:
            if console.game_over:
                console.reset()
        """
        self._tally = self._boot.reset_game(self.frame)
        self.frame = 0
        self.score = 0

    def power_on(self) -> None:
        """Switch off and on, and stop before the first instruction. Clamps end, and no game is started.

        Example:
            console.power_on()
            console.step()
        """
        self._tally, self.frame, self.score = self._boot.power_on(), 0, 0

    def step(self, action: int = Action.NOOP, second: int = Action.NOOP) -> int:
        """Play one frame. After game over the machine runs on, with no rewards.

        Args:
            action: An `Action` or its number, 0 to 17. One that the game does not allow is played as NOOP.
                `Controls` stand for any other players and controllers.
            second: The second player's action.

        Returns:
            The frame's reward.

        Example:
            reward = console.step(wb.Action.RIGHT)
        """
        play(self._machine, self._word(input_word(action, second)))
        return self._count_frame()

    def trace(self, action: int = Action.NOOP, limit: int = INSTRUCTIONS_PER_STEP) -> np.ndarray:
        """Like `step`, but stop after `limit` instructions, and return them as `INSTRUCTION` rows.

        A frame that is left half done keeps the action it began with; `step` or `trace` goes on with it.
        """
        limit = whole_number(limit, "The limit", 1, sys.maxsize)
        rows = np.empty(min(limit, INSTRUCTIONS_PER_STEP), INSTRUCTION)
        count = record_instructions(self._machine, self._word(input_word(action)), rows)
        if self.mid_frame:
            paint_pending(self._machine)
        else:
            self._count_frame()
        return rows[:count].copy()

    @property
    def mid_frame(self) -> bool:
        """Whether it stands between two instructions of a frame, as after `debugger.step_instruction()`."""
        return bool(self._machine["mid_step"][0])

    @property
    def jammed(self) -> bool:
        """Whether a JAM opcode has halted the CPU. Frames then change nothing, until a reset."""
        return bool(self._jammed.item())

    def _word(self, word: int) -> int:
        return (
            self._played[word] if word < len(self._played) else FIRST.put(word, self._played[FIRST.of(word)])
        )

    def _count_frame(self) -> int:
        self.frame += 1
        if not (self._swchb.item() & 1):  # RESET is held: the player is starting again.
            self._tally, self.score = self._rules.start(), 0
        elif not self._tally.game_over:
            self._tally = self._rules.advance(self._tally, self._ram.tobytes(), self._cartridge_ram.tobytes())
            self.score += self._tally.reward
            return self._tally.reward
        return 0

    @property
    def ram(self) -> NDArray[np.uint8]:
        """A copy of the RAM, uint8 (128,). Index 0 is address $80, so `console.ram[49]` is $B1."""
        return self._ram.copy()

    @property
    def cartridge_ram(self) -> NDArray[np.uint8]:
        """A copy of the cartridge's own RAM, uint8 (cells,); most have none: `len(console.cartridge_ram)`."""
        return np.concatenate(cartridge_ram_parts(self._machine))

    @property
    def screen(self) -> NDArray[np.uint8]:
        """A copy of the picture as palette indices, uint8 (height, 160): `console.screen[100, 80]`."""
        return self._buffers[self._page.item() & 1].copy()

    @property
    def screen_rgb(self) -> NDArray[np.uint8]:
        """The picture in colour, uint8 (height, 160, 3): `red, green, blue = console.screen_rgb[100, 80]`."""
        return palette(self.tv_format)[self.screen]

    @property
    def lives(self) -> int:
        """The lives left, as ale-py counts them: `wb.Console("breakout").lives` is 5."""
        return self._tally.lives

    @property
    def game_over(self) -> bool:
        """Whether the game has ended since it was last started. Never true for an unknown ROM."""
        return self._tally.game_over

    @property
    def switches(self) -> Switches:
        """The `Switches` that are pressed or moved. They stay so until this is set again.

        Example:
            console.switches = wb.Switches.SELECT
            console.step()
            console.switches = wb.Switches.NONE
        """
        return Switches(int(self._swchb[0]) ^ SWCHB_AT_REST)

    @switches.setter
    def switches(self, switches: Switches) -> None:
        self._swchb[0] = (byte(switches) & sum(Switches)) ^ SWCHB_AT_REST

    def poke(self, cell: int | str, value: int) -> None:
        """Write a RAM cell once. The game may overwrite it; a clamped cell is then held at the new value.

        Args:
            cell: A RAM index, 0 to 127, or a name from the game's labels and symbols.
            value: A byte, 0 to 255.

        Example:
            console.poke(49, 120)
        """
        self._ram[cell_in(self.rom, cell, self.names)] = byte(value)
        cpu = self._machine["cpu"]
        # ale-py's pokes go over the bus. Only a crashed program that is running in the TIA can tell.
        if is_tia(cpu["pc"].item()) and not self.mid_frame:
            cpu["bus"] = value

    def patch_rom(self, offset: int, data: bytes | Iterable[int] | int) -> None:
        """Change bytes of the ROM from now on. `rom` becomes the patched one, and a state holds its patch.

        Args:
            offset: In the ROM's image.
            data: The new bytes, or one as a number.

        Example:
            console.patch_rom(0x100, b"\\xea\\xea")
        """
        self.apply_patch((checked_run(offset, data, len(self.rom.image)),))

    def apply_patch(self, patch: Patch) -> None:
        self._run_as(with_patch(self.rom, self.rom.patch + patch))

    def clamp(self, cell: int | str, value: int | None = None) -> None:
        """Hold a RAM cell at a value against every write, until it is released.

        Args:
            cell: A RAM index, 0 to 127, or a name from the game's labels and symbols.
            value: A byte; by default the cell's present one.

        Example:
            console.clamp(49, 120)
        """
        if value is not None:
            self.poke(cell, value)
        self._machine["clamped"][0, cell_in(self.rom, cell, self.names)] = True

    def release(self, cell: int | str) -> None:
        """Let the game write a clamped cell again, given by its RAM index or name: `console.release(49)`."""
        self._machine["clamped"][0, cell_in(self.rom, cell, self.names)] = False

    @property
    def clamps(self) -> dict[int, int]:
        """The value that each clamped cell is held at, by RAM index: `console.clamps.get(49)`."""
        return clamps_of(self._machine)

    def get(self, cause: GameCause | int | str) -> int:
        """The byte that a RAM cell, a register or the ROM holds. Looking has no side effects.

        Args:
            cause: A `Cause` other than an input, a RAM index or a cell's name.

        Example:
            background = console.get(wb.Cause.tia("COLUBK"))
        """
        return int(
            access(
                self._machine, *_site(self, cause, "ram", "cartridge_ram", "cpu", "tia", "riot", "rom"), -1
            )
        )

    def set(self, cause: GameCause | int | str, value: int) -> None:
        """Set a RAM cell or a register, with none of the side effects of the program's own writes.

        Args:
            cause: A `Cause` in either RAM, the CPU, the TIA or the RIOT, a RAM index or a cell's name.
            value: A byte, 0 to 255.

        Example:
            console.set(wb.Cause.cpu("X"), 0)
        """
        access(self._machine, *_site(self, cause, "ram", "cartridge_ram", "cpu", "tia", "riot"), byte(value))

    def peek(self, address: int) -> int:
        """The byte that the CPU would read, without the side effects of reading.

        Args:
            address: From 0 to $FFFF, with the banks as they are mapped now.

        Example:
            reset_vector = console.peek(0xFFFC) + 256 * console.peek(0xFFFD)
        """
        return int(access(self._machine, INPUT, whole_number(address, "An address", 0, 0xFFFF), -1))

    @property
    def track_objects(self) -> bool:
        """Whether frames fill `objects` as they are drawn, which makes them a little slower."""
        return bool(self._machine["detail"][0] == OBJECTS)

    @track_objects.setter
    def track_objects(self, track: bool) -> None:
        self._machine["detail"] = OBJECTS if track else PIXELS

    @property
    def objects(self) -> NDArray[np.uint8]:
        """The object map of the last tracked frame, uint8 (height, 160). It is no part of a state.

        Bits 0 to 5 of a pixel say whether P0, P1, M0, M1, BL and PF cover it.

        Example:
            console.track_objects = True
            console.step()
            ball = (console.objects & (1 << 4)) != 0
        """
        return np.array(self._machine["objects"][0, : self._buffers.shape[1]])

    @property
    def track_audio(self) -> bool:
        """Whether frames fill `audio` as they are played, which makes them a little slower."""
        return bool(self._sounding.item())

    @track_audio.setter
    def track_audio(self, track: bool) -> None:
        if bool(track) != self.track_audio:
            self._sounding[0] = bool(track)
            restart_sound(self._machine)

    @property
    def audio(self) -> NDArray[np.uint8]:
        """The last frame's sound, uint8 (samples,): 128 plus 4 times the sum of the channels, as in ale-py.

        There are two samples to a scanline, and none unless `track_audio` is set. Sound is no part of a
        state: `restore` drops it and starts both waves afresh, so the same frames from there sound the same.

        Example:
            console.track_audio = True
            console.step()
            silent = np.ptp(console.audio) == 0
        """
        return mix(self.audio_channels)

    @property
    def audio_channels(self) -> NDArray[np.uint8]:
        """`audio` before it is mixed, as levels of 0 to 15, uint8 (samples, 2): `console.audio_channels`."""
        return channel_levels(self._machine)

    def save(self) -> State:
        """This moment as a `State`, for `restore` or for a task: `state = console.save()`."""
        chips, buffers = self._changing.tobytes(), self._buffers.tobytes()
        rom, boot = self.rom, self._boot
        play = rom.original.md5, self.tv_format, self.frame, self.score, self._tally, boot.draws
        return State(*play, chips, buffers, rom.game.mode, rom.game.difficulty, boot.jitter_draws, rom.patch)

    def restore(self, state: State) -> None:
        """Go back to a saved moment exactly: its screen, clamps, mode and patch, and its whole future.

        Args:
            state: From `save` of any console with the same ROM.

        Example:
            state = console.save()
            console.step()
            console.restore(state)
        """
        check_state(state, self.rom)
        self._run_as(rom_in(state, self.rom))
        state.load_into(self._machine)
        if self.track_audio:
            restart_sound(self._machine)
        self.frame, self.score, self._tally = state.frame, state.score, state.tally
        self._boot.draws, self._boot.jitter_draws = state.random_draws, state.jitter_draws

    def _run_as(self, rom: Rom) -> None:
        if rom is not self.rom:
            self.rom, self._rules = rom, Rules(rom.game)
            self._boot.run_as(rom)


def rom_in(state: State, rom: Rom) -> Rom:
    """The ROM as it was when a state was saved: with that state's variation and patch."""
    return with_patch(with_variation(rom, state.mode, state.difficulty), state.patch)


def _site(console: Console, cause: GameCause | int | str, *kinds: str) -> tuple[int, int]:
    cause = cause_in(console.rom, cause, console.names)
    if cause.kind not in kinds:
        raise WorkbenchError(f"The cause {cause} can only be used in a task's re-runs.")
    check_fitted(cause, console.rom)
    return cause.site


def check_state(state: State, rom: Rom) -> None:
    if not isinstance(state, State):
        raise WorkbenchError(f"A state comes from Console.save(); this is a {type(state).__name__}.")
    if state.rom_md5 != rom.original.md5:
        raise WorkbenchError(f"This state was saved with another ROM (MD5 {state.rom_md5}), not {rom.name}.")
    same_screen = state.buffers.shape[1] == screen_height(rom, state.tv_format)
    same_format = rom.game.tv_format in (None, state.tv_format)
    if not (same_screen and same_format) or len(state.tally.memory) != len(rom.game.memory):
        raise WorkbenchError(
            f"This state was saved while {rom.name} was run like another game, or with other settings."
        )
    if not fits_cartridge(state, rom):
        raise WorkbenchError(f"This state was saved while {rom.name} was run with another scheme.")
