"""Recordings of seeded play, which tell what values a game's causes and a task's output really take."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from core.study.recordings import EPISODES, STRIDE, Recordings, Split, cached_work
from core.support.progress import Progress, part, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import CONTROLS, FIRST, Control, seeded_values, with_control
from core.vcs.console.state import State
from core.vcs.hardware.machine import OBJECTS, PIXELS, RAM_SIZE, STATE, WIDTH
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import RAM_CAUSES, GameCause
from core.vcs.study.outputs import Centroid, GameOutput
from core.vcs.study.policies import FRAMES, EpisodePlayer, Policy


@dataclass(frozen=True, eq=False)
class RecordedPlay(Recordings):
    """Episodes of play, each with a seed of its own. A game that ends is started again."""

    ram: NDArray[np.uint8]
    """(episodes, frames, 128), before each frame."""
    actions: NDArray[np.uint8]
    """(episodes, frames)."""
    ages: NDArray[np.int64]
    registers: dict[GameCause, NDArray[np.uint8]]
    states: dict[tuple[int, int], State]
    """At a few moments, by episode and frame."""
    words: NDArray[np.int64]
    """Like `actions`, with any other controls that were played."""

    def of(self, causes: Sequence[GameCause]) -> NDArray[np.uint8]:
        if tuple(causes) == RAM_CAUSES:  # Far quicker, which a live overlay needs.
            return self.ram.copy()
        return np.stack([self._series(cause) for cause in causes], axis=-1)

    def _series(self, cause: GameCause) -> NDArray[np.uint8]:
        if cause.kind == "input":
            return np.roll(CONTROLS[cause.index].of(self.words).astype(np.uint8), -cause.frame, axis=1)
        return self.ram[..., cause.index] if cause.kind == "ram" else self.registers[cause]


def recordings(
    rom: Rom,
    causes: Sequence[GameCause],
    split: Split,
    progress: Progress = quiet,
    policy: Policy | None = None,
    others: tuple[Control, ...] = (),
) -> RecordedPlay:
    """The play that methods may see, or the play that the truth is measured on. They share no episode.

    `others` are the controls, besides the first player's action, that are played too, at random.
    """
    registers = tuple(cause for cause in causes if cause.kind not in ("ram", "input"))
    return _record(rom, registers, split, policy, others, progress=progress)


def _length(policy: Policy | None) -> int:
    return int(policy.settings["frames"]) if policy else FRAMES


def _kept_moments(frames: int) -> set[tuple[int, int]]:
    """Episodes and frames. An odd step meets every phase of a game that flickers."""
    step = (71 * frames // FRAMES) | 1
    return {(n % EPISODES, 300 + step * n) for n in range(16)}


def _play(
    console: Console, split: Split, policy: Policy | None, others: tuple[Control, ...], progress: Progress
) -> Iterator[tuple[int, int]]:
    """Pause before each frame of each episode, with the frame's number and the action to come."""
    start = console.save()
    for episode in range(EPISODES):
        progress(episode / EPISODES)
        console.restore(start)
        player = EpisodePlayer(console, policy, f"{split} {episode}")
        player.warm_up()
        drawn = [seeded_values(control, f"{split} {episode}") for control in others]
        for frame, action in enumerate(islice(player.actions, _length(policy))):
            for control, values in zip(others, drawn, strict=True):
                action = with_control(action, control, next(values))
            yield frame, action
            player.step(action)


@cached_work(8)
def _record(
    rom: Rom,
    registers: tuple[GameCause, ...],
    split: Split,
    policy: Policy | None,
    others: tuple[Control, ...],
    *,
    progress: Progress,
) -> RecordedPlay:
    console, frames = Console(rom), _length(policy)
    rows: list[bytes] = []
    ages, words, states, kept = [], [], {}, _kept_moments(frames)
    for _, action in _play(console, split, policy, others, progress):
        if (moment := divmod(len(rows), frames)) in kept:
            states[moment] = console.save()
        rows.append(console.ram.tobytes() + bytes([FIRST.of(action), *map(console.get, registers)]))
        ages.append(console.frame)
        words.append(action)
    table = np.frombuffer(b"".join(rows), np.uint8).reshape(EPISODES, frames, -1)
    return RecordedPlay(
        table[..., :RAM_SIZE],
        table[..., RAM_SIZE],
        np.reshape(ages, (EPISODES, frames)),
        {register: table[..., RAM_SIZE + 1 + index] for index, register in enumerate(registers)},
        states,
        np.array(words, np.int64).reshape(EPISODES, frames),
    )


@dataclass(frozen=True)
class _Still:
    """All that any output reads at one moment. The pictures are compressed."""

    age: int
    chips: bytes
    screen: bytes
    objects: bytes


@cached_work(2)
def _film(
    rom: Rom, policy: Policy | None, others: tuple[Control, ...], *, progress: Progress
) -> list[_Still]:
    """The methods' play once more, for every output of every task on this game."""
    console = Console(rom)
    console.track_objects = True
    return [
        _Still(
            console.frame,
            console.save().chip_bytes[: STATE.itemsize],
            zlib.compress(console.screen.tobytes(), 1),
            zlib.compress(console.objects.tobytes(), 1),
        )
        for frame, _ in _play(console, "methods", policy, others, progress)
        if frame % STRIDE == 0
    ]


@cached_work(16)
def recorded_output(
    replay: Replay,
    output: GameOutput,
    policy: Policy | None = None,
    others: tuple[Control, ...] = (),
    *,
    progress: Progress,
) -> NDArray[np.float64]:
    """An output before each frame of the play that methods may see, (episodes, frames).

    It is NaN between strides, just after a reset, and where its object is not on screen. An output that
    compares, such as `ChangedPixels`, still compares with the replay's own undisturbed run.
    """

    def unpack(pictures: list[bytes], detail: int) -> NDArray[np.uint8]:
        needed = detail == OBJECTS if isinstance(output, Centroid) else output.detail >= detail
        pixels = b"".join(map(zlib.decompress, pictures)) if needed else b""
        return np.frombuffer(pixels, np.uint8).reshape(-1, replay.start.buffers.shape[1], WIDTH)

    film = _film(replay.rom, policy, others, progress=part(progress, 0, 0.8))
    undisturbed = replay.undisturbed()
    y, length = np.full((EPISODES, _length(policy)), np.nan), len(film) // EPISODES
    for episode in range(EPISODES):
        progress(0.8 + 0.2 * episode / EPISODES)
        stills = film[episode * length :][:length]
        runs = Runs(
            replay.rom,
            replay.start,
            ends=np.frombuffer(b"".join(still.chips for still in stills), STATE),
            screens=unpack([still.screen for still in stills], PIXELS),
            objects=unpack([still.objects for still in stills], OBJECTS),
            history=np.zeros((0, 0, RAM_SIZE), np.uint8),
        )
        drawn = [still.age > 0 for still in stills]
        y[episode, ::STRIDE] = np.where(drawn, output.read(runs, undisturbed), np.nan)
    y.flags.writeable = False
    return y
