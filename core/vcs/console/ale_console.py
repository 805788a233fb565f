"""What ale-py's interface adds to the console: sticky actions, frame numbers, and a stop at the end."""

from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

import numpy as np

from core.vcs.console.actions import Action, Switches
from core.vcs.console.ale_sound import AleSound
from core.vcs.console.boot import Boot
from core.vcs.console.console import Console
from core.vcs.console.state import State
from core.vcs.hardware.controllers import BUTTONS, LEFT, PADDLE_STEP, RIGHT
from core.vcs.rom.rom import Rom
from resources.games import BootStep


@dataclass
class ActState:
    """What one `act` leaves for the next, beside the machine and the random stream."""

    action: int = Action.NOOP
    strength: float = 1.0
    frame_number: int = 0
    episode_frame_number: int = 0

    def count_frame(self) -> None:
        self.frame_number += 1
        self.episode_frame_number += 1


class AleState(NamedTuple):
    """A moment of an `AleConsole`."""

    console: State
    acts: ActState
    stream: tuple[Any, ...]
    sound: np.ndarray | None


class AleConsole(Console):
    """A console with ale-py's `loadROM()`, `reset_game()` and `act()`. A copy of it is a plain `Console`.

    Args:
        rom: With any mode and difficulty.
        stickiness: The chance that a frame repeats the action of the one before.
        most_frames: Where an episode is truncated, or 0 for nowhere.
        sound: Whether `act` makes samples in `sound`.
    """

    def __init__(self, rom: Rom, stickiness: float, most_frames: int, sound: bool) -> None:
        super().__init__(rom)
        self.acts, self.most_frames = ActState(), most_frames or float("inf")
        self.sound = AleSound() if sound else None
        self.stream = Random(0)  # The same Mersenne Twister as ale-py's, and quick for one word at a time.
        self._sticks_below = float(np.float32(stickiness)) * 2**32
        self._boot: _ActingBoot = _ActingBoot(self)

    def __reduce__(self) -> tuple[type[Console], tuple[Rom], State]:
        return Console, *super().__reduce__()[1:]

    def load(self, seed: int) -> None:
        """Begin again with a stream of this seed, as far as the mode and difficulty being set. Clamps end."""
        twister: Any = np.random.RandomState(seed).get_state()  # Python's own would seed it otherwise.
        self.stream.setstate((Random.VERSION, (*twister[1].tolist(), twister[2]), None))
        self.acts, self.sound = ActState(), AleSound() if self.sound else None
        self._boot.load()
        self.frame = 0

    def reset_game(self) -> None:
        self.acts.episode_frame_number = 0
        self.reset()

    @property
    def truncated(self) -> bool:
        return self.acts.episode_frame_number >= self.most_frames

    def act(self, action: int, strength: float = 1.0) -> int | None:
        """Play a frame and give its reward, or None if the episode is over. `acts` says what was played.

        Args:
            action: An `Action`, unless the one before sticks.
            strength: The share of its usual step by which a paddle turns.
        """
        acts, reward = self.press(action, strength), None
        if not (self._tally.game_over or self.truncated):
            if acts.strength != 1 and self.rom.game.paddles:
                self._hold_paddle_back()
            reward = self.step(acts.action)
            acts.count_frame()
        if self.sound:
            self.sound.samples(self._machine)
        return reward

    def press(self, action: int, strength: float = 1.0) -> ActState:
        if self.stream.getrandbits(64) & 0xFFFFFFFF >= self._sticks_below:  # The other word is player 2's.
            self.acts.action, self.acts.strength = action, strength
        return self.acts

    def save_all(self) -> AleState:
        sound = self.sound.state.copy() if self.sound else None
        return AleState(self.save(), replace(self.acts), self.stream.getstate(), sound)

    def restore_all(self, state: AleState, stream: bool = True) -> None:
        self.restore(state.console)
        self.acts = replace(state.acts)
        if stream:
            self.stream.setstate(state.stream)
        if self.sound and state.sound is not None:
            self.sound.state[...] = state.sound

    def _hold_paddle_back(self) -> None:
        """The frame will turn it by a whole step, so first turn it the other way by the excess."""
        buttons = BUTTONS[self.acts.action]
        excess = PADDLE_STEP - int(PADDLE_STEP * abs(np.float32(self.acts.strength)))
        paddle = self._machine["wiring"]["seats"][0, 0] & 3
        self._machine["controllers"]["paddles"][0, paddle] += excess * (
            bool(buttons & RIGHT) - bool(buttons & LEFT)
        )


class _ActingBoot(Boot):
    """ale-py walks a game's menus with `act()`, so those frames are sticky too, and are counted and heard."""

    def __init__(self, console: AleConsole) -> None:
        super().__init__(console.rom)
        self._console, self._in_menu = console, False
        self._probed = self.machine.view(np.uint8)[: len(console._changing)].copy(), self.draws
        self.machine = console._machine

    def load(self) -> None:
        self._console._changing[:], self.draws = self._probed
        game = self._rom.game
        if (game.mode, game.difficulty) == (None, None):
            self.reset_game()
        self.choose_variation()

    def _select_mode(self, step: BootStep, mode: int | None) -> None:
        self._in_menu = True
        super()._select_mode(step, mode)
        self._in_menu = False

    def _frames(self, count: int, action: int | None = None, held: Switches = Switches.NONE) -> None:
        console, acting = self._console, self._in_menu and action is not None
        if acting:
            action = console.press(action or Action.NOOP).action
        super()._frames(count, action or Action.NOOP, held)
        if (acting and count) or held == Switches.SELECT:
            console.acts.count_frame()
        if acting and console.sound:
            console.sound.samples(self.machine)

    def _soft_reset(self) -> None:
        super()._soft_reset()
        self._console.acts.action = Action.NOOP

    def _jitter(self, below: int, actions: int) -> int:
        return self._console.stream.getrandbits(32) % below if below else 0
