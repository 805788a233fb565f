"""What a session holds."""

from dataclasses import dataclass, field

from core.chip.work import ChipWork
from core.study.display import ResultView, ShownResult
from core.study.study import Study
from core.support.progress import Progress, quiet
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.play import Play
from core.vcs.rom.rom import Rom


@dataclass(eq=False)
class Session(ShownResult):
    """One game's play, and the tasks that were studied in it.

    Args:
        rom: The cartridge.
        studies: Each task, with its explanations, truths and scores.
        notices: What the user should be told about the file that it came from.
        play: What was done in the debugger, from `Debugger.export()`.
        chips: The lesions and results on each netlist, as `ChipWork`.

    Example:
        session = wb.Session(debugger.rom, [wb.Study(task)], play=debugger.export())
    """

    rom: Rom
    studies: list[Study] = field(default_factory=list)
    notices: tuple[str, ...] = ()
    play: Play | None = None
    chips: tuple[ChipWork, ...] = ()

    @property
    def has_rom(self) -> bool:
        """Without its ROM nothing can be run, but the stored results can be viewed and scored."""
        return self.rom.available

    def debugger(self, *, progress: Progress = quiet) -> Debugger:
        """A debugger where the play left off, or at the start of the game if there was none.

        Args:
            progress: Told the share of the play that has been replayed.

        Example:
            wb.record("pong", frames=60).debugger().position
        """
        return Debugger.from_play(self.play, self.rom, progress=progress) if self.play else Debugger(self.rom)

    def _view(self) -> ResultView:
        from core.reporting.views import view_of_studies

        title = self.rom.name + " with play" * bool(self.play) + ", without its ROM" * (not self.has_rom)
        return view_of_studies(title, self.studies, self.notices)
