"""A game as a `System`. A step is a frame, the layer is RAM, and the gradients are the twin's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from inspect import getfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.study.causes import UNSET, Cause, Causes, checked_values
from core.study.recordings import Split
from core.study.results import Graph
from core.study.system import Reruns, System
from core.support.array_cache import cached_arrays
from core.support.kernel_cache import source_digest
from core.support.progress import Progress, quiet
from core.support.spare_memory import register_release
from core.vcs.console.console import check_state
from core.vcs.console.controls import CONTROLS, Control
from core.vcs.console.objects import LARGEST_SPRITE, MOVABLE, box_of, find_sprites
from core.vcs.console.state import State
from core.vcs.hardware.machine import COLLISIONS, WIDTH
from core.vcs.hardware.sites import access
from core.vcs.rerun.batch import Replay, Runs
from core.vcs.rerun.sweep import SharedSweep
from core.vcs.study.causes import RAM_CAUSES, GameCause
from core.vcs.study.known_runs import KnownRuns
from core.vcs.study.names import cause_in, name_in
from core.vcs.study.outputs import GameOutput, ObjectX, ObjectY, RamByte
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import Policy
from core.vcs.study.recordings import RecordedPlay, recorded_output, recordings
from core.vcs.twin.cost import gradient_cost, ram_gradient_cost

if TYPE_CHECKING:
    from core.vcs.study.names import Names

_REACH = np.add.outer(abs(np.arange(-2, 3)), abs(np.arange(-2, 3))) <= 2
_MARGIN = 12
_undisturbed = lru_cache(8)(Replay.undisturbed)
"""A search for a circuit shortens a system to the same few horizons, thousands of times."""
register_release(_undisturbed.cache_clear)


@lru_cache(8)
def _columns(causes: Causes) -> NDArray[np.intp]:
    return np.array([c.index if c.kind == "ram" and not c.frame else -1 for c in causes], np.intp)


@dataclass(frozen=True)
class GameSystem(System):
    """A state between two frames, and the actions that follow it."""

    replay: Replay
    policy: Policy | None = None
    """What plays its recordings; None for random play."""
    names: "Names | None" = field(default=None, compare=False, repr=False)
    """The user's, if it came from a debugger or a session."""
    others: tuple[Control, ...] = ()
    """The controls among the causes, besides the first player's action. The recordings play them too."""
    _known: KnownRuns | None = field(default=None, init=False, compare=False, repr=False)
    most_values = 256
    layer = RAM_CAUSES

    def __str__(self) -> str:
        return f"{self.replay.rom.name} at frame {self.replay.start.frame}"

    @property
    def horizon(self) -> int:
        return len(self.replay.actions)

    @property
    def can_run(self) -> bool:
        return self.replay.rom.available

    @cached_property
    def undisturbed(self) -> Runs:
        return self.replay.undisturbed()

    def values(self, causes: Sequence[GameCause]) -> NDArray[np.int64]:
        machine, actions = self.replay.machine(), self.replay.actions
        return np.array(
            [
                CONTROLS[c.index].of(actions[c.frame]) if c.kind == "input" else access(machine, *c.site, -1)
                for c in causes
            ]
        )

    def rerun(
        self,
        causes: Sequence[GameCause],
        rows: ArrayLike,
        outputs: Sequence[GameOutput] = (),
        *,
        clamp: bool | Sequence[bool] = False,
        history: bool = False,
        last: NDArray[np.integer] | None = None,
        threads: int | None = None,
        progress: Progress = quiet,
    ) -> Reruns:
        causes = Causes(causes)
        run = partial(self._rerun, causes, clamp, history, last, threads, progress)
        if (
            not self._known
            or clamp is not False
            or last is not None
            or not self._known.covers(causes, outputs)
        ):
            return run(rows, outputs)
        runs = self._known.recall(causes, checked_values(causes, rows), outputs, history, run)
        progress(1)
        return runs

    def remembering(self, outputs: Sequence[GameOutput]) -> Self:
        """The user's own outputs may be slow, or fail, so each is read only where it is asked for."""
        system, ours = replace(self), [output for output in outputs if not isinstance(output, OwnOutput)]
        object.__setattr__(system, "_known", KnownRuns(self.replay, ours))
        return system

    def _rerun(
        self,
        causes: Sequence[GameCause],
        clamp: bool | Sequence[bool],
        history: bool,
        last: NDArray[np.integer] | None,
        threads: int | None,
        progress: Progress,
        rows: ArrayLike,
        outputs: Sequence[GameOutput],
    ) -> Reruns:
        undisturbed = self.undisturbed if outputs else _undisturbed(self.replay)
        pokes = iter(() if last is None else last)

        def read(runs: Runs) -> Reruns:
            for ram, values in zip(runs.ram, pokes, strict=False):
                ram[:] = np.where(values == UNSET, ram, values)
            y = np.array([output.read(runs, undisturbed) for output in outputs], float)
            layers = runs.history if history else runs.ram[:, None].copy()
            return Reruns(y.reshape(len(outputs), len(runs)).T, runs.derailed(undisturbed), layers)

        batches = self.replay.run(
            causes,
            rows,
            read,
            clamp=clamp,
            detail=max((output.detail for output in outputs), default=COLLISIONS),
            history=history,
            threads=threads if last is None else 1,  # `pokes` needs the batches in order.
            progress=progress,
        )
        return batches[0] if len(batches) == 1 else Reruns(*map(np.concatenate, zip(*batches, strict=True)))

    def as_cause(self, cause: Any) -> Cause:
        return cause_in(self.replay.rom, cause, self.names)

    def name_of(self, cause: GameCause) -> str:
        return name_in(self.replay.rom, cause, self.names)

    def as_donor(self, values: object) -> Self | None:
        if not isinstance(values, State):
            return None
        check_state(values, self.replay.rom)
        return replace(self, replay=replace(self.replay, start=values))

    def first(self, steps: int) -> Self:
        return self if steps >= self.horizon else replace(self, replay=self.replay.first(steps))

    def columns(self, causes: Sequence[Cause]) -> NDArray[np.intp]:
        return _columns(Causes(causes)).copy()

    def recordings(
        self, causes: Sequence[GameCause], split: Split, progress: Progress = quiet
    ) -> RecordedPlay:
        # Some method will ask for the outputs in play. A policy's film may be long, so it is made if sure.
        filmed = split == "methods" and (self.policy is None or self._known is not None)
        return recordings(self.replay.rom, causes, split, progress, self.policy, self.others, filmed)

    def recorded_output(self, output: GameOutput, progress: Progress = quiet) -> NDArray[np.float64]:
        return recorded_output(self.replay, output, self.policy, self.others, progress=progress)

    def moments(self, split: Split) -> list[Self]:
        rom, play = self.replay.rom, self.recordings((), split)
        return [
            replace(
                self, replay=Replay(rom, state, tuple(np.resize(play.words[e, f:], self.horizon).tolist()))
            )
            for (e, f), state in play.states.items()
        ]

    def kept_with_play(
        self,
        key: tuple,
        causes: Sequence[GameCause],
        outputs: Sequence[GameOutput],
        measure: Callable[[], NDArray],
    ) -> NDArray:
        """On disk, unless it comes of the user's code, which may depend on anything."""
        if self.policy or any(type(output).__module__ != GameOutput.__module__ for output in outputs):
            return measure()
        rom, code = self.replay.rom, [source_digest(Path(file)) for file in (__file__, getfile(measure))]
        asked = key, tuple(causes), outputs, self.horizon, self.others
        whole = code, np.__version__, rom.image, rom.scheme, rom.game, asked
        return cached_arrays(whole, lambda: {"truth": measure()})["truth"]

    def output_of(self, cause: GameCause) -> RamByte:
        return RamByte(cause.index)

    def quantities(self) -> list[GameOutput]:
        """The coordinates of the sprites at the horizon. Each is followed within its band of rows."""
        objects, found = self.undisturbed.objects[0], list[GameOutput]()
        for bit, name in enumerate(MOVABLE):
            sprites = find_sprites((objects >> bit) & 1, _REACH)
            for number in range(1, sprites.max() + 1):
                _, y, width, height = box_of(sprites == number)
                if max(width, height) <= LARGEST_SPRITE:
                    top, bottom = max(y - _MARGIN, 0), min(y + height + _MARGIN, len(objects))
                    found += [axis(name, (0, top, WIDTH, bottom - top)) for axis in (ObjectX, ObjectY)]
        return found

    def gradient_cost(self, task: Any, rule: str, of_layers: bool = False) -> int:
        return (ram_gradient_cost if of_layers else gradient_cost)(task, rule)

    def twin(self, task: Any, rule: str, baseline: ArrayLike | None, threads: int) -> Any:
        from core.vcs.twin.module import Twin  # It loads torch.

        return Twin(task, rule, baseline, threads)

    def gradient(self, task: Any, rule: str, threads: int) -> NDArray[np.floating]:
        from core.vcs.twin.derivatives import Derivatives  # It takes tasks, which are built on this.

        return Derivatives(task, rule, None, threads).gradient()

    def sweep(self, causes: Sequence[GameCause], tried: NDArray[np.bool_], clamp: bool, threads: int) -> Any:
        return SharedSweep(self, causes, tried, clamp, threads)

    def dataflow(self, task: Any, lag: int) -> Graph:
        from core.vcs.trace.dataflow import dataflow_graph  # It takes tasks, which are built on this.

        return dataflow_graph(task, lag)

    def picture(self) -> NDArray[np.uint8]:
        return self.undisturbed.screens[0]
