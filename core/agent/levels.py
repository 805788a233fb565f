"""The four kinds of cause on the way to a decision: RAM cells, objects, pixels and hidden units."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from core.agent.causes import OBJECT, UNIT, AgentCause, AgentOutput, output_at, pixel_causes
from core.agent.moment import AgentMoment
from core.agent.network import Decision, Network
from core.agent.recordings import AgentPlay, ObjectRecordings
from core.agent.system import AgentSystem
from core.agent.twin import Response
from core.study.causes import UNSET, Cause
from core.study.recordings import Split
from core.study.system import lacking
from core.study.task import Task
from core.study.vision import Vision
from core.support.checks import listed
from core.support.errors import WorkbenchError, unknown_name
from core.support.progress import Progress
from core.vcs.hardware.machine import PIXELS
from core.vcs.study.causes import RAM_CAUSES
from core.vcs.study.names import cause_in, name_in
from core.vcs.study.task import GameTask
from core.vcs.twin.module import Twin
from resources.palettes import luminance, palette

_MOST_UNITS = 4096


class PixelSystem(AgentSystem, Vision):
    """The present frame of the network's input, in levels from 0 to 255."""

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.moment.agent.preprocessing.shape

    @property
    def causes(self) -> tuple[Cause, ...]:
        return pixel_causes(self.shape)

    @cached_property
    def inputs(self) -> Tensor:
        return self.moment.agent.inputs(torch.from_numpy(self.moment.view[None]), self.moment.memory)

    @cached_property
    def present(self) -> NDArray[np.int64]:
        return (self.inputs[0, -self.shape[0] :] * 255).round().long().flatten().numpy()

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each pixel, the place among the moment's objects of the smallest that it shows, or -1."""
        masks, owners = [each.mask for each in self.moment.objects], np.full(self.shape, -1)
        resized = replace(self.moment.agent.preprocessing, grey="none")
        for place in np.argsort([-mask.sum() for mask in masks], kind="stable"):
            owners[:, resized(torch.from_numpy(masks[place])[..., None] * 255)[0].numpy() > 0] = place
        return owners.ravel()

    def on_screen(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """From (causes,) to (height, 160), with the same sum."""
        frame = torch.tensor(weights, dtype=torch.float32).view(self.shape).sum(0)
        return self.moment.agent.preprocessing.to_screen(frame, len(self.moment.view)).double().numpy()

    def response(self, rule: str = "secant", baseline: NDArray | None = None) -> Response:
        agent, earlier = self.moment.agent, self.inputs[:, : -self.shape[0]]

        def respond(levels: Tensor) -> Decision:
            inputs = torch.cat(
                [earlier.expand(len(levels), -1, -1, -1), levels.view(-1, *self.shape) / 255], 1
            )
            decision: Decision = agent.network(inputs, agent.hidden(self.moment.memory))
            return decision

        return respond

    def vision(self, task: Any) -> Self:
        if task.causes != self.causes:
            raise lacking("all the pixels of a frame")
        return self

    def heads(self, output: AgentOutput, rows: Any, progress: Progress) -> NDArray[np.float64]:
        return output.head(self.answers(self.causes, rows, progress=progress)[0]).double().numpy()

    def without_objects(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        moment, count = self.moment, len(self.moment.objects)
        frames = moment.agent.preprocessing(moment.views(moment.painted_out(np.eye(count))))
        return frames.flatten(1).long().numpy(), self.owners == np.arange(count)[:, None]

    def feature_maps(
        self, output: AgentOutput, layer: str
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        agent, found = self.moment.agent, dict[str, Tensor]()
        with torch.enable_grad():
            inputs = self.inputs.clone().requires_grad_()
            y = output.read(agent.network(inputs, agent.hidden(self.moment.memory), found.setdefault))
            if not (maps := {name: each for name, each in found.items() if each.ndim == 4}):
                raise lacking("a convolutional layer")
            if layer and layer not in maps:
                raise unknown_name("convolutional layer", layer, maps)
            chosen = maps[layer or next(reversed(maps))]
            return chosen.detach()[0].double().numpy(), torch.autograd.grad(y, chosen)[0][0].double().numpy()


class ObjectSystem(AgentSystem):
    """The objects of the picture. Towards 0, one fades into the background's colour."""

    most_values = 2
    recorded_as = ObjectRecordings

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        return tuple(AgentCause(OBJECT, place, name=it.name) for place, it in enumerate(self.moment.objects))

    @property
    def present(self) -> NDArray[np.int64]:
        return np.ones(len(self.causes), np.int64)

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """Each one's own place, or -1 if it lies outside the network's frame."""
        places = np.arange(len(self.causes))
        return np.where(np.isin(places, PixelSystem(self.moment).owners), places, -1)

    def decide(self, values: NDArray[np.int16], clamp: bool) -> tuple[Decision, NDArray[np.bool_]]:
        return self.moment.ask(self.moment.painted_out(values == 0)), np.zeros(len(values), bool)

    def response(self, rule: str = "secant", baseline: NDArray | None = None) -> Response:
        moment = self.moment
        whole = torch.from_numpy(moment.view).float()
        own = whole - moment.views(moment.painted_out(np.eye(len(self.causes))))
        return lambda shown: moment.agent.decide(whole - torch.tensordot(1 - shown, own, 1), moment.memory)

    def as_cause(self, cause: Any) -> Cause:
        """Its name will do too."""
        by_name = isinstance(cause, str)
        return super().as_cause(self.moment.objects.index(self.moment.find(cause)) if by_name else cause)

    def recorded_values(self, play: AgentPlay) -> NDArray[np.integer]:
        """Whether an object of each name was on the screen."""
        names = play.table(ObjectSystem, lambda moment: {each.name for each in moment.objects})
        return np.array(
            [[[it.name in seen for it in self.moment.objects] for seen in row] for row in names], int
        )

    def moments(self, split: Split) -> list[Self]:
        return [
            each for each in super().moments(split) if [*map(str, each.causes)] == [*map(str, self.causes)]
        ]


@dataclass(frozen=True)
class UnitSystem(AgentSystem):
    """The outputs of one layer. Their 256 levels span what the layer holds in play."""

    name: str
    batch = 1024

    @cached_property
    def activations(self) -> Tensor:
        agent, memory = self.moment.agent, self.moment.memory
        inputs = agent.inputs(torch.from_numpy(self.moment.view[None]), memory)
        return agent.network.activations(inputs, agent.hidden(memory))[self.name]

    @cached_property
    def causes(self) -> tuple[Cause, ...]:
        if (count := self.activations.numel()) > _MOST_UNITS:
            raise WorkbenchError(
                f"The layer {self.name} has {count:,} units, and the most is {_MOST_UNITS:,}."
            )
        return tuple(AgentCause(UNIT, index) for index in range(count))

    @property
    def layer(self) -> tuple[Cause, ...]:  # type: ignore[override]
        return self.causes

    @cached_property
    def present(self) -> NDArray[np.int64]:
        return self._levels(self.activations.flatten().numpy())

    def response(self, rule: str = "secant", baseline: NDArray | None = None) -> Response:
        """A level counts from the present one, so that the rounding to levels changes no decision."""
        agent, present, own = self.moment.agent, torch.from_numpy(self.present), self.activations
        network, names = agent.network, list(agent.network.layers)
        later = {name: network.layers[name] for name in names[names.index(self.name) + 1 :]}
        rest, hidden = (
            Network(later, network.actor, network.critic, network.q_values),
            agent.hidden(self.moment.memory),
        )
        return lambda levels: rest(
            own + ((levels - present) * self._scale[1]).view(-1, *own.shape[1:]), hidden
        )

    def first(self, steps: int) -> Self:
        return self

    def recorded_values(self, play: AgentPlay) -> NDArray[np.integer]:
        return self._levels(self._recorded(play))

    def _recorded(self, play: AgentPlay) -> NDArray[np.float32]:
        return play.table(
            self.name, lambda moment: replace(self, moment=moment).activations.flatten().numpy()
        )

    @cached_property
    def _scale(self) -> tuple[float, float]:
        """What level 0 stands for, and the step to the next."""
        seen = self._recorded(self.play("methods"))
        return float(seen.min()), float(np.ptp(seen) or 1) / 255

    def _levels(self, activations: NDArray) -> NDArray[np.int64]:
        lowest, step = self._scale
        return ((activations - lowest) / step).round().clip(0, 255).astype(np.int64)


class CellSystem(AgentSystem):
    """The game's RAM, before the frames that the agent takes in. The game draws them again.

    The gradient goes back through the network to the screen, and through the twin to RAM.
    """

    causes = RAM_CAUSES
    batch = 128

    @cached_property
    def present(self) -> NDArray[np.int64]:
        return self.moment.replay.start.ram.astype(np.int64)

    def decide(self, values: NDArray[np.int16], clamp: bool) -> tuple[Decision, NDArray[np.bool_]]:
        """A clamp holds the cells that differ from their present values."""
        rows = np.where(values == self.present, UNSET, values)
        redrawn = self.moment.redraw(RAM_CAUSES, rows, clamp=clamp, detail=PIXELS)
        return self.moment.ask(redrawn.screens), redrawn.derailed

    def response(self, rule: str = "secant", baseline: NDArray | None = None) -> Response:
        moment = self.moment
        tasks = [GameTask.from_state(each.rom, each.start, each.actions) for each in moment.replays]
        twins = [Twin(task, rule, baseline, 1) for task in tasks]

        def respond(cells: Tensor) -> Decision:
            rows = cells.detach().round().clip(0, 255).numpy()
            screens = moment.redraw(RAM_CAUSES, rows, detail=PIXELS).screens
            colours, tints = map(torch.from_numpy, _coloured(screens, moment.replay.start.tv_format))
            light = torch.stack([twin.rollout(cells)[1] for twin in twins], 1)[..., None]
            return moment.agent.decide((colours + tints * (light - light.detach())).amax(1), moment.memory)

        return respond

    def as_cause(self, cause: Any) -> Cause:
        return super().as_cause(cause_in(self.moment.replay.rom, cause))

    def name_of(self, cause: Any) -> str:
        return name_in(self.moment.replay.rom, cause)


def _coloured(screens: NDArray[np.uint8], tv_format: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each pixel's RGB, and the change in that for each unit of brightness: both (*screens.shape, 3).

    The twin knows only brightness. A pixel that changes is taken to turn into the colour of whichever
    neighbour differs most from it in brightness, as it does at the edge of a moving sprite.
    """
    colours, levels = palette(tv_format).astype(np.float32), luminance(tv_format)
    steps = levels - levels[:, None]
    tints = np.ones((*steps.shape, 3), np.float32)
    np.divide(colours - colours[:, None], steps[..., None], out=tints, where=steps[..., None] != 0)
    others = screens
    for shift, axis in product((1, -1, 2, -2), (-1, -2)):
        neighbours = np.roll(screens, shift, axis)
        others = np.where(abs(steps[screens, neighbours]) > abs(steps[screens, others]), neighbours, others)
    return colours[screens], tints[screens, others]


LEVELS = ("pixels", "objects", "units", "ram")


def agent_task(
    moment: AgentMoment,
    on: str = "pixels",
    output: str = "action",
    *,
    layer: str = "",
    causes: Iterable[Any] | None = None,
) -> Task:
    """What decides an agent's action, or its value, at one moment? Any method and `wb.Oracle` take it.

    Args:
        moment: From `wb.agent_moment`.
        on: The causes: the "pixels" of the network's present frame, the screen's "objects", the hidden
            "units" of one layer, or the game's "ram". An object's baseline is to be painted out.
        output: "action" for the log-odds of the action that the agent prefers, or "value".
        layer: For "units": its name; by default the last before the actions.
        causes: Some of them, by number, or an object or a cell by name; by default all.

    Example:
        moment = wb.agent_moment(wb.load_agent("rally"), wb.Console("rally"))
        wb.explain("saliency", wb.agent_task(moment, "ram")).top(3)  # Through the screen and the twin.
    """
    read = output_at(moment, output)
    if on not in LEVELS:
        raise unknown_name("kind of cause", str(on), LEVELS)
    if layer and on != "units":
        raise WorkbenchError(f"A layer has units, so it cannot be given with {on}.")
    kinds: dict[str, Callable[[AgentMoment], AgentSystem]]
    kinds = {"pixels": PixelSystem, "objects": ObjectSystem, "ram": CellSystem}
    system = kinds[on](moment) if on in kinds else UnitSystem(moment, _layer(moment.agent.network, layer))
    chosen = system.causes if causes is None else tuple(map(system.as_cause, listed(causes, what="causes")))
    return Task(system, read, chosen)


def _layer(network: Network, name: str) -> str:
    hidden = list(network.layers)[: -1 if isinstance(network.actor, nn.Identity) else None]
    if not hidden:
        raise WorkbenchError("This network's only layer gives the actions, so it has no hidden units.")
    if name and name not in hidden:
        raise unknown_name("hidden layer", str(name), hidden)
    return name or hidden[-1]
