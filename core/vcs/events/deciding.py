"""Which cells decide an event, frame by frame: each is set once, alone, and the real inputs are played on.

All the re-runs go forward together through the oracle's kernel, which shares their work. Those that come to
the same state become one, and one that has met the event is dropped.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from core.support.progress import Progress
from core.vcs.console.controls import played_words
from core.vcs.console.rules import Rules, Tally
from core.vcs.events.happenings import GameEvent, counted_events, is_starting, touching
from core.vcs.events.stretch import Stretch
from core.vcs.hardware.machine import CARTRIDGE, COLLISIONS, OBJECTS, RAM_SIZE, STATE
from core.vcs.rerun.batch import Replay, derailed, play
from core.vcs.rom.rom import with_patch

_NUDGES = (17, 51)
"""The oracle's "offset", which changes both halves of a byte, and three times that."""
_RAM = STATE.fields["ram"][1]  # type: ignore[index]
_EXTRA_RAM = STATE.fields["cartridge"][1] + CARTRIDGE.fields["ram"][1]  # type: ignore[index]

Moment = tuple[bytes, Tally]
Poke = tuple[int, int]
"""A cell, and the place of its frame."""


def nudges_for(event: GameEvent) -> tuple[int, ...]:
    """A collision's re-runs draw every frame, and share no work, so it gets fewer."""
    return _NUDGES[:1] if event.objects else _NUDGES


def deciding_cells(
    stretch: Stretch, frames: Sequence[int], escape: Mapping[int, NDArray[np.uint8]], progress: Progress
) -> NDArray[np.float64]:
    """For each cell at each of these frames, the share of its other values that avoid the event.

    The values are its own plus and minus each nudge, and the one that it has in the RAM of the `escape`.
    A value that derails the program avoids nothing, and nor does one that rewrites the lives or the score.
    """
    tried, avoided = np.zeros((2, RAM_SIZE, len(frames)))
    live: dict[Moment, list[Poke]] = {}
    stepper, steps = (
        _Stepper(stretch),
        [sign * step for step in nudges_for(stretch.event) for sign in (1, -1)],
    )
    for frame in range(frames[0], stretch.last):
        progress((frame - frames[0]) / (stretch.last - frames[0]))
        if frame in frames:
            real, place = stretch.states[frame], frames.index(frame)
            others, count = escape.get(frame, real.ram).tolist(), stepper.count(real.chip_bytes, real.tally)
            for cell, own in enumerate(real.ram.tolist()):
                for value in {others[cell], *((own + step) % 256 for step in steps)} - {own}:
                    chips = (
                        real.chip_bytes[: _RAM + cell] + bytes([value]) + real.chip_bytes[_RAM + cell + 1 :]
                    )
                    tried[cell, place] += 1
                    if stepper.count(chips, real.tally) == count:
                        live.setdefault((chips, real.tally), []).append((cell, place))
        after: dict[Moment, list[Poke]] = {}
        for moment, pokes in zip(stepper.step(frame, list(live)), live.values(), strict=True):
            if moment:
                after.setdefault(moment, []).extend(pokes)
        live = after
    for pokes in live.values():
        np.add.at(avoided, tuple(zip(*pokes, strict=True)), 1)
    return avoided / tried


class _Stepper:
    """Takes many moments through one frame. One that meets the event, or derails, becomes None."""

    def __init__(self, stretch: Stretch) -> None:
        self._stretch, self._opens_at, self._rules = stretch, stretch.opens_at, Rules(stretch.rom.game)
        self._detail = OBJECTS if stretch.event.objects else COLLISIONS
        self._machine_with = lru_cache(1)(self._machine)

    def count(self, chips: bytes, tally: Tally) -> object:
        """What the game's rules read from a state."""
        return self._rules.advance(tally, chips[_RAM:][:RAM_SIZE], chips[_EXTRA_RAM:][:RAM_SIZE])[:3]

    def step(self, frame: int, moments: list[Moment]) -> list[Moment | None]:
        if not moments:
            return []
        real = self._stretch.states[frame + 1]
        one_by_one = self._stretch.is_edited(frame) or is_starting(int(real.chips["riot"]["switches"][0]))
        ends = [self._alone(frame, it) for it in moments] if one_by_one else self._together(frame, moments)
        broken = derailed(
            np.frombuffer(b"".join(chips for (chips, _), _ in ends), STATE), real.chips
        ).tolist()
        counts = frame + 1 >= self._opens_at
        return [None if bad or (met and counts) else it for (it, met), bad in zip(ends, broken, strict=True)]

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
        play(origin, starts, words, runs, shared=int(self._detail == COLLISIONS))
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
