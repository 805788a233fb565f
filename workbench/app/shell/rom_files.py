"""Saving the patched ROM, and writing and reading IPS patches."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from core.support.errors import WorkbenchError
from core.support.files import write_together
from core.vcs.debugger.patching import OtherSize, spare_original
from core.vcs.rom.companion import companion_of, companion_text
from core.vcs.rom.rom import is_bundled_file
from widgets.common.parts import counted
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.shell.documents import Documents

_ROMS, _IPS = "ROMs (*.bin *.a26 *.rom)", "IPS patches (*.ips *.IPS)"


class RomFiles(QObject):
    def __init__(self, context: Context, documents: Documents) -> None:
        super().__init__(context)
        self._context, self._documents = context, documents
        context.actions.bind("save_rom", self._save_rom)
        context.actions.bind("save_ips", self._save_ips)
        context.actions.bind("load_ips", self._load_ips)

    def _save_rom(self) -> None:
        def save(path: Path) -> None:
            debugger = self._context.debugger
            question = f"{path.name} is the original ROM, which would be lost. Replace it all the same?"
            is_original = debugger.rom.came_from(path)
            if not is_original or dialogs.confirm(self._context.window, question):
                debugger.save_rom(path, overwrite=is_original)
                self._context.notify(f"Saved {path.name}, with {self._patched_bytes()}.")

        rom = self._context.debugger.rom  # ale-py knows a changed game only by the name of its file.
        is_bundled = rom.path and is_bundled_file(rom.path)
        self._with_file("Save the ROM", _ROMS, f"{rom.name}{'' if is_bundled else '_hack'}.bin", save)

    def _save_ips(self) -> None:
        def save(path: Path) -> None:
            self._context.debugger.save_ips(path)
            self._context.notify(f"Saved {path.name}, with {self._patched_bytes()}.")

        if not (rom := self._context.debugger.hacked_rom).patch:
            return self._context.notify("The ROM is not patched on this branch, so there is nothing to save.")
        self._with_file("Save the patch", _IPS, f"{rom.name}_hack.ips", save)

    def _load_ips(self) -> None:
        def load(path: Path) -> None:
            context = self._context
            try:
                count = context.debugger.load_ips(path)
            except OtherSize as other:
                if dialogs.confirm(context.window, f"{other}\n\nSave that as a ROM, and open it?"):
                    self._open_as_rom(other.data, path.stem)
            else:
                branch = context.debugger.timeline.branch.name
                context.notify(f"{path.name} changed {counted(count, 'byte')}, on the branch {branch}.")
                context.changed.emit()

        self._with_file("Apply a patch", _IPS, "", load)

    def _open_as_rom(self, data: bytes, name: str) -> None:
        def save(path: Path) -> None:
            spare_original(rom := self._context.debugger.rom, path)
            settings = replace(rom.inherited.changed(rom.settled.keywords), scheme=None)
            write_together({path: data, companion_of(path): companion_text(data, settings).encode()})
            self._documents.open(str(path))

        self._with_file("Save the ROM", _ROMS, f"{name}.bin", save)

    def _patched_bytes(self) -> str:
        return counted(sum(len(run) for _, run in self._context.debugger.hacked_rom.patch), "patched byte")

    def _with_file(self, title: str, kinds: str, save_as: str, use: Callable[[Path], None]) -> None:
        self._context.set_playing(False)
        if path := dialogs.ask_for_path(self._context, title, kinds, save_as):
            try:
                use(path)
            except WorkbenchError as error:
                dialogs.show_error(self._context.window, error)
