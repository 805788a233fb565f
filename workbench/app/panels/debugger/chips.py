"""The registers of the three chips."""

from PySide6.QtCore import Qt

from core.vcs.debugger.addresses import bank_count
from core.vcs.debugger.chips import FLAGS
from resources.palettes import palette
from widgets.common.captions import Readout
from widgets.common.parts import STRETCH, counted, fill, row
from widgets.debugger.editors import BitButtons, RegisterForm
from widgets.debugger.sprites import SpriteView
from workbench.app.common.context import Context
from workbench.app.panels.debugger.ram import read_value
from workbench.app.panels.panel import Panel


class _ChipPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.form, self.facts = RegisterForm(), Readout()
        self.form.typed.connect(
            lambda name, text: context.do(lambda it: it.set_register(name, read_value(text, 16)))
        )


class CpuPanel(_ChipPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.flags = BitButtons(FLAGS)
        self.flags.flipped.connect(lambda value: context.do(lambda it: it.set_register("P", value)))
        self.since_wsync = Readout(Qt.AlignmentFlag.AlignRight)
        fill(self.view, self.form, row(self.flags, self.since_wsync, stretch=[0, 1]), self.facts, STRETCH)

    def refresh(self) -> None:
        debugger = self.context.debugger
        chips, beam = debugger.chips(), debugger.beam
        self.form.show_values(chips.cpu)
        self.flags.show_value(chips.cpu["P"])
        cycles = None if self.context.playing else debugger.timing.since_wsync()
        self.since_wsync.show_text("" if cycles is None else f"{counted(cycles, 'cycle')} since WSYNC")
        banks = ", ".join(map(str, dict.fromkeys(chips.banks)))
        bank = f" · bank {banks}" if bank_count(debugger.rom) > 1 else ""
        self.facts.show_text(f"Scanline {beam.scanline} · cycle {beam.cycle} · clock {beam.clock}{bank}")


class TiaPanel(_ChipPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sprites = SpriteView()
        fill(self.view, self.sprites, self.form, STRETCH)

    def refresh(self) -> None:
        debugger = self.context.debugger
        chips, colours = debugger.chips(), palette(debugger.console.tv_format)
        latches = {name: value for name, value in chips.read_only.items() if name.startswith(("CX", "INPT"))}
        self.form.show_values(chips.tia | latches, read_only=latches)
        self.form.show_meanings(chips.words, chips.swatches)
        self.sprites.show_objects(chips, colours)


class RiotPanel(_ChipPanel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        fill(self.view, self.form, self.facts, STRETCH)

    def refresh(self) -> None:
        chips = self.context.debugger.chips()
        ports = {name: chips.read_only[name] for name in ("SWCHA", "TIMINT")}
        self.form.show_values(chips.riot | ports, read_only=ports)
        self.facts.show_text(f"The timer counts down once in {chips.timer_interval} cycles.")
