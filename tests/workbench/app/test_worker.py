"""How calls from other threads reach the window."""

import time

from PySide6.QtCore import QEventLoop, QTimer

from workbench.app.common.worker import Worker


def test_the_window_gets_a_turn_between_slow_calls(qtbot):
    worker, done = Worker(), []

    def slow():
        QTimer.singleShot(0, lambda: done.append("turn"))
        time.sleep(0.02)
        done.append("call")

    worker.post(slow)
    worker.post(slow)
    qtbot.waitUntil(lambda: len(done) == 4)
    assert done == ["call", "turn", "call", "turn"]


def test_calls_go_on_in_order_while_one_waits_in_a_dialog(qtbot):
    worker, dialog, done = Worker(), QEventLoop(), []
    worker.post(lambda: (dialog.exec(), done.append("closed")))
    for number in range(3):
        worker.post(lambda number=number: done.append(number))
    worker.post(dialog.quit)
    qtbot.waitUntil(lambda: "closed" in done)
    assert done == [0, 1, 2, "closed"]


def test_a_call_that_is_put_off_is_made_once_however_often_it_is_asked_for(qtbot):
    worker, done = Worker(), []

    def draw():
        done.append("drawn")

    for _ in range(2):
        worker.put_off(draw)
        worker.put_off(draw)
        assert worker.busy
        qtbot.waitUntil(lambda: not worker.busy)
    assert done == ["drawn", "drawn"]
