import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QWidget

from core.support.kernel_cache import NOTICE, log
from widgets.common.theme import theme
from workbench.app.common.commands import COMMANDS
from workbench.app.panels.explainer.methods import edit_parameters
from workbench.app.shell.layout import JOBS, WORKSPACES
from workbench.registry import list_methods


def until_cancelled(progress):
    while True:
        progress(0.5)
        threading.Event().wait(0.005)


@pytest.mark.parametrize("stella", [False, True])
def test_no_two_actions_share_a_key(new_user, stella):
    actions = new_user().context.actions
    actions.use_stella_keys(stella)
    keys = [key.toString() for action in actions.values() for key in action.shortcuts()]
    assert all(keys)
    assert len(keys) == len(set(keys))


def test_the_manual_lists_every_key():
    manual = (Path(__file__).parents[3] / "docs/how-to/debugger.md").read_text(encoding="utf-8")
    keys = {key for command in COMMANDS for key in f"{command.keys} {command.stella_keys}".split()}
    assert [key for key in keys if f"`{key}`" not in manual and f"`` {key} ``" not in manual] == []


@pytest.mark.parametrize(
    ("workspace", "size"), [*((name, (1366, 740)) for name in JOBS["Debug"]), ("Compact", (960, 510))]
)
def test_no_panel_is_clipped_on_a_small_screen(user, workspace, size):
    user.window.resize(*size)
    user.click_cell(49)
    user.window.workspaces.switch_to(workspace)
    for id in (
        id for column in user.window.workspaces.columns for tabs in column.stacks for id in tabs.split()
    ):
        user.show(id)
        assert user.window.workspaces.docks[id].widget().horizontalScrollBar().maximum() == 0, id
    assert user.window.size().toTuple() == size


@pytest.mark.parametrize("size", [(1366, 700), (683, 350)], ids=["1366x768", "the same at 200%"])
def test_every_workspace_fits_a_small_screen_or_scrolls(new_user, size):
    window = new_user().window
    window.resize(*size)
    for name, columns in WORKSPACES.items():
        window.workspaces.switch_to(name)
        QApplication.processEvents()
        assert window.size().toTuple() == size, name
        for id in (tabs.split()[0] for column in columns for tabs in column.stacks):
            dock = window.workspaces.docks[id]
            assert window.rect().contains(dock.geometry()), id
            assert min(dock.widget().viewport().size().toTuple()) >= 24, id


def test_every_dialog_fits_a_small_screen_at_200_per_cent(new_user):
    user, room = new_user(), QSize(683, 350)
    user.window.resize(room)
    user.panels["leaderboard"].new_run.click()
    user.trigger("keys")
    user.window.documents.pick_game()
    for method in list_methods():
        edit_parameters(user.context, method.id)
    QApplication.processEvents()
    shown = [each for each in user.window.findChildren(QDialog) if each.isVisible()]
    sizes = {each.windowTitle(): each.size() for each in shown}
    for dialog in reversed(shown):
        dialog.reject()
    assert len(sizes) == 3 + len(list_methods())
    assert {title: size for title, size in sizes.items() if size.boundedTo(room) != size} == {}


def test_new_panels_are_filled_in_later_turns(user):
    user.window.workspaces.switch_to("Timing")
    dock = user.panels.docks["timing"]
    assert dock.widget().widget() is None
    user.settle()
    assert dock.widget().widget().isVisible()


def test_a_change_of_theme_leaves_nothing_in_the_old_one(new_user, qtbot):
    def pictures(user):
        views = [user.show(id).view for id in ("ram", "cpu", "breakpoints", "plots", "methods")]
        return [view.grab().toImage() for view in (*views, user.window.menuBar())]

    user = new_user()
    before = pictures(user)
    user.trigger("dark")
    after = pictures(new_user())
    qtbot.waitUntil(lambda: pictures(user) == after)
    assert all(old != new for old, new in zip(before, after, strict=True))


def test_layout_and_theme_are_remembered_and_the_layout_can_be_reset(new_user):
    first = new_user()
    first.window.workspaces.docks["plots"].close()
    before = theme()
    first.trigger("dark")
    chosen = theme()
    first.window.close()

    later = new_user()
    assert theme() is chosen is not before
    assert later.window.workspaces.docks["plots"].isHidden()
    later.trigger("reset_layout")
    assert not later.window.workspaces.docks["plots"].isHidden()


def test_the_workspace_can_change_as_soon_as_a_remembered_layout_is_shown(new_user, qtbot):
    new_user().window.workspaces.switch_to("Explain")
    workspaces = new_user().window.workspaces
    for name, shown in (("Explain", "comparison"), ("Debug", "screen")):
        workspaces.switch_to(name)
        qtbot.wait(300)  # Qt brought the first layout back after 150 ms, with panels that had gone.
        assert workspaces.docks[shown].isVisible()


def test_changing_workspaces_leaves_no_widgets_behind(new_user):
    window, counts = new_user().window, []
    for name in ("Compare", "Debug") * 5:
        window.workspaces.switch_to(name)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        counts.append(len(window.findChildren(QWidget)))
    assert counts[-1] <= counts[5], counts


def test_long_work_locks_the_panels_and_can_be_cancelled(user):
    results = []
    user.click_cell(49)
    user.context.borrow("Waiting", lambda _, progress: until_cancelled(progress), results.append)
    assert not user.grid.isEnabled()
    assert not user.context.actions["frame"].isEnabled()
    user.window.transport.bar.frame_requested.emit(40)
    user.window.status.cancel.click()
    user.qtbot.waitUntil(lambda: user.context.ready and user.debugger.position.frame == 40, timeout=60_000)
    user.settle()
    assert user.grid.hasFocus()
    assert results == []


def test_closing_stops_running_work(user, qtbot):
    threads = []

    def work(job):
        threads.append(threading.current_thread())
        until_cancelled(job.progress)

    user.context.worker.start("Waiting", work)
    qtbot.waitUntil(lambda: bool(threads), timeout=60_000)
    assert user.window.close()
    assert not threads[0].is_alive()


def test_an_unexpected_error_shows_a_dialog_and_keeps_the_work(user):
    user.trigger("bookmark", "run")
    user.context.worker.start("Failing", lambda _: 1 / 0)
    user.settle()
    assert "ZeroDivisionError" in user.window.findChild(QMessageBox, "error").detailedText()
    assert not user.context.playing
    assert len(user.debugger.bookmarks) == 1


def test_the_window_says_when_the_console_is_being_compiled(new_user, qtbot):
    user, compiled, notice = new_user(), threading.Event(), NOTICE.format("the console")
    expiry = user.window.status._expiry
    user.context.worker.start("Opening", lambda _: (log.warning(notice), compiled.wait()))
    try:
        qtbot.waitUntil(lambda: user.message == notice, timeout=60_000)
        user.context.worker.start("", lambda _: None)
        QApplication.processEvents()
        assert user.panels["screen"].screen.hint == notice
        expiry.timeout.emit()
        assert user.message == notice
    finally:
        compiled.set()
    user.settle()
    expiry.timeout.emit()
    assert not user.message


def test_the_workspace_is_remembered_without_waiting_for_the_window_to_close(new_user):
    user = new_user()
    user.window.workspaces.switch_to("Compare")
    user.qtbot.waitUntil(
        lambda: "workspace=Compare" in Path(user.context.settings.fileName()).read_text(), timeout=60_000
    )
