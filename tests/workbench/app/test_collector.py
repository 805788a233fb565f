import gc
import weakref

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

import workbench as wb
from core.vcs.rerun import scratch
from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.layout import JOBS
from workbench.app.shell.window import Window


@pytest.fixture(autouse=True)
def without_pythons_collector():
    with tuned_for_a_window():
        yield


def test_a_frozen_game_is_freed_when_another_is_opened(user):
    user.debugger.breakpoints.watch(49, log="a")
    user.play(30)
    user.trigger("instruction", "bookmark")
    for name in (*JOBS["Debug"], "Events"):
        user.window.workspaces.switch_to(name)
        user.settle()
    user.context.show_why(80, 100)
    user.settle()
    gc.freeze()
    timeline = weakref.ref(user.debugger.timeline)
    user.open("breakout")
    user.qtbot.waitUntil(lambda: timeline() is None)


def test_a_games_recordings_and_scratch_space_go_with_it(user):
    task = wb.Task(wb.Console("rally"), [0, 0])
    task.rerun([task.values])
    kept = [weakref.ref(it) for it in (task.system.recordings((), "methods"), scratch._idle[-1][-1])]
    assert all(each() is not None for each in kept)
    gc.freeze()
    user.open("breakout")
    user.qtbot.waitUntil(lambda: all(each() is None for each in kept))


def test_a_frozen_window_is_freed_once_it_has_gone(qtbot, tmp_path):
    window = Window(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat))
    gc.freeze()
    window.shut_down()
    window.deleteLater()
    QApplication.sendPostedEvents(window, QEvent.Type.DeferredDelete)
    panels = weakref.ref(window.panels)
    del window
    gc.collect()
    assert panels() is None
