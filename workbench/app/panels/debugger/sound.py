"""The TIA's two sound channels: their waves, and their registers in words."""

from widgets.common.captions import Readout
from widgets.common.parts import STRETCH, action_button, column, fill, label, row
from widgets.debugger.wave_view import WaveView
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_SAMPLES_IN_A_FRAME = {"NTSC": 2 * 262, "PAL": 2 * 312}


class SoundPanel(Panel):
    every = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.waves = [WaveView(channel) for channel in range(2)]
        self.words, self.registers = [Readout(), Readout()], [Readout(), Readout()]
        channels = [
            column(
                row(label(f"Channel {at}", "muted"), self.words[at], stretch=(0, 1)), wave, self.registers[at]
            )
            for at, wave in enumerate(self.waves)
        ]
        export = action_button(context.actions["export_sound"], with_text=True)
        fill(
            self.view, *channels, row(action_button(context.actions["explain_sound"], True), STRETCH, export)
        )

    def refresh(self) -> None:
        debugger = self.context.debugger
        levels, room = debugger.waves, _SAMPLES_IN_A_FRAME[debugger.console.tv_format]
        for at, tone in enumerate(debugger.tones):
            self.waves[at].show_levels(levels[:, at], room)
            self.words[at].show_text(str(tone))
            self.registers[at].show_text(
                f"AUDC{at} {tone.control} · AUDF{at} {tone.divider} · AUDV{at} {tone.volume}"
            )
