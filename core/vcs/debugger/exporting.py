"""Writing what is known of the ROM as a source and as symbols."""

from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, write_atomically
from core.support.progress import Progress, quiet
from core.vcs.debugger.annotation.source import source_text
from core.vcs.debugger.annotation.symbol_export import symbol_text
from core.vcs.debugger.drawing import Drawer
from core.vcs.debugger.patching import spare_original


class Exporter(Drawer):
    """The part of `Debugger` that hands its `annotations` to other tools."""

    def export_source(self, path: PathLike, *, progress: Progress = quiet) -> None:
        """Write a source that `dasm -f3` assembles to the ROM's file, as it is patched here.

        It has the labels, comments and names, spelled as dasm needs them. All but known code is data.

        Args:
            path: Usually ends in ".asm". It cannot be a file that the listing was assembled from.
            progress: Called with the share of the play that has been traced for coverage.

        Example:
            debugger.export_source("pong.asm")
        """
        spare_original(self.rom, path := as_path(path))
        if (listing := self.source.listing) and path.exists():
            sources = (listing.parent / file.replace("\\", "/") for file in self.source.files)
            if any(each.exists() and path.samefile(each) for each in sources):
                raise WorkbenchError(f"{str(path)!r} is this ROM's own source; export under another name.")
        program = self.annotations.complete_program(progress)
        write_atomically(path, source_text(self.rom, program, self.names, self.annotations.comments).encode())

    def export_symbols(self, path: PathLike, *, progress: Progress = quiet) -> None:
        """Write the names of cells and the labels, with their banks, in the form of `dasm -s`.

        Args:
            path: Named as the ROM but for ".sym", and beside it, the file loads with the ROM.
            progress: As in `export_source`.

        Example:
            debugger.export_symbols("pong.sym")
        """
        spare_original(self.rom, path := as_path(path))
        write_atomically(path, symbol_text(self.annotations.complete_program(progress), self.names).encode())
