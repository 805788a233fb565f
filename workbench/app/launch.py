"""Opens the window. Qt is imported only once it is known that it can start."""

import signal
import sys

from core.rom import load_rom
from sessions.file import is_session, load_session
from workbench.app.display import check_display


def launch(target: str | None) -> int:
    """Show a game id, ROM or session, or else the last game played, and return the exit status.

    Raises `WorkbenchError` for a bad target, and where no window can open.
    """
    if target is not None:
        (load_session if is_session(target) else load_rom)(target)
    check_display()

    from PySide6.QtWidgets import QApplication

    from workbench.app.window import Window, user_settings

    app = QApplication.instance() or QApplication(["vcs-workbench"])
    window = Window(user_settings())
    window.show()
    if target is None:
        window.documents.open_last_game()
    else:
        window.documents.open(target)
    usual_hook, sys.excepthook = sys.excepthook, window.report_crash
    usual_interrupt = signal.signal(
        signal.SIGINT, signal.SIG_DFL
    )  # Python would not see it inside Qt's loop.
    try:
        return app.exec()
    finally:
        sys.excepthook = usual_hook
        signal.signal(signal.SIGINT, usual_interrupt)
