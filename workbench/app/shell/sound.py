"""The game's sound in the window: playing it, its volume, and its export."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider

from core.vcs.console.console import Console
from widgets.common.parts import MARGIN, action_button, holder, row
from widgets.common.theme import set_icon
from widgets.shell.stretch_dialog import ask_for_stretch
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.speaker import SoundQueue, open_device

NO_DEVICE = "No audio device was found, so the game is silent."
_FIRST_VOLUME = 70
_SLOWEST, _FASTEST = 0.5, 2
"""Between these speeds the pitch follows, as a tape's would. Beyond them it would only growl or squeal."""


class Sound(QObject):
    """`may_speak` tells whether the status bar is free for news that can wait."""

    def __init__(self, context: Context, may_speak: Callable[[], bool]) -> None:
        super().__init__(context)
        self._context, self._may_speak, self._told = context, may_speak, False
        self._device: Future[Any] | None = None
        self.queue = SoundQueue()
        self.backends: tuple[str, ...] = ()
        """miniaudio's, by name. By default the system's own."""
        self.volume = QSlider(Qt.Orientation.Horizontal)
        self.volume.setRange(0, 100)
        self.volume.setSingleStep(5)
        self.volume.setAccessibleName("Volume")
        self.volume.setFixedWidth(72)
        self.volume.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # The joystick keeps the keyboard.
        self._mute, stored = context.actions["mute"], str(context.settings.value("volume"))
        self.view = holder(row(action_button(self._mute), self.volume, gap=2))
        self.view.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.view.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.volume.setValue(int(stored[:3]) if stored.isdecimal() else _FIRST_VOLUME)
        self._mute.setChecked(context.settings.value("sound") == "off")
        self._show()
        self.volume.valueChanged.connect(self._set_volume)
        context.actions.bind("mute", self._set_muted)
        context.actions.bind("export_sound", self._export)
        context.playing_changed.connect(lambda _: self.queue.clear())
        context.ready_changed.connect(lambda _: self.queue.clear())

    def prepare(self, console: Console, speed: float) -> None:
        """Call this before frames are played, so that they make sound only if it will be heard."""
        wanted = not self._mute.isChecked() and _SLOWEST <= speed <= _FASTEST
        if wanted and self._device is None:
            opener = ThreadPoolExecutor(1)  # A sound server can be slow to answer.
            self._device = opener.submit(open_device, self.queue, self.backends)
            opener.shutdown(wait=False)
        if self._missing and not self._told and self._may_speak():
            self._told = True
            self._context.notify(NO_DEVICE)
            self._show()
        console.track_audio = wanted and not self._missing
        if not console.track_audio:
            self.queue.clear()

    def play(self, console: Console, seconds: float) -> None:
        """Sound the frame that has just been played, which shows for so long."""
        if console.track_audio and self._device and self._device.done():
            self.queue.put(console.audio_channels, seconds)

    def shut_down(self) -> None:
        if self._device and (device := self._device.result()):
            device.close()

    @property
    def _missing(self) -> bool:
        return self._device is not None and self._device.done() and self._device.result() is None

    def _set_volume(self, volume: int) -> None:
        self._context.settings.setValue("volume", volume)
        self._set_muted(False)

    def _set_muted(self, muted: bool) -> None:
        self._context.settings.setValue("sound", "off" if muted else "on")
        self._mute.setChecked(muted)
        self._show()

    def _show(self) -> None:
        volume = self.volume.value()
        self.queue.volume = (volume / 100) ** 2  # Nearer to how loudness is heard.
        self.volume.setToolTip(NO_DEVICE if self._missing else f"Volume: {volume}%")
        set_icon(self._mute, "muted" if self._mute.isChecked() or self._missing or not volume else "sound")

    def _export(self) -> None:
        context = self._context
        context.set_playing(False)
        debugger = context.debugger
        if not (frames := debugger.timeline.branch.frames):
            return context.notify("Play some frames first.")
        if not (stretch := ask_for_stretch(context.window, "Export sound", frames, debugger.position.frame)):
            return
        suggestion = f"{Path(debugger.rom.name).stem}.wav"
        if path := dialogs.ask_for_path(context, "Export sound", "WAV (*.wav)", suggestion):
            context.borrow(
                "Exporting sound",
                lambda it, progress: it.save_wav(path, *stretch, progress=progress),
                lambda _: context.notify(f"Exported {path.name}."),
            )
