"""Which cells decide an event, frame by frame: each is set once, alone, and the inputs are played on.

All the re-runs go forward together through the oracle's kernel, which shares their work. Those that come to
the same state become one, and one that has met the event is dropped.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.support.progress import Progress
from core.vcs.console.controls import played_words
from core.vcs.console.rules import Rules, Tally
from core.vcs.console.state import State
from core.vcs.events.happenings import GameEvent, counted_events, is_starting, touching
from core.vcs.events.stretch import Stretch
from core.vcs.hardware.machine import CARTRIDGE, COLLISIONS, OBJECTS, RAM_SIZE, STATE
from core.vcs.rerun.batch import Replay, derailed, play
from core.vcs.rom.rom import with_patch

NUDGES = (17, 51)
"""The oracle's "offset", which changes both halves of a byte, and three times that."""
_RAM = STATE.fields["ram"][1]  # type: ignore[index]
_EXTRA_RAM = STATE.fields["cartridge"][1] + CARTRIDGE.fields["ram"][1]  # type: ignore[index]

_AVOIDED, _MET, _VOID = range(3)

Shares = NDArray[np.float64]
Moment = tuple[bytes, Tally]
Poke = tuple[int, int]
"""A cell, and the place of its frame."""


def nudges_for(event: GameEvent) -> tuple[int, ...]:
    """A collision's re-runs draw every frame, and share no work, so it gets fewer."""
    return NUDGES[:1] if event.objects else NUDGES


def avoiding_cells(
    real: Stretch, escape: Stretch | None, frames: Sequence[int], progress: Progress
) -> Shares:
    """For each cell at each of these frames, the share of its other values that avoid the event.

    The values are its own plus and minus each nudge, and the one that it has in the escape.
    """
    return _outcomes(real, escape or real, real.opens_at, frames, nudges_for(real.event), progress)[_AVOIDED]


def undoing_cells(real: Stretch, escape: Stretch, frames: Sequence[int], progress: Progress) -> Shares:
    """Likewise in the escape, the share that bring the event back: by the first nudge, and the real value.

    This finds what had to be just so, like a ball's place, which a blind change to the real play seldom hits.
    """
    return _outcomes(escape, real, real.opens_at, frames, NUDGES[:1], progress)[_MET]


def _outcomes(
    play: Stretch,
    donor: Stretch,
    opens_at: int,
    frames: Sequence[int],
    nudges: Sequence[int],
    progress: Progress,
) -> Shares:
    """(outcomes, cells, frames). A value that derails the program, or rewrites a count, is void."""
    counts, stepper = np.zeros((3, RAM_SIZE, len(frames))), _Stepper(play, opens_at)
    live: dict[Moment, list[Poke]] = {}
    ended: dict[int, list[Poke]] = {_AVOIDED: [], _MET: [], _VOID: []}
    for frame in range(frames[0], play.last):
        progress((frame - frames[0]) / (play.last - frames[0]))
        if frame in frames:
            state = play.states[frame]
            count = stepper.count(state.chip_bytes, state.tally)
            for cell, chips in _poked(state, donor.states[frame], nudges):
                void = stepper.count(chips, state.tally) != count
                pokes = ended[_VOID] if void else live.setdefault((chips, state.tally), [])
                pokes.append((cell, frames.index(frame)))
        after: dict[Moment, list[Poke]] = {}
        for end, pokes in zip(stepper.step(frame, list(live)), live.values(), strict=True):
            (ended[end] if isinstance(end, int) else after.setdefault(end, [])).extend(pokes)
        live = after
    ended[_AVOIDED] = [poke for pokes in live.values() for poke in pokes]
    for outcome, pokes in ended.items():
        for cell, place in pokes:
            counts[outcome, cell, place] += 1
    return counts / counts.sum(axis=0)


def _poked(state: State, donor: State, nudges: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """Each cell, with the state's chips for each of its other values."""
    chips = state.chip_bytes
    for cell, (own, other) in enumerate(zip(state.ram.tolist(), donor.ram.tolist(), strict=True)):
        for value in {other, *((own + sign * step) % 256 for step in nudges for sign in (1, -1))} - {own}:
            yield cell, chips[: _RAM + cell] + bytes([value]) + chips[_RAM + cell + 1 :]


class _Stepper:
    """Takes many moments through one frame. One that meets the event, or derails, becomes that outcome."""

    def __init__(self, stretch: Stretch, opens_at: int) -> None:
        self._stretch, self._opens_at, self._rules = stretch, opens_at, Rules(stretch.rom.game)
        self._detail = OBJECTS if stretch.event.objects else COLLISIONS
        self._machine_with = lru_cache(1)(self._machine)

    def count(self, chips: bytes, tally: Tally) -> object:
        """What the game's rules read from a state."""
        return self._rules.advance(tally, chips[_RAM:][:RAM_SIZE], chips[_EXTRA_RAM:][:RAM_SIZE])[:3]

    def step(self, frame: int, moments: list[Moment]) -> list[Moment | int]:
        if not moments:
            return []
        real = self._stretch.states[frame + 1]
        one_by_one = self._stretch.is_edited(frame) or is_starting(int(real.chips["riot"]["switches"][0]))
        ends = [self._alone(frame, it) for it in moments] if one_by_one else self._together(frame, moments)
        broken = derailed(
            np.frombuffer(b"".join(chips for (chips, _), _ in ends), STATE), real.chips
        ).tolist()
        counts = frame + 1 >= self._opens_at
        return [
            _VOID if bad else _MET if met and counts else it
            for (it, met), bad in zip(ends, broken, strict=True)
        ]

    def _alone(self, frame: int, moment: Moment) -> tuple[Moment, bool]:
        stretch = self._stretch
        stretch.onlooker.restore(replace(stretch.states[frame], chip_bytes=moment[0], tally=moment[1]))
        met, end = stretch.step(frame, stretch.actions[frame]), stretch.onlooker.save()
        return (end.chip_bytes, end.tally), met

    def _together(self, frame: int, moments: list[Moment]) -> list[tuple[Moment, bool]]:
        stretch, event, count = self._stretch, self._stretch.event, len(moments)
        replay, origin = self._machine_with(stretch.states[frame].patch)
        starts = np.frombuffer(bytearray().join(chips for chips, _ in moments), STATE)
        runs = replay.blank_runs(np.zeros(count, STATE), self._detail)
        words = played_words(stretch.rom.game, np.full((count, 1), stretch.actions[frame]))
        play(origin, starts, words, runs)
        chips, rams, extras = (
            np.ascontiguousarray(each).view(f"V{each.nbytes // count}").ravel().tolist()
            for each in (runs.ends.view(np.uint8), runs.ram, runs.ends["cartridge"]["ram"])
        )
        ends = []
        for run, (_, before) in enumerate(moments):
            after = before if before.game_over else self._rules.advance(before, rams[run], extras[run])
            if event.objects:
                met = event.objects in touching(runs.objects[run])
            else:
                reward = 0 if before.game_over else after.reward
                met = bool(reward or after != before) and event.kind in counted_events(before, after, reward)
            ends.append(((chips[run], after), met))
        return ends

    def _machine(self, patch: tuple) -> tuple[Replay, np.ndarray]:
        stretch = self._stretch
        replay = Replay(with_patch(stretch.rom, patch), stretch.states[stretch.first], (0,))
        return replay, replay.machine(self._detail)
