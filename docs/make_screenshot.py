"""Makes the manual's pictures from the real window, with no display: `python docs/make_screenshot.py`."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from core.vcs.study.outputs import GameOutput, ObjectX
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell.window import Window

FOLDER = Path(__file__).with_name("images")
PICTURES = {"explainer": ("ms_pacman", 520, None), "rally": ("rally", 120, ObjectX("BL"))}
"""The game, the frame, and the output if it is not the one that the explainer opens on."""


def wait_until(done: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=100)
    timer.timeout.connect(lambda: loop.quit() if done() else None)
    timer.start()
    loop.exec()
    timer.stop()


def photograph(window: Window, path: Path, game: str, frame: int, output: GameOutput | None) -> None:
    context = window.context
    window.showNormal()
    window.resize(1560, 920)
    window.documents.open(game)
    wait_until(lambda: context.ready)
    context.set_playing(False)
    context.seek(0)
    wait_until(lambda: not context.worker.busy)
    context.do(lambda it: it.run(frame))
    context.actions["explain"].trigger()
    wait_until(lambda: not context.worker.busy)
    explainer = Explainer.of(context)
    if output:
        explainer.questions.ask(output)
    wait_until(lambda: not context.worker.busy)
    # Once more, so that the times shown leave out loading the libraries.
    for method in explainer.choices.methods:
        explainer.answers.forget(method)
    explainer.answers.resume()
    wait_until(lambda: not context.worker.busy)
    window.grab().save(str(path), quality=0)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _app = QApplication([])
    FOLDER.mkdir(exist_ok=True)
    for name, scene in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            settings = QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat)
            settings.setValue("theme", "dark")
            window = Window(settings)
            photograph(window, FOLDER / f"{name}.png", *scene)
            window.context.worker.shut_down()


if __name__ == "__main__":
    main()
