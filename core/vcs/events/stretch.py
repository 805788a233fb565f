"""The play around one event, cut out of its timeline so that another thread can re-run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.support.checks import whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.actions import Action
from core.vcs.console.controls import ACTIONS, KEYPADS, KEYS, KNOBS, Control, with_control
from core.vcs.console.ports import held_controllers, seats
from core.vcs.console.state import State
from core.vcs.events.happenings import GameEvent, Onlooker, touching
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Edit, EditKind
from core.vcs.timeline.inputs import Inputs, joined
from core.vcs.timeline.run import Run

BACK = 300
AHEAD = {"life": 60, "conceded": 60, "point": 60, "collision": 30}
"""By kind: for how many frames after an event none of its kind may happen, for it to count as avoided."""
FOLLOWED = 300
"""Frames more for which an escape is played, to tell when the next such event comes."""
MOST_FRAMES = 1800


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames are the timeline's. The state at a frame is the one after the edits made at its start."""

    rom: Rom
    event: GameEvent
    player: int
    first: int
    """The earliest frame whose input may be changed."""
    since: int
    """The frame of the last event of this kind before it. Those up to there are not this one."""
    ahead: int
    snapshot: State
    snapshot_frame: int
    actions: Inputs
    """From frame 0 to `FOLLOWED` past `last`. Beyond the recording, its last input is held."""
    edits: tuple[Edit, ...]
    """Those before the event. Later ones, such as a reset at game over, may be answers to it."""

    @classmethod
    def of(
        cls,
        run: Run,
        rom: Rom,
        events: Sequence[GameEvent],
        event: GameEvent,
        back: int = BACK,
        ahead: int | None = None,
        player: int = 1,
    ) -> "Stretch":
        if not isinstance(event, GameEvent) or event not in events:
            raise WorkbenchError(f"{event!r} is not one of this branch's events, which `events()` lists.")
        back = whole_number(back, "The number of frames back", 1, MOST_FRAMES)
        ahead = AHEAD[event.kind] if ahead is None else ahead
        ahead = whole_number(ahead, "The number of frames ahead", 0, MOST_FRAMES)
        player = whole_number(player, "The player", 1, len(seats(rom.game)))
        alike = (it.frame for it in events if (it.kind, it.objects) == (event.kind, event.objects))
        since = max((frame for frame in alike if frame < event.frame), default=0)
        edits = tuple(edit for edit in run.edits if edit.position.frame < event.frame)
        restarts = [edit.position.frame for edit in edits if edit.kind in (EditKind.RESET, EditKind.POWER)]
        first = max(event.frame - back, 0, *restarts, since * (event.kind in ("life", "conceded")))
        length = event.frame + ahead + FOLLOWED
        actions = run.actions[:length]
        actions = joined(actions, actions[-1:] * (length - len(actions)))
        start = run.snapshot_frame(first)
        return cls(
            rom.original, event, player, first, since, ahead, run.snapshot(start), start, actions, edits
        )

    @property
    def last(self) -> int:
        """The frame up to which a play must go without the event."""
        return self.event.frame + self.ahead

    @cached_property
    def onlooker(self) -> Onlooker:
        onlooker = Onlooker(self.rom)
        onlooker.track_objects = self.event.kind == "collision"
        return onlooker

    @cached_property
    def states(self) -> dict[int, State]:
        """At each frame from `first` to `last`."""
        self.onlooker.restore(self.snapshot)
        self._open(self.snapshot_frame)
        states = {self.snapshot_frame: self.onlooker.save()}
        for frame in range(self.snapshot_frame, self.last):
            self.step(frame, self.actions[frame])
            if frame + 1 >= self.first:
                states[frame + 1] = self.onlooker.save()
        return states

    @cached_property
    def opens_at(self) -> int:
        """The first frame at which an event of this kind is this one, and no part of the one before."""
        touch = self._end_of_touch() if self.event.objects and self.since else 0  # It may have lasted.
        return max(self.since, touch) + 1

    def step(self, frame: int, word: int) -> bool:
        """Play the onlooker from one frame to the next, and tell whether an event of this kind showed."""
        onlooker, edits = self.onlooker, self._edits_by_frame
        inner = [edit for edit in edits[frame] if edit.position.instruction] if frame in edits else ()
        counted = onlooker.play(word, inner)
        happened = self.event.objects in touching(onlooker.objects) if self.event.objects else False
        self._open(frame + 1)
        return happened or self.event.kind in counted

    def is_edited(self, frame: int) -> bool:
        """Whether the step from this frame may have more to it than its input."""
        return frame in self._edits_by_frame or frame + 1 in self._edits_by_frame

    @cached_property
    def inputs(self) -> dict[int, str]:
        """What the player can do, by its number: the game's own actions, or a keypad's keys."""
        if self._control in KEYPADS:
            return dict(enumerate(("no key", *(f"key {key}" for key in KEYS))))
        return {action: Action(action).name for action in self.rom.game.minimal_actions}

    def word(self, frame: int, value: int) -> int:
        """A frame's input with the player's part replaced. A knob that was put somewhere is let go."""
        if (word := self.actions[frame]) <= 0xFF and self._control is ACTIONS[0]:
            return value
        return int(with_control(with_control(word, KNOBS[self.player - 1], 0), self._control, value))

    def changed(self, frame: int, value: int, frames: int) -> Inputs:
        """All the inputs, with one held for so many frames from this one."""
        held = np.array([self.word(at, value) for at in range(frame, frame + frames)], np.int64)
        return joined(self.actions[:frame], held, self.actions[frame + frames :])

    @cached_property
    def _control(self) -> Control:
        game, seat = self.rom.game, self.player - 1
        return KEYPADS[seats(game)[seat] // 2] if held_controllers(game)[seat] == "keypad" else ACTIONS[seat]

    @cached_property
    def _edits_by_frame(self) -> dict[int, list[Edit]]:
        found: dict[int, list[Edit]] = {}
        for edit in self.edits:
            found.setdefault(edit.position.frame, []).append(edit)
        return found

    def _open(self, frame: int) -> None:
        for edit in self._edits_by_frame.get(frame, ()):
            if not edit.position.instruction:
                edit.apply(self.onlooker)

    def _end_of_touch(self) -> int:
        """The last frame before the event at which the two objects touch in the real play."""
        self.onlooker.restore(self.states[self.first])
        frames = range(self.first, self.event.frame - 1)
        return max((frame + 1 for frame in frames if self.step(frame, self.actions[frame])), default=0)
