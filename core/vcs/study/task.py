"""A question about a game: from this state, under these actions, what decides this output?"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from core.study.causes import MAX_HORIZON
from core.study.task import Task
from core.support.checks import at_most, listed, whole_number
from core.support.errors import WorkbenchError
from core.vcs.console.console import Console, check_state, rom_in
from core.vcs.console.controls import CONTROLS, input_word
from core.vcs.console.state import State
from core.vcs.rerun.batch import Replay, Runs, check_reach
from core.vcs.rom.rom import Rom
from core.vcs.study.causes import RAM_CAUSES, GameCause
from core.vcs.study.names import cause_in, cell_in
from core.vcs.study.outputs import ChangedPixels, GameOutput, RamByte
from core.vcs.study.own import OWN_CODE
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import AnyPolicy, as_policy
from core.vcs.study.system import GameSystem

if TYPE_CHECKING:
    from core.vcs.study.names import Names

DEFAULT_ACTIONS = (0,) * 15
DEFAULT_OUTPUT = ChangedPixels()


class GameTask(Task):
    """A state between two frames, the actions that follow, the causes in question and one output.

    Args:
        console: Its present state is copied, so it may play on. A debugger's brings the user's names.
        actions: An `Action` or `Controls` for each frame up to the horizon, at most 3,600.
        output: The number to explain, such as `ObjectX("BL")` or `RamByte(54)`; a `wb.output` or its name.
        causes: `Cause`s, RAM indices or cells' names; by default all 128 cells.
        policy: A `wb.policy`, its name, or an `Agent`, to play the recordings in place of chance.

    Example:
        task = wb.Task(console, actions=[0] * 15, output=wb.ObjectX("BL"))
    """

    system: GameSystem
    output: GameOutput
    causes: tuple[GameCause, ...]

    def __init__(
        self,
        console: Console,
        actions: Iterable[int] = DEFAULT_ACTIONS,
        output: GameOutput | str = DEFAULT_OUTPUT,
        causes: Iterable[GameCause | int | str] | None = None,
        policy: AnyPolicy = None,
    ) -> None:
        if not isinstance(console, Console):
            raise WorkbenchError(f"A task starts from a Console, not from a {type(console).__name__}.")
        self._fill(console.rom, console.save(), actions, output, causes, policy, console.names)

    @classmethod
    def from_state(
        cls,
        rom: Rom,
        state: State,
        actions: Iterable[int] = DEFAULT_ACTIONS,
        output: GameOutput | str = DEFAULT_OUTPUT,
        causes: Iterable[GameCause | int | str] | None = None,
        policy: AnyPolicy = None,
        names: "Names | None" = None,
    ) -> Self:
        """A task that starts from a saved state of this ROM. The other arguments are as for `Task`.

        With `names`, such as `debugger.names`, it takes and shows the user's names for cells.

        Example:
            task = wb.Task.from_state(console.rom, console.save(), [0] * 5, wb.RamByte(49))
        """
        task = cls.__new__(cls)
        task._fill(rom, state, actions, output, causes, policy, names)
        return task

    def replace(self, **changes: Any) -> Self:
        """With other `actions`, `output`, `causes` or `policy`: `task.replace(output=wb.ObjectY("BL"))`."""
        kept: dict[str, Any] = {"actions": self.actions, "output": self.output, "causes": self.causes}
        kept |= {"policy": self.system.policy, "names": self.system.names}
        return self.from_state(self.rom, self.state, **kept | changes)

    def _fill(
        self,
        rom: Rom,
        state: State,
        actions: Iterable[int],
        output: GameOutput | str,
        causes: Iterable[GameCause | int | str] | None,
        policy: AnyPolicy,
        names: "Names | None",
    ) -> None:
        check_state(state, rom)
        rom = rom_in(state, rom)
        if state.mid_frame:
            raise WorkbenchError("A task starts between two frames; finish this frame first.")
        if isinstance(output, str) and (OwnOutput.kind, output) in OWN_CODE:
            output = OwnOutput(output)
        if not isinstance(output, GameOutput):
            raise WorkbenchError(
                f"The output must be one such as ChangedPixels() or RamByte(54), not {output!r}. "
                "Mark a function of your own with @wb.output, and load its file."
            )
        if isinstance(output, RamByte) and isinstance(output.cell, str):
            output = replace(output, cell=cell_in(rom, output.cell, names))
        output.check(state.buffers.shape[1])
        if isinstance(actions, str) or not isinstance(actions, Iterable):
            raise WorkbenchError(
                f"The actions are a list with one for each frame, such as [0] * 15, not {actions!r}."
            )
        played = tuple(map(input_word, at_most(actions, MAX_HORIZON, "actions")))
        whole_number(len(played), "The number of actions", 1, MAX_HORIZON)
        given = RAM_CAUSES if causes is None else listed(causes, what="causes")
        chosen = tuple(cause_in(rom, each, names) for each in given)
        indices = sorted({cause.index for cause in chosen if cause.kind == "input" and cause.index})
        others = tuple(CONTROLS[index] for index in indices)
        system = GameSystem(Replay(rom, state, played), as_policy(policy), names, others)
        super().__init__(system, output, chosen)
        for cause in chosen:
            check_reach(cause, rom, len(played))
            if cause.frame and cause.kind != "input":
                raise WorkbenchError(f"A task's causes are set at its start, which {cause} is not.")

    def __str__(self) -> str:
        frames = "1 frame" if self.horizon == 1 else f"{self.horizon} frames"
        name = (cell := self.output.cause) and self.system.name_of(cast(GameCause, cell))
        output = f"{name}, cell {cell}," if name else self.output
        return f"In {self.system}, what decides {output} {frames} later?"

    @property
    def replay(self) -> Replay:
        return self.system.replay

    @property
    def rom(self) -> Rom:
        """The game's cartridge."""
        return self.replay.rom

    @property
    def state(self) -> State:
        """The moment at which the causes are set."""
        return self.replay.start

    @property
    def actions(self) -> tuple[int, ...]:
        """One for each frame up to the horizon."""
        return self.replay.actions

    @property
    def undisturbed(self) -> Runs:
        return self.system.undisturbed

    def _undisturbed_output(self) -> float:
        return float(self.output.read(self.undisturbed, self.undisturbed)[0])
