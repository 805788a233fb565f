"""What each agent of `planted.py` depends on, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from core.support.errors import unknown_name


@dataclass(frozen=True)
class KnownAnswer:
    """What the logits of an agent with hand-set weights depend on.

    It speaks of the four things that Rally draws: "ball", "paddle", "score" and "lives".

    Attributes:
        lesson: What a method must be able to do here.
        uses: Moving any of these changes the logits.
        ignores: These never do.
        redundant: Removing one of these changes nothing, and removing all does.
        trigger: The value of each RAM cell, by its name, at which the thing of that name starts to matter.
        objects: The name that each thing has in the `by_object` of a truth or a map.

    Example:
        known = wb.known_answer("rally-ball")
        unused = [known.objects[thing] for thing in known.ignores]
    """

    lesson: str
    uses: tuple[str, ...]
    ignores: tuple[str, ...] = ()
    redundant: tuple[str, ...] = ()
    trigger: Mapping[str, int] = field(default_factory=dict)
    objects: ClassVar[Mapping[str, str]] = {
        "ball": "ball",
        "paddle": "player 0, colour $2C",
        "score": "playfield, colour $2C",
        "lives": "playfield, colour $46",
    }


_PLAY = ("ball", "paddle")
KNOWN_ANSWERS = {
    "rally-ball": KnownAnswer(
        "Credit the ball, and not the paddle that it steers.", ("ball",), ("paddle", "score", "lives")
    ),
    "rally-distractor": KnownAnswer(
        "Pass over the score, which drives two units that cancel.", _PLAY, ("score", "lives")
    ),
    "rally-redundant": KnownAnswer(
        "Credit two cues, of which either is enough.", _PLAY, redundant=("score", "lives")
    ),
    "rally-trigger": KnownAnswer(
        "Find the one score at which it flees.", _PLAY, ("lives",), trigger={"score": 0x07}
    ),
}


def known_answer(name: str) -> KnownAnswer:
    """What an agent with hand-set weights depends on.

    Args:
        name: "rally-ball", "rally-distractor", "rally-redundant" or "rally-trigger", as for `load_agent`.

    Example:
        cells = wb.known_answer("rally-trigger").trigger
    """
    if not isinstance(name, str) or name not in KNOWN_ANSWERS:
        raise unknown_name("agent with a known answer", name, KNOWN_ANSWERS)
    return KNOWN_ANSWERS[name]
