"""What counts as an event, and a console that notices them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core.support.checks import whole_number
from core.support.errors import unknown_name
from core.vcs.console.actions import Switches
from core.vcs.console.console import Console
from core.vcs.console.controls import Controls
from core.vcs.console.objects import OBJECT_NAMES, OBJECT_TITLES
from core.vcs.console.rules import Tally
from core.vcs.console.state import chip_view
from core.vcs.hardware.tia.painter import COLLISION_PAIRS
from core.vcs.timeline.edits import Edit, apply_edits

EventKind = Literal["life", "conceded", "point", "collision"]
EVENT_KINDS: tuple[EventKind, ...] = ("life", "conceded", "point", "collision")
"""The gravest first."""
PAIRS = {"-".join(OBJECT_NAMES[each] for each in pair): pair for pair in COLLISION_PAIRS if pair}
APART = 8
"""Frames for which two objects must not have touched, for a touch to be a new collision. Sprites flicker."""
_BITS = {name: (1 << one) | (1 << other) for name, (one, other) in PAIRS.items()}
_STARTING = int(Switches.RESET | Switches.SELECT)
_LAST_FRAME = 2**31


@dataclass(frozen=True, repr=False)
class GameEvent:
    """Something that happened in a play. `Debugger.events` lists them.

    Attributes:
        frame: The first of the timeline at which it shows. A game may count a life long after it was lost.
        kind: "life" for one lost, "point", "conceded" in a game with no lives, or "collision".
        amount: The points, or the lives that are left.
        objects: Those that collide, such as "P0-BL".

    Example:
        debugger.run(300)
        debugger.seek(debugger.events()[0].frame)
    """

    frame: int
    kind: EventKind
    amount: int = 0
    objects: str = ""

    def __post_init__(self) -> None:
        whole_number(self.frame, "An event's frame", 1, _LAST_FRAME)
        event_kind(self.kind)
        if self.kind == "collision" and self.objects not in PAIRS:
            raise unknown_name("pair of objects", str(self.objects), PAIRS)

    def __repr__(self) -> str:
        return f"<GameEvent at frame {self.frame}: {self}>"

    def __str__(self) -> str:
        if self.kind == "collision":
            one, other = (OBJECT_TITLES[each] for each in PAIRS[self.objects])
            return f"{one.capitalize()} touches {other}"
        if self.kind == "life":
            return f"Life lost, {self.amount or 'none'} left"
        points = "1 point" if self.amount == 1 else f"{self.amount:,} points"
        return f"{points} {'scored' if self.kind == 'point' else 'conceded'}"

    @property
    def noun(self) -> str:
        """What another of its kind is called in a sentence: "no life is lost"."""
        nouns = {"life": "life is lost", "point": "point is scored", "conceded": "point is conceded"}
        return nouns.get(self.kind, "such collision happens")


def event_kind(name: str) -> EventKind:
    if name not in EVENT_KINDS:
        raise unknown_name("kind of event", str(name), EVENT_KINDS)
    return name


def counted_events(before: Tally, after: Tally, reward: int) -> dict[EventKind, int]:
    """The amount of each event that the game's rules show in one frame."""
    found: dict[EventKind, int] = {}
    ended = after.game_over and not before.game_over
    if after.lives < before.lives or (ended and before.lives > 0):  # Some games never count the last one.
        found["life"] = 0 if ended else max(after.lives, 0)
    if reward > 0:
        found["point"] = reward
    elif reward < 0 and not before.lives:
        found["conceded"] = -reward
    return found


def is_starting(swchb: int) -> bool:
    """Whether RESET or SELECT is held. What the counters then show is no part of a game."""
    return bool(~swchb & _STARTING)


def touching(objects: NDArray[np.uint8]) -> list[str]:
    """The pairs that share a pixel of an object map. The TIA's latches would miss any that a game clears."""
    covering = objects.ravel() & 63
    crowded = covering[(covering & (covering - 1)) != 0]
    met = set(crowded.tobytes())
    return [name for name, bits in _BITS.items() if any(each & bits == bits for each in met)] if met else []


class Onlooker(Console):
    """A console that plays a recording's frames, and tells what happened in each."""

    def play(self, word: int, edits: Sequence[Edit] = ()) -> dict[EventKind, int]:
        """One frame, with the edits that lie within it, as a `Playhead` plays it."""
        action, done = Controls.from_word(word) if word > 0xFF else word, 0
        apply_edits((edit for edit in edits if not edit.position.instruction), self)
        before, score = self._tally, self.score
        for edit in edits:
            if edit.position.instruction > done and (self.mid_frame or not done):
                self.trace(action, edit.position.instruction - done)
                done = edit.position.instruction
            if edit.position.instruction:
                edit.apply(self)
        if self.mid_frame or not done:
            self.step(action)
        if (self._tally == before and self.score == score) or is_starting(self._swchb.item()):
            return {}
        return counted_events(before, self._tally, self.score - score)

    @property
    def fingerprint(self) -> int:
        """Equal for two moments with the same future."""
        return hash((chip_view(self._machine).tobytes(), self._tally))
