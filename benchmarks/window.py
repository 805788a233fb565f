"""What the window's benchmarks share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, QSettings, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from workbench.app.shell.window import Window


@contextmanager
def new_window(size: tuple[int, int] | None = None, workspace: str | None = None) -> Iterator[Window]:
    """On show, with settings of its own. Without a size, it takes what the screen suits."""
    _app = QApplication([])
    qInstallMessageHandler(lambda *_: None)
    with TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "window.ini")), QSettings.Format.IniFormat)
        if workspace:
            settings.setValue("workspace", workspace)
        window = Window(settings)
        if size:
            window.showNormal()
            window.resize(*size)
        window.show()
        try:
            yield window
        finally:
            window.shut_down()


def wait(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
