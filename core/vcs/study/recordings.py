"""Recordings of seeded play, which tell what values a game's causes and a task's output really take."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import lz4.block
import numpy as np
from numpy.typing import NDArray

from core.study.recordings import EPISODES, STRIDE, Recordings, Split, cached_work
from core.support.array_cache import Arrays, cached_arrays
from core.support.kernel_cache import source_digest
from core.support.progress import Progress, part, quiet
from core.vcs.console.console import Console
from core.vcs.console.controls import CONTROLS, FIRST, Control, seeded_values, with_control
from core.vcs.console.rules import Tally
from core.vcs.console.state import State
from core.vcs.hardware.machine import OBJECTS, PIXELS, RAM_SIZE, STATE, WIDTH
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import RAM_CAUSES, GameCause
from core.vcs.study.outputs import Centroid, GameOutput, ObjectX, ObjectY
from core.vcs.study.policies import FRAMES, EpisodePlayer, Policy

_COUNTS = ("frame", "score", "random_draws", "jitter_draws")


class Still(NamedTuple):
    """All that any output reads at one moment. The pictures are compressed."""

    chips: bytes
    screen: bytes
    objects: bytes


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
    film: list[Still]
    """Before every `STRIDE`th frame of each episode, if it was filmed."""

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
    filmed: bool = False,
) -> RecordedPlay:
    """The play that methods may see, or the play that the truth is measured on. They share no episode.

    `others` are the controls, besides the first player's action, that are played too, at random.
    To have it `filmed` takes half as long again, and spares `recorded_output` playing it once more.
    """
    registers = tuple(cause for cause in causes if cause.kind not in ("ram", "input"))
    return _record(rom, registers, split, policy, others, filmed and not registers, progress=progress)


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
    filmed: bool,
    *,
    progress: Progress,
) -> RecordedPlay:
    console, frames = Console(rom), _length(policy)
    start, moments = console.save(), sorted(_kept_moments(frames))

    def record() -> Arrays:
        rows: list[bytes] = []
        ages, words, states, kept, film = [], [], [], set(moments), list[bytes]()
        console.track_objects = filmed
        for frame, action in _play(console, split, policy, others, progress):
            if divmod(len(rows), frames) in kept:
                states.append(console.save())
            if filmed and frame % STRIDE == 0:
                film.append(console.save().chip_bytes[: STATE.itemsize])
                film += map(lz4.block.compress, (console.screen.data, console.objects.data))
            rows.append(console.ram.tobytes() + bytes([FIRST.of(action), *map(console.get, registers)]))
            ages.append(console.frame)
            words.append(action)
        played = {"table": _joined(rows), "ages": np.array(ages), "words": np.array(words)}
        stills = {"film": _joined(film), "ends": np.cumsum([*map(len, film)], dtype=int)}
        return played | _pack_states(states) | stills

    stored = _kept(record, rom, policy, registers, split, others, filmed)
    table = stored["table"].reshape(EPISODES, frames, -1)
    ram = table[..., :RAM_SIZE].copy()  # In one piece, it is quicker to copy again.
    table.flags.writeable = ram.flags.writeable = False
    return RecordedPlay(
        ram,
        table[..., RAM_SIZE],
        stored["ages"].reshape(EPISODES, frames),
        {register: table[..., RAM_SIZE + 1 + index] for index, register in enumerate(registers)},
        dict(zip(moments, _unpack_states(stored, start), strict=True)),
        stored["words"].reshape(EPISODES, frames),
        _unpack_film(stored),
    )


def _joined(parts: list[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(parts), np.uint8)


def _kept(make: Callable[[], Arrays], rom: Rom, policy: Policy | None, *settings: object) -> Arrays:
    """Random play is kept on disk. A policy's is not, since its code may depend on anything."""
    if policy:
        return make()
    return cached_arrays((_code(), rom.image, rom.scheme, rom.game, settings), make)


@cache
def _code() -> tuple[str, str]:
    return source_digest(Path(__file__)), np.__version__


def _pack_states(states: list[State]) -> Arrays:
    counts = [({name: getattr(it, name) for name in _COUNTS}, it.tally) for it in states]
    machines = [np.frombuffer(it.chip_bytes + it.buffer_bytes, np.uint8) for it in states]
    return {"counts": np.array(json.dumps(counts, default=int)), "machines": np.array(machines)}


def _unpack_states(stored: Arrays, start: State) -> Iterator[State]:
    """What play does not change is taken from `start`."""
    for (counts, (*tally, memory)), machine in zip(
        json.loads(stored["counts"].item()), stored["machines"], strict=True
    ):
        chips, buffers = np.split(machine, [len(start.chip_bytes)])
        yield replace(
            start,
            tally=Tally._make([*tally, tuple(memory)]),
            chip_bytes=chips.tobytes(),
            buffer_bytes=buffers.tobytes(),
            **counts,
        )


def _unpack_film(stored: Arrays) -> list[Still]:
    film = stored["film"].tobytes()
    parts = (film[start:end] for start, end in pairwise([0, *stored["ends"].tolist()]))
    return [Still(*islice(parts, 3)) for _ in range(len(stored["ends"]) // 3)]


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

    def read() -> Arrays:
        return {"y": _read_film(replay, output, policy, others, progress)}

    # An object's place takes the longest to read, and is the same whatever the replay.
    found = _kept(read, replay.rom, policy, output, others) if type(output) in (ObjectX, ObjectY) else read()
    found["y"].flags.writeable = False
    return found["y"]


def _read_film(
    replay: Replay, output: GameOutput, policy: Policy | None, others: tuple[Control, ...], progress: Progress
) -> NDArray[np.float64]:
    def unpack(pictures: list[bytes], detail: int) -> NDArray[np.uint8]:
        needed = detail == OBJECTS if isinstance(output, Centroid) else output.detail >= detail
        pixels = b"".join(map(lz4.block.decompress, pictures)) if needed else b""
        return np.frombuffer(pixels, np.uint8).reshape(-1, replay.start.buffers.shape[1], WIDTH)

    play = recordings(replay.rom, (), "methods", part(progress, 0, 0.8), policy, others, filmed=True)
    undisturbed = replay.undisturbed()
    y, length = np.full((EPISODES, _length(policy)), np.nan), len(play.film) // EPISODES
    for episode in range(EPISODES):
        progress(0.8 + 0.2 * episode / EPISODES)
        stills = play.film[episode * length :][:length]
        runs = Runs(
            replay.rom,
            replay.start,
            ends=np.frombuffer(b"".join(still.chips for still in stills), STATE),
            screens=unpack([still.screen for still in stills], PIXELS),
            objects=unpack([still.objects for still in stills], OBJECTS),
            history=np.zeros((0, 0, RAM_SIZE), np.uint8),
        )
        drawn = play.ages[episode, ::STRIDE] > 0
        y[episode, ::STRIDE] = np.where(drawn, output.read(runs, undisturbed), np.nan)
    return y
