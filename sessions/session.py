"""What a session holds."""

from dataclasses import dataclass, field

from core.debugger.debugger import Debugger
from core.debugger.play import Play
from core.progress import Progress, quiet
from core.rom import Rom
from core.study.study import Study


@dataclass(eq=False)
class Session:
    """One game's play, and the tasks that were studied in it."""

    rom: Rom
    """Its `image` is empty where the ROM is not at hand; stored results can be viewed all the same."""
    studies: list[Study] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    """What the user should be told about the file that it came from."""
    play: Play | None = None
    """What was done in the debugger, from `Debugger.export()`."""

    def debugger(self, *, progress: Progress = quiet) -> Debugger:
        """A debugger where the play left off, or at the start of the game if there was none."""
        return Debugger.from_play(self.play, self.rom, progress=progress) if self.play else Debugger(self.rom)
