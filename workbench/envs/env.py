"""One game as a Gymnasium environment."""

from dataclasses import fields
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle

from core.support.checks import as_numbers, briefly, whole_number
from core.support.errors import WorkbenchError, unknown_name
from core.vcs.console.actions import Action
from core.vcs.console.ale_console import AleConsole, AleState
from core.vcs.console.ale_sound import SAMPLES_PER_ACT
from core.vcs.console.state import State
from core.vcs.hardware.controllers import BUTTONS, DOWN, FIRE, LEFT, RIGHT, UP
from core.vcs.rom.rom import RomSource, load_rom
from core.vcs.rom.settings import RomSettings
from core.vcs.study.causes import byte
from core.vcs.study.names import cell_in
from core.vcs.timeline.edits import Edit, EditKind, Position
from workbench.envs.ale import AleView
from workbench.envs.episode import Episode

if TYPE_CHECKING:
    from sessions.session import Session

_LONGEST_SKIP, _MOST_FRAMES = 10_000, 2**31 - 1
_OBSERVERS = {"rgb": AleView.getScreenRGB, "grayscale": AleView.getScreenGrayscale, "ram": AleView.getRAM}
_KEYS = {UP: "w", DOWN: "s", RIGHT: "d", LEFT: "a", FIRE: " "}


class EnvSnapshot(NamedTuple):
    """What `clone_state` gives. It may be restored many times, in any environment of the same game."""

    state: AleState
    episode: Episode
    generator: dict[str, Any] | None


