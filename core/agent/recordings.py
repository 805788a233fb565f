"""An agent's own play, as recordings."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.agent.agent import Agent
from core.agent.moment import AgentMoment, seeded_play
from core.study.recordings import EPISODES, Recordings, Split, cached_work
from core.support.progress import Progress
from core.vcs.rom.rom import Rom

STEPS = 32
_APART = 7  # Decisions. Neighbours are much alike, and an odd number meets every phase of a flicker.
_STREAMS = {"methods": 0, "held-out": 1}


class AgentPlay:
    """`STEPS` moments of each of `EPISODES` games."""

    def __init__(self, agent: Agent, rom: Rom, split: Split, progress: Progress) -> None:
        self.moments: list[AgentMoment] = []
        self._tables: dict[Any, NDArray] = {}
        for episode in range(EPISODES):
            progress(episode / EPISODES)
            play = seeded_play(agent, rom, np.random.default_rng([_STREAMS[split], episode]))
            self.moments += islice(play, _APART - 1, STEPS * _APART, _APART)

    def table(self, key: Any, read: Callable[[AgentMoment], Any]) -> NDArray:
        """What `read` gives at each moment, (episodes, steps, ...). It is kept under the key."""
        if key not in self._tables:  # It reads copies, so that the moments do not keep their pictures.
            rows = np.array([read(AgentMoment(it.agent, it.replay, it.memory)) for it in self.moments])
            self._tables[key] = rows.reshape(EPISODES, STEPS, *rows.shape[1:])
        return self._tables[key]


@cached_work(2)
def recorded_play(agent: Agent, rom: Rom, split: Split, *, progress: Progress) -> AgentPlay:
    return AgentPlay(agent, rom, split, progress)


class AgentRecordings(Recordings):
    """Of one kind of cause: `values` is (episodes, steps, all causes of that kind)."""

    def __init__(self, values: NDArray[np.integer]) -> None:
        self._values, self.ages = values, np.tile(np.arange(STEPS), (EPISODES, 1))

    def of(self, causes: Sequence[Any]) -> NDArray[np.int16]:
        return self._values.take([cause.index for cause in causes], axis=2).astype(np.int16)


class ObjectRecordings(AgentRecordings):
    """Whether each object was on the screen."""

    def donors(self, causes: Sequence[Any]) -> NDArray[np.integer]:
        """All are painted out. In play most objects never go, so they would all seem to have no effect."""
        return np.zeros_like(self.moments(causes))
