"""The RAM grid, and the selected cell."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from core.support.errors import WorkbenchError
from core.vcs.debugger.activity import Overwrite
from core.vcs.debugger.addresses import RAM_START, is_number, parse_number
from core.vcs.debugger.debugger import Debugger
from widgets.common.captions import Banner, Readout
from widgets.common.choices import Choice
from widgets.common.parts import action_button, fill, row
from widgets.common.theme import theme
from widgets.debugger.editors import CellInspector
from widgets.debugger.ram_grid import BASES, RamGrid, cell_title, heat_colours
from workbench.app.common.context import Context
from workbench.app.panels.debugger.cartridge_ram import POKING, CartridgeRam
from workbench.app.panels.panel import Panel

_CELL_ACTIONS = ("clamp", "plot", "watch_writes", "watch_reads", "cell_references", "explain_cell")
_TINTS = {"Changes": "change", "Reads": "read", "Writes": "write"}
_PREFIX = {16: "$", 10: "", 2: "%"}
_EXAMPLES = {16: "$B1, #177 or %10110001", 10: "177, $B1 or %10110001", 2: "%10110001, $B1 or #177"}


def read_value(text: str, base: int) -> int:
    """A number from a field that shows this base, and so has written its sign before any bare digits."""
    text = text.strip()
    bare = re.fullmatch("[0-9a-fA-F]+", text)
    number = _PREFIX[base] + text if bare else text.removeprefix("#")
    if not is_number(number):
        raise WorkbenchError(f"{text!r} is not a number here; write it as {_EXAMPLES[base]}.")
    return parse_number(number)


class RamPanel(Panel):
    every = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid, self.banner, self._hovered = RamGrid(), Banner(), Readout()
        clamp, plot = (action_button(context.actions[id], True) for id in _CELL_ACTIONS[:2])
        self.inspector = CellInspector(clamp, plot)
        self.base = Choice("How values are shown", BASES)
        self.tint = Choice("What lights a cell up, over the last frame", _TINTS)
        self._overwrite: Overwrite | None = None
        self.cartridge = cartridge = CartridgeRam(context)
        top = row(self._hovered, self.tint, self.base, cartridge.choice)
        fill(self.view, top, self.grid, cartridge.view, self.banner, self.inspector)
        self._connect()

    def _connect(self) -> None:
        context, grid, inspector, bind = self.context, self.grid, self.inspector, self.context.actions.bind
        self.base.currentIndexChanged.connect(lambda _: grid.show_base(self.base.value))
        self.tint.currentIndexChanged.connect(lambda _: context.changed.emit())
        grid.cell_selected.connect(context.select_cell)
        grid.cell_hovered.connect(self._describe)
        grid.cell_typed.connect(lambda _, text: self._poke(text, grid.base))
        grid.clamp_toggled.connect(lambda _: self._on_cell(_toggle_clamp))
        grid.menu_requested.connect(self._show_menu)
        inspector.value_typed.connect(lambda text: self._poke(text, 10))
        inspector.renamed.connect(lambda name: self._on_cell(lambda it, cell: it.names.rename(cell, name)))
        inspector.annotated.connect(
            lambda note: self._on_cell(lambda it, cell: it.names.annotate(cell, note))
        )
        bind("clamp", lambda _: self._on_cell(_toggle_clamp))
        bind("plot", self._plot)
        bind("watch_writes", lambda: self._break_on("write"))
        bind("watch_reads", lambda: self._break_on("read"))
        context.cell_selected.connect(self._select)
        self.cartridge.described.connect(self._hovered.show_text)
        self._describe(-1)

    def start_afresh(self) -> None:
        self.grid.show_selected(None)
        self.inspector.show_nothing()

    def refresh(self) -> None:
        debugger, cell, actions = self.context.debugger, self.context.selected_cell, self.context.actions
        self.cartridge.refresh()
        for part in (self.grid, self.inspector, self.tint, self.base):
            part.setVisible(self.cartridge.page is None)
        ram, clamps, names = debugger.ram, debugger.clamps, debugger.names
        self.grid.show_values(ram, clamps)
        self.grid.show_heat(self._heat(debugger))
        named = {at: name for at in range(len(ram)) if (name := names.of_cell(at))}
        self.grid.show_labels(named, names.notes, names.source_of)
        self.grid.show_marks(debugger.search.candidates if debugger.search.steps else ())
        actions["clamp"].setChecked(cell in clamps)
        actions["plot"].setChecked(cell in debugger.watched)
        if cell is not None:
            own, note = names.own.get(cell, ""), names.notes.get(cell, "")
            self.inspector.show_cell(cell, int(ram[cell]), own, note, names.of_cell(cell))
        if (overwrite := debugger.last_overwrite()) != self._overwrite:
            self._overwrite = overwrite
            self._explain(overwrite)

    def _heat(self, debugger: Debugger) -> NDArray[np.uint8]:
        if self.tint.value == "change":
            return heat_colours(0.45 * (debugger.ram != debugger.previous_ram), theme().changed)
        reading, heat = self.tint.value == "read", debugger.heat()
        counts = heat.reads if reading else heat.writes
        amounts = np.log1p(counts) / np.log1p(max(counts.max(), 4))
        colour = theme().accent if reading else theme().danger
        return heat_colours((counts > 0) * (0.15 + 0.85 * amounts), colour)

    def _explain(self, overwrite: Overwrite | None) -> None:
        if overwrite is None:
            self.banner.hide()
            return
        context, poke, line = self.context, overwrite.poke, overwrite.line
        offers = {
            "Clamp it": lambda: context.do(lambda it: it.clamp(poke.cell, poke.value)),
            "Show": lambda: context.show_code(line.address, line.bank),
        }
        self.banner.show_notice(str(overwrite), offers)

    def _select(self, cell: int) -> None:
        self.grid.show_selected(cell)
        self.cartridge.choice.setCurrentIndex(0)
        self.context.changed.emit()

    def _on_cell(self, change: Callable[[Debugger, int], object]) -> bool:
        if (cell := self.context.selected_cell) is None:
            self.context.notify("Select a cell in the RAM grid first.")
            self.context.changed.emit()
            return False
        return self.context.do(lambda it: change(it, cell))

    def _poke(self, text: str, base: int) -> None:
        self._on_cell(
            lambda it, cell: (it.clamp if cell in it.clamps else it.poke)(cell, read_value(text, base))
        )

    def _plot(self, _checked: bool) -> None:
        on = self.context.selected_cell not in self.context.debugger.watched
        if self._on_cell(Debugger.watch if on else Debugger.unwatch) and on:
            self.context.show_panel("plots")

    def _break_on(self, access: str) -> None:
        if self._on_cell(lambda it, cell: it.breakpoints.watch(RAM_START + cell, access)):
            self.context.notify(f"The game will stop at the next {access} of this cell. See Breakpoints.")

    def _describe(self, cell: int) -> None:
        if cell >= 0 and self.context.ready:
            self._hovered.show_text(cell_title(cell, self.context.debugger.names.of_cell(cell)))
        else:
            self._hovered.show_text(POKING)

    def _show_menu(self, cell: int, at: QPoint) -> None:
        self.context.select_cell(cell)
        menu = QMenu(self.grid)
        menu.addActions([self.context.actions[id] for id in _CELL_ACTIONS])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(at)


def _toggle_clamp(debugger: Debugger, cell: int) -> None:
    if cell in debugger.clamps:
        debugger.release(cell)
    else:
        debugger.clamp(cell)
