"""A copy of Rally's source, to edit and build as its author would."""

import os
import shutil
import subprocess

import pytest

from resources.cartridges import cartridge_file

needs_dasm = pytest.mark.skipif(not shutil.which("dasm"), reason="needs dasm")
NEW_CELL = ("paddle_x    ds 1", "spare       ds 2\npaddle_x    ds 1")
NEW_CODE = ("NewGame subroutine\n", "NewGame subroutine\n        nop\n        nop\n")


class Project:
    def __init__(self, folder, *edits, listing=True):
        self.folder, self.rom, self._listing = folder, folder / "game.bin", listing
        for header in cartridge_file("rally").parent.glob("*.h"):
            shutil.copy(header, folder)
        self.source = cartridge_file("rally", ".asm").read_text()
        self.build(("#$2C", "#$2A"), *edits)  # So that it is no known game.

    def build(self, *edits, symbols=True):
        """Each edit is a text and its replacement."""
        for old, new in edits:
            assert old in self.source
            self.source = self.source.replace(old, new, 1)
        (self.folder / "game.asm").write_text(self.source)
        for file in self.folder.glob(
            "game.*"
        ):  # Builds in a test are closer than a file system's clock ticks.
            os.utime(file, (file.stat().st_mtime - 10,) * 2)
        options = ["-sgame.sym", *["-lgame.lst"] * self._listing] * symbols
        subprocess.run(
            ["dasm", "game.asm", "-f3", "-ogame.bin", *options], cwd=self.folder, capture_output=True
        )
