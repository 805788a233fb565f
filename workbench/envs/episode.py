"""An environment's play since a reset, from which a session is made."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from core.support.errors import WorkbenchError
from core.vcs.console.console import Console
from core.vcs.console.state import State
from core.vcs.rom.rom import Rom
from core.vcs.timeline.edits import Edit

if TYPE_CHECKING:
    from sessions.session import Session


@dataclass
class Episode:
    """The actions are those that the console got on each frame, sticky ones included."""

    start: State
    actions: bytearray = field(default_factory=bytearray)
    edits: list[Edit] = field(default_factory=list)

    def copy(self) -> Self:
        return replace(self, actions=self.actions.copy(), edits=self.edits.copy())

    def session(self, rom: Rom, end: State) -> "Session":
        """Replay it in a debugger, which must arrive at `end`."""
        from core.vcs.debugger.debugger import (
            Debugger,
        )  # Training needs neither, and they are slow to import.
        from sessions.session import Session

        console = Console(rom.original)
        console.restore(self.start)
        debugger = Debugger(console)
        debugger.timeline.branch.rewrite(self.actions, self.edits)
        debugger.seek(len(self.actions))
        if debugger.console.save() != end:
            raise WorkbenchError(
                "This episode cannot be replayed, since the console was changed other than by the "
                "environment's own calls, or a continuous action turned a paddle by part of a step."
            )
        return Session(debugger.rom, play=debugger.export())
