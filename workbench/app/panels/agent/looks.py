"""A method's map of an agent's decision, and the truth of the same one, ready to be shown.

Both run on a worker, which is also where they import torch.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.vcs.console.console import Console
from core.vcs.console.memory import AgentMemory
from core.vcs.console.state import State
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Position
from resources.colours import backdrop_of, overlay_of
from widgets.explainer.object_table import ObjectRow, ShareBar
from workbench.app.common.worker import WorkerJob

if TYPE_CHECKING:
    from core.agent.moment import AgentMoment

_GREYED, _OPACITY = 0.85, 0.9
_SMALL_EFFECT = 0.1  # Q-values lie close together, and two decimals would show all effects as 0.00.
_STRIDE_IN_PLAY = 8
"""For the methods that blur one place at a time. Their own stride takes over twice as long."""


class AgentQuestion(NamedTuple):
    """What is asked, and where. `history` is the version of the branch."""

    agent: Any
    position: Position
    history: object
    method: str
    output: str
    in_play: bool


@dataclass(frozen=True, eq=False)
class MapLook:
    question: AgentQuestion
    moment: "AgentMoment"
    title: str
    frame: int | None
    """Of the decision, on the timeline. None if the game ends first, so that it is the next game's."""
    backdrop: NDArray[np.uint8]
    overlay: NDArray[np.uint8]
    by_object: dict[str, float]
    methods: list[str]
    """The ids of all that can be chosen."""

    def object_near(self, x: int, y: int) -> str:
        """The name of the nearest one. A ball is too small to hit."""

        def distance(mask: NDArray[np.bool_]) -> float:
            rows, columns = np.nonzero(mask)
            return float(np.hypot(rows - y, 2 * (columns - x)).min())

        return str(min(self.moment.objects, key=lambda each: distance(each.mask), default=""))

    def box_of(self, name: str) -> tuple[int, int, int, int] | None:
        for each in self.moment.objects:
            if each.name == name:
                rows, columns = np.nonzero(each.mask)
                return int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1
        return None


@dataclass(frozen=True, eq=False)
class TruthLook:
    map: MapLook
    overlay: NDArray[np.uint8]
    rows: list[ObjectRow]
    verdict: str


def look_at_map(
    question: AgentQuestion, rom: Rom, state: State, memory: AgentMemory, job: WorkerJob
) -> MapLook:
    from core.agent.moment import agent_moment
    from workbench.agent_maps import PIXEL_METHODS, saliency_map
    from workbench.registry import find_method, list_methods

    (console := Console(rom)).restore(state)
    moment, method = agent_moment(question.agent, console, memory), find_method(question.method)
    quick = {"stride": _STRIDE_IN_PLAY} if question.in_play and method.id in ("perturbation", "sarfa") else {}
    found = saliency_map(method, moment, question.output, progress=lambda _: job.check(), **quick)
    title = method.title + ", coarse in play" * bool(quick)
    own = (each.id for each in list_methods() if not each.function.__module__.startswith("methods."))
    frame = question.position.frame + moment.frame - state.frame if moment.frame > state.frame else None
    pictures = backdrop_of(moment.view, _GREYED), _overlay(found.screen)
    return MapLook(question, moment, title, frame, *pictures, found.by_object, [*PIXEL_METHODS, *own])


def look_at_truth(look: MapLook, _job: WorkerJob) -> TruthLook:
    from oracle.agent.redraw import redraw_truth

    truth = redraw_truth(look.moment, look.question.output)
    effects, labels, picture, rows = truth.by_object, truth.labels, np.zeros(look.overlay.shape[:2]), []
    all_weight, largest = sum(look.by_object.values()) or 1, max(effects.values(), default=0) or 1
    form = ".2f" if largest >= _SMALL_EFFECT else ".2g"
    for each in look.moment.objects:
        weight, effect = look.by_object.get(each.name), effects.get(each.name)
        picture[each.mask] = effect or 0
        said = (
            ShareBar("not seen")
            if weight is None
            else ShareBar(f"{weight / all_weight:.0%}", weight / all_weight)
        )
        true = ShareBar("no clean edit") if effect is None else ShareBar(f"{effect:{form}}", effect / largest)
        rows.append(ObjectRow(each.name, labels.get(each.name, ""), said, true))
    return TruthLook(look, _overlay(picture), rows, _verdict(look.by_object, effects))


def _overlay(weights: NDArray[np.float64]) -> NDArray[np.uint8]:
    """The colours go by the square root, which would light up a whole blurred map, so it is undone."""
    return overlay_of((weights / (weights.max() or 1)) ** 2, "size", _OPACITY)


def _verdict(weights: dict[str, float], effects: dict[str, float]) -> str:
    """Both come with the largest first. Only objects with a clean edit can be compared."""
    said, true = next((name for name in weights if name in effects), ""), next(iter(effects), "")
    if not effects.get(true):
        return "No clean edit of an object changes this decision."
    if not weights.get(said):
        ranks = f"the map marks none, and the truth puts the {true} first"
    elif said == true:
        ranks = f"the map and the truth both put the {true} first"
    else:
        ranks = f"the map puts the {said} first, and the truth the {true}"
    return f"Of the objects with a clean edit, {ranks}."
