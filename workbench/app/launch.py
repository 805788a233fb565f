"""Opens the window. Qt is imported only once it is known that it can start."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from core.support.errors import WorkbenchError
from core.vcs.rom.remembered import remembered_settings
from core.vcs.rom.rom import load_rom
from workbench.app.display import check_display
from workbench.precompiling import precompile

if TYPE_CHECKING:
    from workbench.app.shell.window import Window

_SWITCH_INTERVAL = 0.0001
"""Seconds for which a worker may keep the GIL. The window asks for it hundreds of times in one paint."""


def launch(target: str | None, *, power_on: bool = False, **settings: Any) -> int:
    """Show a game id, ROM or session, or else the last game played, and return the exit status.

    Raises `WorkbenchError` for a bad target, and where no window can open.
    """
    usual_hook, usual_interrupt = sys.excepthook, signal.getsignal(signal.SIGINT)
    try:
        with tuned_for_a_window():
            window = open_window(target, power_on=power_on, **settings)
            sys.excepthook = window.report_crash
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would not see it inside Qt's loop.

            from PySide6.QtWidgets import QApplication

            return QApplication.exec()
    finally:
        sys.excepthook = usual_hook
        signal.signal(signal.SIGINT, usual_interrupt)


@contextmanager
def tuned_for_a_window() -> Iterator[None]:
    """Set up the interpreter so that the window's thread is not held up."""
    usual_interval = sys.getswitchinterval()
    gc.disable()  # Importing makes little garbage, and then the window's `Collector` takes over.
    sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        yield
    finally:
        sys.setswitchinterval(usual_interval)
        gc.unfreeze()
        gc.enable()


def open_window(target: str | None, *, power_on: bool = False, **settings: Any) -> "Window":
    from sessions.file import is_session, load_session

    if target is not None and is_session(target):
        load_session(target)
    elif target is not None:
        try:
            load_rom(target, **settings)
        except WorkbenchError:  # It may need what the window remembers of it.
            load_rom(target, **remembered_settings(target).keywords | settings)
    check_display()

    from PySide6.QtWidgets import QApplication

    from workbench.app.shell.preloading import preload_soon, record_when_explaining
    from workbench.app.shell.window import Window, user_settings

    precompile()  # Only now: PySide aborts if another thread imports anything while it is being imported.
    if QApplication.instance() is None:
        QApplication(["vcs-workbench"])
    window = Window(user_settings())
    window.show()
    gc.freeze()  # What is there by now stays for good, so later collections need not look at it.
    preload_soon(window.context)
    record_when_explaining(window.context, window.workspaces)
    if target is None:
        window.documents.open_last_game()
    else:
        window.documents.open(target, power_on=power_on, **settings)
    window.guide.offer()
    window.documents.offer_recovery()
    return window
