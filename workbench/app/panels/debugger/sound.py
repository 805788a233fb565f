"""The TIA's two sound channels: their waves, and their registers in words."""

from PySide6.QtCore import Qt

from widgets.common.captions import Readout
from widgets.common.parts import STRETCH, action_button, column, fill, label, row
from widgets.debugger.wave_view import WaveView
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_SAMPLES_IN_A_FRAME = {"NTSC": 2 * 262, "PAL": 2 * 312}
_CHANNELS = range(2)


class SoundPanel(Panel):
    every = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.waves = [WaveView(at) for at in _CHANNELS]
        self.words = [Readout() for _ in _CHANNELS]
        self.registers = [Readout(Qt.AlignmentFlag.AlignRight) for _ in _CHANNELS]
        channels = [
            column(row(label(f"Channel {at}"), self.registers[at]), self.words[at], self.waves[at], gap=2)
            for at in _CHANNELS
        ]
        explain, export = (
            action_button(context.actions[id], True) for id in ("explain_sound", "export_sound")
        )
        fill(self.view, *channels, row(explain, STRETCH, export))

    def refresh(self) -> None:
        debugger = self.context.debugger
        levels, room = debugger.waves, _SAMPLES_IN_A_FRAME[debugger.console.tv_format]
        for at, tone in enumerate(debugger.tones):
            words = str(tone)
            self.waves[at].show_levels(levels[:, at], room)
            self.words[at].show_text(words[0].upper() + words[1:])
            self.registers[at].show_text(
                f"AUDC{at} ${tone.control:02X} · AUDF{at} ${tone.divider:02X} · AUDV{at} ${tone.volume:02X}"
            )
