"""The ROM in hex and as bitmaps, and the sprite that was found from the screen."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QStackedWidget

from core.vcs.debugger.addresses import bank_count, bank_size
from core.vcs.debugger.annotation.program import ByteKind, Program
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.graphics import RomSprite
from widgets.common.captions import Legend, Readout
from widgets.common.choices import Choice
from widgets.common.numbers import read_place, tell_rule
from widgets.common.parts import counted, fill, row, text_field, tool
from widgets.common.screen_view import PIXEL_ASPECT
from widgets.common.theme import theme
from widgets.debugger.bitmap_views import BitmapView, SpriteEditor
from widgets.debugger.byte_views import BytePage, ByteView, HexView
from workbench.app.common.context import Context
from workbench.app.common.patching import ask_for_code
from workbench.app.panels.panel import Panel

_NO_SPRITE = "Right-click a sprite on the screen, and choose Redraw this sprite."


class RomPanel(Panel):
    every = 30

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.hex, self.bitmaps = HexView("The ROM in hex"), BitmapView("The ROM as bitmaps")
        self.editor = SpriteEditor("The sprite")
        self.editor.hint = _NO_SPRITE
        self.mode = Choice(
            "How the ROM is shown", {"Hex": self.hex, "Bitmaps": self.bitmaps, "Sprite": self.editor}
        )
        self.banks = Choice("The bank on show")
        self.banks.setStyleSheet("QComboBox { combobox-popup: 0 }")  # So that a long list scrolls.
        self.place = text_field("Go to $F000 or a symbol", "An address or a symbol")
        tell_rule(self.place)
        self.flip = tool("Flip", "Turn the columns upside down, as most games store sprites", checkable=True)
        self.legend, self.facts, self._views = Legend(), Readout(), QStackedWidget()
        self.sprite: RomSprite | None = None
        self._offset, self._pointer = -1, -1
        self._program: Program | None = None
        self._shown: object = None
        for view in (self.hex, self.bitmaps, self.editor):
            self._views.addWidget(view)
            view.edited.connect(self._edit)
            view.hovered.connect(self._point_at)
            view.selected.connect(self._select)
            view.menu_requested.connect(self._show_menu)
        fill(
            self.view, row(self.place, self.flip, self.banks, self.mode), self._views, self.legend, self.facts
        )
        self.mode.currentIndexChanged.connect(self._rearrange)
        self.banks.activated.connect(self._rearrange)
        self.flip.toggled.connect(self._rearrange)
        self.place.returnPressed.connect(lambda: context.do(self._go_to_place))
        context.rom_requested.connect(self._go_to)
        context.sprite_requested.connect(self._show_sprite)
        self.start_afresh()

    def start_afresh(self) -> None:
        self.sprite, self._offset, self._pointer, self._program = None, -1, -1, None
        self._shown, self._build = None, ""
        self.banks.clear()
        for view in (self.hex, self.bitmaps, self.editor):
            view.show_cursor(-1)
        if self.mode.value is self.editor:
            self.mode.setCurrentIndex(0)

    def refresh(self) -> None:
        debugger, view = self.context.debugger, self.mode.value
        self._offer_banks(debugger)
        rom, program = debugger.rom, self._program
        if program is None or not self.context.playing:
            program = self._program = debugger.annotations.program()
        shown = program, rom, view, self.banks.currentIndex(), self.sprite, theme()
        if shown != self._shown:
            self._shown = shown
            self._show_page(debugger, program)
        self.facts.show_text(self._describe(debugger))

    @property
    def _offsets(self) -> range | tuple[int, ...]:
        """Of the bytes on show."""
        if self.mode.value is self.editor:
            return self.sprite.offsets if self.sprite else ()
        rom, bank = self.context.debugger.rom, self.banks.currentIndex()
        return range(len(rom.image))[bank * bank_size(rom) :][: bank_size(rom)]

    def _offer_banks(self, debugger: Debugger) -> None:
        """Anew for each build, in which a sprite may lie elsewhere."""
        rom = debugger.rom
        if rom.original.md5 == self._build:
            return
        titles = [f"Bank {bank}" for bank in range(bank_count(rom))]
        titles += ["DPC graphics"] * (len(rom.image) > bank_count(rom) * bank_size(rom))
        bank = min(max(self.banks.currentIndex(), 0), len(titles) - 1)
        self.banks.clear()
        self.banks.addItems(titles)
        self.banks.setCurrentIndex(bank)
        self._build, self.sprite, self._program = rom.original.md5, None, None

    def _show_page(self, debugger: Debugger, program: Program) -> None:
        rom, view, offsets, colours = debugger.rom, self.mode.value, list(self._offsets), theme()
        now, before = (np.frombuffer(it.image, np.uint8)[offsets] for it in (rom, rom.original))
        tints = {"code": 0, "data": 4, "graphics": 2, "colours": 3}
        legend = {kind: colours.series[place] for kind, place in tints.items()}
        ringed = set(self.sprite.offsets if self.sprite and view is not self.editor else ())
        page = BytePage(
            now.tobytes(),
            [program.address_of(at) for at in offsets],
            () if view is self.editor else program.kinds[offsets].tolist(),
            [colours.text] if view is self.editor else ["", *legend.values()],
            (now != before).tolist(),
            frozenset(index for index, at in enumerate(offsets) if at in ringed),
        )
        self._views.setCurrentWidget(view)
        view.show_page(page)
        self.legend.show_entries(legend | {"patched": colours.changed})
        self.legend.setVisible(view is not self.editor)
        self.banks.setVisible(self.banks.count() > 1 and view is not self.editor)
        self.flip.setVisible(view is self.bitmaps)

    def _rearrange(self) -> None:
        self.bitmaps.upwards, self._pointer = self.flip.isChecked(), -1
        if self.context.ready:
            self.refresh()
            offsets = self._offsets
            self.mode.value.show_cursor(offsets.index(self._offset) if self._offset in offsets else -1)

    def _go_to(self, offset: int, mode: ByteView | None = None) -> None:
        debugger = self.context.debugger
        self._offer_banks(debugger)
        self._offset = offset
        self.banks.setCurrentIndex(min(offset // bank_size(debugger.rom), self.banks.count() - 1))
        self.mode.setCurrentIndex(self._views.indexOf(mode or self.hex))
        self._rearrange()
        self.mode.value.setFocus()

    def _go_to_place(self, debugger: Debugger) -> None:
        address, bank = debugger.breakpoints.code_place(read_place(self.place.text()))
        if bank is None:
            bank = min(self.banks.currentIndex(), bank_count(debugger.rom) - 1)
        mode = self.bitmaps if self.mode.value is self.bitmaps else self.hex
        self._go_to(debugger.offset_of(address, bank), mode)

    def _show_sprite(self, sprite: RomSprite) -> None:
        debugger = self.context.debugger
        self._offer_banks(debugger)
        self.sprite, self.editor.mirrored = sprite, sprite.mirrored
        self.editor.aspect = (
            PIXEL_ASPECT[debugger.console.tv_format] * sprite.pixel_width / sprite.line_height
        )
        self.flip.setChecked(sprite.offsets[0] > sprite.offsets[-1])
        self._go_to(sprite.offsets[0], self.editor)

    def _edit(self, values: dict[int, int]) -> None:
        self.context.set_playing(False)
        self.context.do(lambda it: self._patch(it, values))

    def _patch(self, debugger: Debugger, values: dict[int, int]) -> None:
        """Changed code holds from now on. Other bytes may be part of the picture, which is drawn again."""
        offsets, image = self._offsets, debugger.rom.image
        changes = {offsets[index]: value for index, value in values.items() if image[offsets[index]] != value}
        if not changes:
            return
        if self.sprite and set(changes) <= set(self.sprite.offsets):
            drawn = replace(self.sprite, data=bytes(changes.get(at, image[at]) for at in self.sprite.offsets))
            debugger.redraw(self.sprite, drawn.pixels)
        elif self._program and ByteKind.CODE in self._program.kinds[list(changes)]:
            first, last = min(changes), max(changes)
            debugger.patch_rom(
                first, [changes.get(at, image[at]) for at in range(first, last + 1)], amend=True
            )
        else:
            debugger.repaint(changes)
        self.context.notify(f"Patched {counted(len(changes), 'byte')} on {debugger.timeline.branch.name}.")

    def _select(self, index: int) -> None:
        if self.context.ready:
            self._offset = self._offsets[index]
            self._point_at(-1)

    def _point_at(self, index: int) -> None:
        if self.context.ready:
            self._pointer = self._offsets[index] if index >= 0 else -1
            self.facts.show_text(self._describe(self.context.debugger))

    def _describe(self, debugger: Debugger) -> str:
        rom, view, program = debugger.rom, self.mode.value, self._program
        if view is self.editor and self._pointer < 0:
            return _sprite_facts(self.sprite) if self.sprite else ""
        if program is None or not 0 <= (at := self._offset if self._pointer < 0 else self._pointer) < len(
            rom.image
        ):
            return "Click a byte and type over it" if view is self.hex else "Draw with the mouse"
        value, old, label = rom.image[at], rom.original.image[at], debugger.names.labels.get(at)
        facts = (
            f"${program.address_of(at):04X}{f' {label.name}' if label else ''}",
            f"${value:02X} = {value} = %{value:08b}",
            f"was ${old:02X}" * (old != value),
            ByteKind(program.kinds[at]).name.lower(),
            f"offset ${at:04X}",
        )
        return " · ".join(filter(None, facts))

    def _show_menu(self, index: int, point: QPoint) -> None:
        context, at, menu = self.context, self._offsets[index], QMenu(self.view)
        debugger = context.debugger
        other = (
            ("Show as a bitmap", self.bitmaps) if self.mode.value is self.hex else ("Show in hex", self.hex)
        )
        menu.addAction(other[0], lambda: self._go_to(at, other[1]))
        if at // bank_size(debugger.rom) < bank_count(debugger.rom):
            address, bank = debugger.locate(at)
            menu.addAction("Show in the disassembly", lambda: context.show_code(address, bank))
            menu.addAction("Who uses this byte", lambda: context.show_references(address, bank))
            line = debugger.disassemble(address, bank, 0, 0)[0]
            menu.addAction("Assemble here…", lambda: ask_for_code(context, line))
        if debugger.rom.image[at] != (old := debugger.rom.original.image[at]):
            menu.addAction(f"Put ${old:02X} back", lambda: self._edit({index: old}))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)


def _sprite_facts(sprite: RomSprite) -> str:
    facts = (
        f"{sprite.object}, {counted(len(sprite.offsets), 'row')}",
        "stored upside down" * (sprite.offsets[0] > sprite.offsets[-1]),
        "mirrored" * sprite.mirrored,
        "in RAM, matched by its bytes" if sprite.guessed else "copied to RAM" * bool(sprite.copies),
        "draw with the mouse",
    )
    return " · ".join(filter(None, facts))
