"""Python, with the live debugger bound to a name."""

import json
import re
from os.path import commonprefix
from textwrap import indent

from PySide6.QtCore import QTimer

from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from widgets.common.parts import button, fill, label, row
from widgets.common.theme import mono_font, theme
from widgets.debugger.prompt_view import PythonField, Transcript
from workbench.app.common.context import Context
from workbench.app.common.interpreter import Interpreter
from workbench.app.panels.panel import Panel

_HINT = """debugger is the game on show; wb and np are imported. Try
  debugger.run(60)
  debugger.ram[49]
  help(debugger.clamp)"""
_SETTING, _MOST_KEPT, _MOST_OFFERED = "prompt_history", 200, 150


class PromptPanel(Panel):
    needs_game = False  # It must stay alive while a statement has borrowed the debugger.

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._interpreter = Interpreter()
        self.transcript, self.field = Transcript(_HINT), PythonField(self._stored_history())
        self.stop = button("Stop", "Stop the statement   Esc or Ctrl+C", self._interrupt)
        self.stop.hide()
        sign = label(">>>", "muted")
        sign.setFont(mono_font())
        fill(self.view, self.transcript, row(sign, self.field, self.stop))
        self.view.setFocusProxy(self.field)
        self._running = QTimer(self, interval=100)
        self._running.timeout.connect(self._follow)
        self.field.entered.connect(self._run)
        self.field.completion_requested.connect(self._complete)
        self.field.interrupted.connect(self._interrupt)

    def _stored_history(self) -> list[str]:
        try:
            stored = json.loads(str(self.context.settings.value(_SETTING)))
        except ValueError:
            return []
        return [each for each in stored if isinstance(each, str)] if isinstance(stored, list) else []

    def _run(self, source: str) -> None:
        context, interpreter = self.context, self._interpreter

        def run(debugger: Debugger, progress: Progress) -> None:
            interpreter.names["debugger"] = debugger
            interpreter.run(source, progress)

        if not context.do(lambda _: context.set_playing(False)):  # It says why there is no debugger.
            return
        self.field.accept()
        context.settings.setValue(_SETTING, json.dumps(self.field.history[-_MOST_KEPT:]))
        self.transcript.write(f">>> {indent(source, '... ', lambda _: True)[4:]}\n", theme().accent, True)
        interpreter.stopping.clear()
        self._running.start()
        context.borrow("Running Python", run, lambda _: context.changed.emit())
        self._follow()

    def _follow(self) -> None:
        busy = self.context.has_game and not self.context.ready
        for text, is_error in self._interpreter.take_output():
            self.transcript.write(text, theme().danger if is_error else "")
        self.stop.setVisible(busy)
        if not busy:
            self._running.stop()

    def _interrupt(self) -> None:
        if self._running.isActive():
            self._interpreter.stopping.set()
        else:
            self.field.clear()

    def _complete(self, line: str) -> None:
        def look(debugger: Debugger, _: Progress) -> list[str]:
            self._interpreter.names["debugger"] = debugger
            return self._interpreter.completions(line)

        def offer(names: list[str]) -> None:
            if line != self.field.before_cursor:
                return
            shared = commonprefix(names)  # noqa: RUF071
            if ending := shared[len(re.split(r"\W", line)[-1]) :]:
                self.field.insertPlainText(ending)
            elif names[1:]:
                shown = "  ".join(names[:_MOST_OFFERED]) + " …" * (len(names) > _MOST_OFFERED)
                self.transcript.write(f"{shown}\n", theme().muted, True)

        self.context.borrow("Completing", look, offer)
