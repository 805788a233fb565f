"""The status bar: messages, a halted CPU, running jobs, how the ROM is run, and the notice of compiling."""

import logging

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from core.support.kernel_cache import log as compiler_log
from widgets.common.parts import label, plain_tip, tool
from widgets.common.theme import theme
from workbench.app.common.context import Context
from workbench.app.shell.rom_facts import in_short

_MESSAGE_MS = 12_000


class StatusBar(QStatusBar):
    compiling = Signal(str)

    def __init__(self, context: Context) -> None:
        super().__init__(sizeGripEnabled=False)
        self._context, self._worker, self._complaining = context, context.worker, False
        self.message, self._title = label(), label(role="muted")
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.message.setIndent(6)
        self.reason = label(role="stop")
        """Why play stopped. Unlike a message, it stays until the user moves on."""
        self.reason.setSizePolicy(self.message.sizePolicy())
        self.reason.setIndent(6)
        self.reason.hide()
        self.jam = label(role="error")
        self.jam.setToolTip("Only a reset ends a JAM. Go back, or start a new game.")
        self.jam.setContentsMargins(0, 0, 6, 0)
        self.jam.hide()
        self.foreign = label("The explainer shows another game than the debugger", role="stop")
        self.foreign.setToolTip("Ask about this game to come back to it.")
        self.foreign.setContentsMargins(0, 0, 6, 0)
        self.foreign.hide()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(140)
        self.cancel = tool("", "Cancel", "close")
        self.cancel.setFixedSize(20, 20)
        self.rom = tool("", "How the ROM is run. Click for its settings.")
        self.rom.setAccessibleName("Settings for this ROM")
        self.rom.setFixedHeight(22)
        self.rom.hide()
        self.rom.clicked.connect(lambda: context.actions["cartridge"].trigger())
        self.setMinimumHeight(26)
        self.addWidget(self.reason, 1)
        self.addWidget(self.message, 1)
        for widget in (self.foreign, self.jam, self._title, self._bar, self.cancel, self.rom):
            self.addPermanentWidget(widget)
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._expiry.timeout.connect(self._expire)
        self.cancel.clicked.connect(self._cancel_jobs)
        context.notified.connect(self._say)
        context.task_is_foreign.connect(self.foreign.setVisible)
        context.attempted.connect(self._drop_complaint)
        context.changed.connect(self._show_jam)
        context.changed.connect(self._show_reason)
        context.game_changed.connect(self._show_rom)
        context.worker.changed.connect(self._show_jobs)
        self._notice: str | None = None
        self.compiling.connect(self._tell_of_compiling)
        self._listener = _Listener(self)
        compiler_log.addHandler(self._listener)
        self._show_jobs()

    def stop_listening(self) -> None:
        compiler_log.removeHandler(self._listener)

    def _say(self, text: str, error: bool = False) -> None:
        self._complaining = error
        self.message.setStyleSheet(f"color: {theme().danger}" if error else "")
        self.message.setText(text)
        self.message.setToolTip(plain_tip(text))
        self.clearMessage()
        self._share_room()
        if text:
            self._expiry.start()

    def _tell_of_compiling(self, notice: str) -> None:
        self._notice = notice
        self._say(notice)

    def _expire(self) -> None:
        """A notice of compiling stays for as long as the user is waiting."""
        if self.message.text() == self._notice and any(job.title for job in self._worker.jobs):
            self._expiry.start()
        else:
            self._say("")

    def _drop_complaint(self) -> None:
        if self._complaining:
            self._say("")

    def _show_reason(self) -> None:
        if self._context.ready or not self._context.has_game:
            stop = self._context.debugger.stop if self._context.ready else None
            text, before = stop.message if stop and not stop.jam else "", self.reason.text()
            if text != before:
                self.reason.setText(text)
                self.reason.setToolTip(plain_tip(text))
                if before == self.message.text():
                    self._say("")
                self._share_room()

    def _share_room(self) -> None:
        reason = self.reason.text()
        self.reason.setVisible(bool(reason))
        self.message.setVisible(not reason or self.message.text() not in ("", reason))

    def _show_jam(self) -> None:
        context = self._context
        if context.ready or not (context.session and context.session.has_rom):
            jam = context.debugger.jam if context.ready else None
            if not jam and self.jam.text() and self.message.text().endswith(self.jam.text()):
                self._say("")
            self.jam.setText(str(jam or ""))
            self.jam.setVisible(bool(jam))

    def _show_rom(self) -> None:
        if ready := self._context.ready:
            console = self._context.debugger.console
            self.rom.setText(in_short(console.rom, console.tv_format))
        self.rom.setVisible(ready)

    def _show_jobs(self) -> None:
        jobs = [job for job in self._worker.jobs if job.title and not job.cancelled]
        for widget in (self._title, self._bar, self.cancel):
            widget.setVisible(bool(jobs))
        if jobs:
            self._title.setText(jobs[0].title + (f" and {len(jobs) - 1} more" if jobs[1:] else ""))
            self._bar.setUpdatesEnabled(False)  # Or it has the whole window painted, there and then.
            self._bar.setMaximum(0 if jobs[0].share is None else 100)
            self._bar.setValue(round(100 * (jobs[0].share or 0)))
            self._bar.setUpdatesEnabled(True)

    def _cancel_jobs(self) -> None:
        for job in self._worker.jobs:
            if job.title:
                job.cancel()


class _Listener(logging.Handler):
    """Log records come from worker threads; a signal carries them to the UI thread."""

    def __init__(self, bar: StatusBar) -> None:
        super().__init__()
        self._bar = bar

    def emit(self, record: logging.LogRecord) -> None:
        self._bar.compiling.emit(record.getMessage())
