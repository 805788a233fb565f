"""The protocol of a run on an agent, and the moments of its play that methods are asked about."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from core.agent.agent import Agent
from core.agent.levels import agent_task
from core.agent.moment import AgentMoment, seeded_moment
from core.reporting.leaderboard import Example, Origin, Record
from core.study.method import CONSTANT
from core.study.protocol import Protocol, load_protocol
from core.study.results import Attribution, Explanation
from core.study.study import Study
from core.study.task import Task
from core.study.truth import Truth
from core.vcs.console.state import REVISION
from core.vcs.rom.rom import Rom
from oracle.protocols.by_object import members_of, spread
from workbench.agent_maps import PIXEL_BUDGET
from workbench.batch.jobs import Source
from workbench.plugins.by_value import Parcel
from workbench.registry import list_methods

TRUTHS = {"pixels": "redraw", "objects": "redraw", "units": "unit", "ram": "RAM"}
"""The name of the truth that each kind of cause is scored against."""
WEIGHT_ON = "weight on "
"""With an object's name, a secondary metric: the sum of an explanation on it."""
SCORED, SURVEYED = 2, 3
"""Random streams of moments. The recordings have 0 and 1."""
_DECISIONS = range(10, 300)


@dataclass(frozen=True)
class AgentSetting:
    """What is asked at every moment. Workers are sent the agent itself, wherever it came from."""

    parcel: Parcel
    """Its digest is the agent's."""
    rom: Rom
    on: str
    output: str
    layer: str

    @property
    def agent(self) -> Agent:
        return _opened(self.parcel)

    @property
    def by_object(self) -> bool:
        return TRUTHS[self.on] == "redraw"

    @cached_property
    def play(self) -> str:
        """All that decides the moments, but for the seed."""
        return repr((self.parcel.digest, self.rom.md5, self.rom.scheme, self.rom.game, REVISION))

    def moment(self, seed: int, stream: int, episode: int) -> AgentMoment:
        """Each is in a game of its own, so that a bootstrap may treat them as independent."""
        return seeded_moment(self.agent, self.rom, np.random.default_rng([stream, seed, episode]), _DECISIONS)

    def task(self, moment: AgentMoment) -> Task:
        return agent_task(moment, self.on, self.output, layer=self.layer)

    def protocol(self, states: int, seed: int) -> Protocol:
        """In play an object is nearly always there, so its baseline is to be painted out."""
        zero = {each.id: {"baseline": "zero"} for each in list_methods() if "baseline" in each.defaults}
        return replace(
            load_protocol("standard"),
            name=f"agent-{TRUTHS[self.on].lower()}",
            tasks="given",
            measures="objects" if self.by_object else "standard",
            seed=seed,
            states=states,
            horizon=1,
            outputs=(),
            own_outputs=(self.output,),
            budget=PIXEL_BUDGET,
            parameters=zero if self.on == "objects" else {},
            beside=(),
            naive=(),
        )


@lru_cache(1)
def _opened(parcel: Parcel) -> Agent:
    """Once for each process, so that all its moments share their recordings."""
    agent: Agent = parcel.open()
    return agent


@dataclass(frozen=True)
class AgentSource(Source):
    """One moment of the agent's play."""

    setting: AgentSetting
    ranking: Mapping[str, float] = field(repr=False)
    """The control's weights, by the name of an object or the text of a cause."""
    revision = REVISION

    def studies(self, protocol: Protocol) -> list[Study]:
        return [Study(self.setting.task(self.setting.moment(protocol.seed, SCORED, self.origin.episode)))]

    def origin_of(self, index: int, task: Task, protocol: Protocol) -> Origin:
        return replace(super().origin_of(index, task, protocol), regime=f"{TRUTHS[self.setting.on]} truth")

    def control(self, task: Task) -> Explanation:
        """Something that it has never met gets the mean weight."""
        system: Any = task.system
        things = system.moment.objects if self.setting.by_object else task.causes
        usual = np.mean([*self.ranking.values()] or [0])
        weights = np.array([self.ranking.get(str(each), usual) for each in things])
        values = spread(weights, system.owners) if self.setting.by_object else weights
        return Attribution(values, method=CONSTANT, task=task)

    def reported(
        self, record: Record, task: Task, explanation: Explanation, truth: Truth
    ) -> tuple[Record, Example | None]:
        """By object, where that is how it was scored."""
        if not self.setting.by_object or not record.score or record.score.F is None:
            return super().reported(record, task, explanation, truth)
        places, members = members_of(truth)
        objects = [task.system.moment.objects[place] for place in places]  # type: ignore[attr-defined]
        said, true = (abs(each.values) @ members for each in (explanation, truth))
        sums = {f"{WEIGHT_ON}{each}": float(weight) for each, weight in zip(objects, said, strict=True)}
        pooled = replace(truth, values=true, scored=np.ones(len(true), bool))
        record = replace(record, score=replace(record.score, beside={**record.score.beside, **sums}))
        return record, Example.of(record, objects, Attribution(said), pooled)


def agent_sources(setting: AgentSetting, ranking: Mapping[str, float], states: int) -> list[AgentSource]:
    rom, content = setting.rom, repr((setting.play, setting.on, setting.layer))
    return [AgentSource(Origin(rom.name, rom.md5, each), content, setting, ranking) for each in range(states)]
