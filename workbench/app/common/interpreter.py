"""Runs what is typed at the prompt, on a thread of its own, so that it can be stopped."""

import ast
import ctypes
import io
import linecache
import os
import re
import sys
import threading
import traceback
from collections import deque
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import count, groupby
from rlcompleter import Completer
from types import FrameType
from typing import Any

import numpy as np

import workbench as wb
from core.support.errors import Cancelled, WorkbenchError
from core.support.progress import Progress, quiet

_FILE = "<prompt "
_TICK = 0.02
_TICKS_TO_FORCE, _TICKS_TO_LEAVE = 25, 100
_MOST_WRITES, _MOST_LETTERS = 400, 20_000
"""Of the output that is not yet shown. An endless `print` would outrun any window."""


class Interpreter:
    """One namespace, and the output of what has run in it. Nothing here touches Qt."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__prompt__", "wb": wb, "np": np}
        self.stopping = threading.Event()
        """Set it to stop the statement."""
        self._written: deque[tuple[str, bool]] = deque(maxlen=_MOST_WRITES)
        self._numbers = count(1)

    def run(self, source: str, progress: Progress = quiet) -> None:
        """Return when the statements have ended, or have been stopped by `stopping` or by `progress`."""
        thread = threading.Thread(target=self._execute, args=(source,), name="prompt", daemon=True)
        errors, keyboard = _PromptStream(self._written, True), sys.stdin
        _draw_without_windows()
        with redirect_stdout(_PromptStream(self._written, False)), redirect_stderr(errors):
            sys.stdin = _NoInput()
            try:
                thread.start()
                with suppress(Cancelled):
                    while thread.is_alive() and not self.stopping.is_set():
                        progress(0)
                        thread.join(_TICK)
                if not self._stop(thread):
                    errors.write("Stopped waiting. The statement is in a call that cannot be interrupted.\n")
            finally:
                sys.stdin = keyboard
                self.stopping.clear()

    def take_output(self) -> list[tuple[str, bool]]:
        """What was written since the last call, and whether each piece is an error."""
        writes = [self._written.popleft() for _ in range(len(self._written))]
        pieces = [("…\n", False)] * (len(writes) == _MOST_WRITES)
        for is_error, run in groupby(writes, lambda write: write[1]):
            text = "".join(text for text, _ in run)
            pieces.append(("…" * (len(text) > _MOST_LETTERS) + text[-_MOST_LETTERS:], is_error))
        return pieces

    def completions(self, text: str) -> list[str]:
        """The endings of the name at the end of a text, each from the start of its last part."""
        owner, _, start = re.split(r"[^\w.]", text)[-1].rpartition(".")
        if owner:  # rlcompleter would read every attribute, and so import torch for `wb.`.
            try:
                found = dir(eval(owner, self.names))
            except Exception:
                return []
        else:
            found = [word.rstrip("(): ") for word in Completer(self.names).global_matches(start)]
        return sorted({name for name in found if name.startswith(start) and (start or name[0] != "_")})

    def _stop(self, thread: threading.Thread) -> bool:
        """At a safe place if it comes to one soon, and otherwise wherever it is."""
        self.stopping.set()
        for tick in range(_TICKS_TO_LEAVE):
            thread.join(_TICK)
            if not thread.is_alive():
                return True
            if tick >= _TICKS_TO_FORCE:
                ident, interrupt = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, interrupt)
        return False

    def _watch(self, frame: FrameType, _event: str, _argument: object) -> Any:
        """The debugger is whole between the user's own lines, and wherever it reports its progress."""
        if frame.f_code is not quiet.__code__ and not frame.f_code.co_filename.startswith(_FILE):
            return None
        if self.stopping.is_set():
            raise KeyboardInterrupt
        return self._watch

    def _execute(self, source: str) -> None:
        file = f"{_FILE}{next(self._numbers)}>"
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file  # For tracebacks.
        with suppress(KeyboardInterrupt):  # A second one may come while the first is being told.
            try:
                statements = ast.parse(source, file).body
                codes = [
                    compile(ast.Module(statements[:-1], []), file, "exec"),
                    compile(ast.Interactive(statements[-1:]), file, "single"),
                ]
                sys.settrace(self._watch)
                for code in codes:
                    exec(code, self.names)
            except BaseException as error:
                sys.settrace(None)
                self._written.append((_told(error), True))


def _told(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "The prompt stays open. File ▸ Quit closes the window.\n"
    if isinstance(error, KeyboardInterrupt):
        return "Stopped.\n"
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_code.co_filename.startswith(_FILE):
        trace = trace.tb_next
    shown = None if isinstance(error, WorkbenchError) else trace  # Its sentence names the cause.
    return "".join(traceback.format_exception(type(error), error, shown, chain=shown is not None))


def _draw_without_windows() -> None:
    """pyplot would make Qt windows off the UI thread, which crashes."""
    os.environ["MPLBACKEND"] = "agg"
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.rcParams["backend"] = "agg"


class _PromptStream(io.TextIOBase):
    def __init__(self, written: deque[tuple[str, bool]], is_error: bool) -> None:
        self._written, self._is_error = written, is_error

    def write(self, text: str) -> int:
        self._written.append((str(text), self._is_error))
        return len(text)


class _NoInput(io.StringIO):
    def readline(self, _size: int = -1) -> str:  # type: ignore[override]
        raise EOFError("A statement at the prompt cannot ask for input.")
