"""The part of the RAM panel that shows a cartridge's own RAM."""

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from core.vcs.debugger.cartridge_ram import RamPage, ram_pages
from widgets.common.choices import Choice
from widgets.debugger.byte_views import BytePage, HexView
from workbench.app.common.context import Context

POKING = "Type to poke · Ctrl+click to clamp"


class CartridgeRam(QObject):
    """`choice` is hidden unless the cartridge has RAM. Cells that have just changed are marked."""

    described = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._pages = context, list[RamPage]()
        self._seen: tuple[object, bytes] = None, b""
        self._before = b""
        self.choice, self.view = Choice("Which RAM is shown"), HexView("Cartridge RAM")
        self.choice.setStyleSheet("QComboBox { combobox-popup: 0 }")  # So that a long list scrolls.
        self.choice.hide()
        self.view.hide()
        self.choice.currentIndexChanged.connect(lambda _: context.changed.emit())
        self.choice.currentIndexChanged.connect(lambda _: self._describe(-1))
        self.view.edited.connect(self._poke)
        self.view.hovered.connect(self._describe)

    @property
    def page(self) -> RamPage | None:
        """The one on show, or None for the console's RAM."""
        return self._pages[at - 1] if (at := self.choice.currentIndex()) > 0 else None

    def refresh(self) -> None:
        debugger = self._context.debugger
        if (pages := ram_pages(debugger.rom)) != self._pages:
            self._pages, numbered = pages, len(pages) > 1
            with QSignalBlocker(self.choice):
                self.choice.clear()
                self.choice.addItems(
                    ["Console", *(f"Cartridge{f' {n}' * numbered}" for n in range(len(pages)))]
                )
            self.choice.setVisible(bool(pages))
        self.view.setVisible(self.page is not None)
        if page := self.page:
            ram, moment = (
                debugger.console.cartridge_ram.tobytes(),
                (debugger.position, debugger.timeline.revision),
            )
            if (moment, ram) != self._seen:
                self._before, self._seen = (
                    self._seen[1] if len(self._seen[1]) == len(ram) else ram,
                    (moment, ram),
                )
            changed = [ram[cell] != self._before[cell] for cell in page.cells]
            addresses = range(page.read_at, page.read_at + len(page.cells))
            self.view.show_page(BytePage(ram[page.cells.start : page.cells.stop], addresses, marked=changed))

    def _poke(self, values: dict[int, int]) -> None:
        if page := self.page:
            ((index, value),) = values.items()
            self._context.do(lambda it: it.poke_cartridge(page.cells[index], value))

    def _describe(self, index: int) -> None:
        if (page := self.page) and index >= 0:
            ports = f"read at ${page.read_at + index:04X}, written at ${page.write_at + index:04X}"
            self.described.emit(f"Cell {page.cells[index]} · {ports}")
        else:
            self.described.emit("Type to poke" if page else POKING)
