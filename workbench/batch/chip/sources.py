"""The battery's protocol, and the states of a circuit that it asks about."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from core.chip.causes import ChipCause
from core.chip.coupled import ConsoleChip
from core.chip.netlist import Netlist
from core.chip.simulator import Simulator
from core.chip.system import ChipSystem
from core.chip.visual6502 import NetlistSource, load_netlist
from core.reporting.leaderboard import Origin
from core.study.protocol import Protocol, load_protocol
from core.study.study import Study
from core.study.task import Task
from core.vcs.console.console import Console
from core.vcs.console.state import REVISION
from core.vcs.rom.rom import Rom
from workbench.batch.jobs import Source

USUAL_NODES = 256
_HORIZONS = {"adder": 1, "latch": 1, "counter": 2}
"""In half-cycles. The small netlists soon forget a flip."""
_PROCESSOR_HORIZON = 8  # About one instruction.
_PROCESSOR_OUTPUTS = ("ab", "db", "a")
_RUNS_A_NODE, _FEWEST_RUNS = 8, 1000
"""The standard protocol gives 1,000 runs to 128 cells."""
_STATES_STREAM, _NODES_STREAM = 2, 3


@dataclass(frozen=True)
class Behaviour:
    """What a circuit is busy with: the 6502 with a game, and a small netlist with random inputs."""

    netlist_source: NetlistSource
    """A folder is lighter to send to a worker than a `Netlist`."""
    rom: Rom | None = None

    @property
    def netlist(self) -> Netlist:
        return load_netlist(self.netlist_source)

    @property
    def name(self) -> str:
        return self.rom.name if self.rom else self.netlist.title

    @property
    def outputs(self) -> tuple[str, ...]:
        """A small netlist has one bus or pin."""
        return _PROCESSOR_OUTPUTS if self.rom else (self.netlist.outputs[0].removesuffix("0"),)

    @property
    def horizon(self) -> int:
        return _PROCESSOR_HORIZON if self.rom else _HORIZONS[self.name]

    @property
    def digest(self) -> str:
        game = self.rom and (self.rom.md5, self.rom.scheme, self.rom.game, REVISION)
        return sha256(repr((self.netlist.digest, game)).encode()).hexdigest()

    def system(self, seed: int, episode: int) -> ChipSystem:
        """At a seeded moment. All the moments of a behaviour share their recordings.

        A game's come at an instruction's start, so every other one moves on to the clock's second phase.
        """
        start = ConsoleChip(Console(self.rom), self.netlist) if self.rom else Simulator(self.netlist)
        moment = start.elsewhere(np.random.default_rng([seed, _STATES_STREAM, episode]))
        system = replace(ChipSystem.of(moment, self.horizon), activity=ChipSystem.of(start, 1).activity)
        return system.later(episode % 2) if self.rom else system


def chip_protocol(behaviour: Behaviour, nodes: int, states: int, seed: int) -> Protocol:
    """The standard one, with as many runs for each cause, scored on classes.

    Its name has any unusual number of nodes, so that runs on different samples are never compared.
    """
    return replace(
        load_protocol("standard"),
        name="chip" if nodes == USUAL_NODES else f"chip-{nodes}-nodes",
        tasks="given",
        measures="classes",
        seed=seed,
        states=states,
        horizon=behaviour.horizon,
        outputs=(),
        own_outputs=behaviour.outputs,
        budget=behaviour.horizon * max(_RUNS_A_NODE * nodes, _FEWEST_RUNS),
        beside=(),
        naive=(),
    )


def sampled(causes: tuple[ChipCause, ...], count: int, seed: int) -> tuple[ChipCause, ...]:
    """So many at random, in their order."""
    chosen = np.random.default_rng([seed, _NODES_STREAM]).permutation(len(causes))[:count]
    return tuple(causes[place] for place in np.sort(chosen))


@dataclass(frozen=True)
class ChipSource(Source):
    """One moment of a behaviour. Its causes are a sample of the nodes, the same at every moment."""

    behaviour: Behaviour
    nodes: int
    revision = REVISION

    def studies(self, protocol: Protocol) -> list[Study]:
        system = self.behaviour.system(protocol.seed, self.origin.episode)
        causes = sampled(system.layer, self.nodes, protocol.seed)
        return [Study(system.task(output, causes)) for output in protocol.own_outputs]

    def origin_of(self, index: int, task: Task, protocol: Protocol) -> Origin:
        return replace(super().origin_of(index, task, protocol), regime=protocol.own_outputs[index])

    def compile(self, gradients: bool) -> None:
        system = self.behaviour.system(0, 0)
        for lanes in (1, 65):  # Narrow and wide rows have a kernel each.
            system.rerun((), [[]] * lanes, threads=1)


def chip_sources(behaviour: Behaviour, nodes: int, states: int) -> list[ChipSource]:
    md5 = behaviour.rom.md5 if behaviour.rom else behaviour.digest[:32]
    content = f"{behaviour.digest} {nodes}"
    return [
        ChipSource(Origin(behaviour.name, md5, each), content, behaviour, nodes) for each in range(states)
    ]
