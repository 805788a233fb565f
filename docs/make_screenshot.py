"""Makes the README's picture from the real window, with no display: `python docs/make_screenshot.py`."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from core.vcs.study.outputs import ObjectX
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell.window import Window

GAME, FRAME = "ms_pacman", 520
PICTURE = Path(__file__).with_name("images") / "explainer.png"


def wait_until(done: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(lambda: loop.quit() if done() else None)
    timer.start()
    loop.exec()
    timer.stop()


def photograph(window: Window, path: Path) -> None:
    context = window.context
    window.showNormal()
    window.resize(1480, 820)
    window.documents.open(GAME)
    wait_until(lambda: context.ready)
    context.seek(0)
    context.do(lambda it: it.run(FRAME))
    context.actions["explain"].trigger()
    wait_until(lambda: not context.worker.jobs)
    explainer = Explainer.of(context)
    explainer.questions.ask(ObjectX("BL"))
    wait_until(lambda: not context.worker.jobs)
    # Once more, so that the times shown leave out loading the libraries.
    for method in explainer.choices.methods:
        explainer.answers.forget(method)
    explainer.answers.resume()
    wait_until(lambda: not context.worker.jobs)
    window.grab().save(str(path), quality=0)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat)
        settings.setValue("theme", "dark")
        window = Window(settings)
        PICTURE.parent.mkdir(exist_ok=True)
        photograph(window, PICTURE)
        window.context.worker.shut_down()


if __name__ == "__main__":
    main()