class ConsoleEnv(gymnasium.Env, EzPickle):
    """A game with the keywords of `ALE/<Game>-v5`, and for the same seed its observations, rewards and info.

    Args:
        game: Whatever `wb.Console` takes, such as "rally" or the path of a ROM.
        mode: The game's variation, by ale-py's number.
        difficulty: Likewise.
        obs_type: "rgb" for uint8 (height, 160, 3), "grayscale" for (height, 160), or "ram" for (128,).
        frameskip: The frames in a step, or a pair (a, b) to draw them from a to b − 1.
        repeat_action_probability: The chance that a frame repeats the action of the one before.
        full_action_space: Whether an action indexes all the game's legal actions, or its minimal set.
        continuous: Whether an action is the stick's radius and angle, and the pressure on fire.
        continuous_action_threshold: Beyond which those count as pressed.
        max_num_frames_per_episode: Where an episode is truncated. The registered ids set 108,000.
        render_mode: "rgb_array". For "human", `gymnasium.make` adds a window, which needs pygame.
        sound_obs: Whether an observation is a dict of the "image" and 512 samples of "sound".
        track_objects: Whether `info["objects"]` holds the object map, as `Console.objects` describes it.
        settings: The other fields of `RomSettings`, such as the rule for an unknown ROM's `score`.

    Attributes:
        console: To look at, and to start tasks from. Change it only through `poke` and `clamp` here.
        ale: What wrappers ask of ale-py's interface, such as `lives()`.

    Example:
        env = gymnasium.make("workbench.envs:VCS/Rally-v0").unwrapped
        env.reset(seed=0)
        env.clamp("paddle_x", 20)
        observation, reward, terminated, truncated, info = env.step(0)
        wb.save_session(env.session(), "episode.h5")
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012 (Gymnasium declares it.)

    def __init__(
        self,
        game: RomSource | None = None,
        mode: int | None = None,
        difficulty: int | None = None,
        obs_type: str = "rgb",
        frameskip: int | tuple[int, int] = 4,
        repeat_action_probability: float = 0.25,
        full_action_space: bool = False,
        continuous: bool = False,
        continuous_action_threshold: float = 0.5,
        max_num_frames_per_episode: int | None = None,
        render_mode: str | None = None,
        sound_obs: bool = False,
        track_objects: bool = False,
        **settings: Any,
    ) -> None:
        keywords = {
            name: value for name, value in locals().items() if name not in ("self", "settings", "__class__")
        }
        EzPickle.__init__(self, **keywords, **settings)
        known = [*keywords, *(each.name for each in fields(RomSettings))]
        for name in settings.keys() - known:
            raise unknown_name("keyword of an environment", name, known)
        if game is None:
            raise WorkbenchError("Say which ROM to play, as in game='mine.bin'.")
        if not isinstance(obs_type, str) or obs_type not in _OBSERVERS:
            raise unknown_name("type of observation", obs_type, _OBSERVERS)
        if render_mode not in (None, "rgb_array"):
            raise unknown_name("render mode", str(render_mode), ["rgb_array"])
        self.render_mode, self.continuous = render_mode, continuous
        self._frameskip = _checked_skip(frameskip)  # Gymnasium's AtariPreprocessing reads it by this name.
        self._threshold = _share(continuous_action_threshold, "continuous_action_threshold")
        self.console = AleConsole(
            load_rom(game, mode=mode, difficulty=difficulty, **settings),
            _share(repeat_action_probability, "repeat_action_probability"),
            whole_number(max_num_frames_per_episode or 0, "max_num_frames_per_episode", 0, _MOST_FRAMES),
            sound_obs,
        )
        self.console.track_objects = self._track_objects = track_objects
        self.ale, self._observe = AleView(self.console), _OBSERVERS[obs_type]

        facts = self.console.rom.game
        self._actions = facts.legal_actions if full_action_space or continuous else facts.minimal_actions
        stick = np.array([[0, -np.pi, 0], [1, np.pi, 1]], np.float32)
        self.action_space = spaces.Box(*stick) if continuous else spaces.Discrete(len(self._actions))
        image, sound = (
            spaces.Box(0, 255, shape, np.uint8)
            for shape in (self._observe(self.ale).shape, (SAMPLES_PER_ACT,))
        )
        self.observation_space = spaces.Dict(image=image, sound=sound) if sound_obs else image

        self._load(None)
        self._episode = Episode(self.console.save())
        self._previous: tuple[Episode, State] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start a new game; with a seed, on a console that is just switched on. Clamps hold in it too."""
        super().reset(seed=seed)
        console, clamps = self.console, self.console.clamps
        if self._episode.actions:
            self._previous = self._episode, console.save()
        for cell in clamps:  # A game might never start with them.
            console.release(cell)
        seeds = {} if seed is None else {"seeds": self._load(seed)}
        console.reset_game()
        self._episode = Episode(console.save())
        for cell, value in clamps.items():
            self.clamp(cell, value)
        return self._observation(), self._info() | seeds

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Hold an action for `frameskip` frames. Once the episode is over, the console stands still."""
        console, played, skip, total = self.console, self._episode.actions, self._frameskip, 0.0
        pressed = self._pressed(action)
        for _ in range(skip if isinstance(skip, int) else self.np_random.integers(*skip)):
            if (reward := console.act(*pressed)) is not None:
                played.append(console.acts.action)
                total += reward
        return self._observation(), total, console.game_over, console.truncated, self._info()

    def render(self) -> Any:
        return self.ale.getScreenRGB() if self.render_mode else None

    def get_action_meanings(self) -> list[str]:
        return [Action(action).name for action in self._actions]

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        """For `gymnasium.utils.play`."""
        return {
            tuple(key for button, key in _KEYS.items() if BUTTONS[action] & button) or ("e",): index
            for index, action in enumerate(self._actions)
        }

    def poke(self, cell: int | str, value: int) -> None:
        """Write a byte to a RAM cell, by index or name, once: `env.poke("ball_x", 120)`."""
        self._edit(EditKind.POKE, cell, value)

    def clamp(self, cell: int | str, value: int | None = None) -> None:
        """Hold a cell at a byte, by default its present one, until it is released: `env.clamp("lives")`."""
        self._edit(EditKind.CLAMP, cell, self.console.get(cell) if value is None else value)

    def release(self, cell: int | str) -> None:
        """Let the game write a clamped cell again: `env.release("lives")`."""
        self._edit(EditKind.RELEASE, cell, 0)

    def clone_state(self, include_rng: bool = True) -> EnvSnapshot:
        """This moment, with its screen, clamps, sticky action and the episode so far.

        Args:
            include_rng: Whether restoring it also restores the random streams, and so the exact future.

        Example:
            snapshot = env.clone_state()
            env.step(0)
            env.restore_state(snapshot)
        """
        generator = dict(self.np_random.bit_generator.state) if include_rng else None
        return EnvSnapshot(self.console.save_all(), self._episode.copy(), generator)

    def restore_state(self, snapshot: EnvSnapshot) -> None:
        """Go back to a moment from `clone_state`."""
        if not isinstance(snapshot, EnvSnapshot):
            raise WorkbenchError(f"A snapshot comes from clone_state(); this is a {type(snapshot).__name__}.")
        self.console.restore_all(snapshot.state, stream=snapshot.generator is not None)
        self._episode = snapshot.episode.copy()
        if snapshot.generator is not None:
            self.np_random.bit_generator.state = snapshot.generator

    def session(self, previous: bool = False) -> "Session":
        """The episode so far, with its pokes and clamps, for `wb.save_session` and so for the window.

        Args:
            previous: Whether to take the episode before the last reset, as after an automatic one.
        """
        if not previous:
            return self._episode.session(self.console.rom, self.console.save())
        if self._previous is None:
            raise WorkbenchError("No episode has been played before this one.")
        episode, end = self._previous
        return episode.session(self.console.rom, end)

    def _load(self, seed: int | None) -> tuple[np.uint32, np.uint32]:
        """As in ale-py, one seed gives two: for the length of skips, and for sticky actions."""
        for_skips, for_sticking = np.random.SeedSequence(seed).generate_state(2)
        self.np_random.bit_generator.state = np.random.PCG64(int(for_skips)).state
        self.console.load(int(for_sticking))
        return for_skips, for_sticking

    def _pressed(self, action: Any) -> tuple[int, float]:
        """The `Action`, and the strength with which it turns a paddle."""
        if not self.continuous:
            return self._actions[whole_number(action, "An action", 0, len(self._actions) - 1)], 1.0
        stick = as_numbers(action, "A continuous action").astype(np.float32)
        if stick.shape != (3,) or not (np.isfinite(stick).all() and abs(stick[0]) <= 1):
            raise WorkbenchError(
                f"A continuous action is a radius up to 1, an angle and fire, not {briefly(action)}."
            )
        radius, angle, fire = stick
        x, y = radius * np.cos(angle), radius * np.sin(angle)
        pushes = {RIGHT: x, LEFT: -x, UP: y, DOWN: -y, FIRE: fire}
        buttons = sum(button for button, push in pushes.items() if push > self._threshold)
        return BUTTONS.tolist().index(buttons), float(radius)

    def _observation(self) -> Any:
        image, sound = self._observe(self.ale), self.console.sound
        return {"image": image, "sound": sound.latest} if sound else image

    def _info(self) -> dict[str, Any]:
        console, acts = self.console, self.console.acts
        info: dict[str, Any] = {
            "lives": console.lives,
            "episode_frame_number": acts.episode_frame_number,
            "frame_number": acts.frame_number,
        }
        return info | {"objects": console.objects} if self._track_objects else info

    def _edit(self, kind: EditKind, cell: int | str, value: int) -> None:
        edit = Edit(
            Position(len(self._episode.actions)), kind, cell_in(self.console.rom, cell, None), byte(value)
        )
        edit.apply(self.console)
        self._episode.edits.append(edit)


def _share(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise WorkbenchError(f"{name} must be from 0 to 1, not {briefly(value)}.")
    return float(value)


def _checked_skip(skip: Any) -> int | tuple[int, int]:
    if not isinstance(skip, tuple | list) or len(skip) != 2:
        return whole_number(skip, "frameskip, unless it is a pair,", 1, _LONGEST_SKIP)
    fewest = whole_number(skip[0], "The first of frameskip", 1, _LONGEST_SKIP - 1)
    return fewest, whole_number(skip[1], "The second of frameskip", fewest + 1, _LONGEST_SKIP)
