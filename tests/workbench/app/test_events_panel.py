import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

import workbench as wb
from widgets.common.theme import theme
from widgets.shell.timeline_bar import TimelineBar, TimelineMark
from workbench.app.explainer.inquiry import Inquiry


@pytest.fixture
def user(new_user):
    """Rally, after a whole game and the reset that follows it."""
    user = new_user()
    user.open("rally")
    user.play(600)
    user.qtbot.waitUntil(lambda: Inquiry.of(user.context).events == user.debugger.events(), timeout=60_000)
    return user


def mark_of(user, event):
    return QPoint(round(user.window.transport.bar.x_of(event.frame)), 5)


def test_one_click_explains_the_last_life_and_the_session_keeps_that(user, new_user, tmp_path):
    event, bar = next(it for it in user.debugger.events("life") if not it.amount), user.window.transport.bar
    QApplication.sendEvent(bar, QHelpEvent(QEvent.Type.ToolTip, mark_of(user, event), QPoint()))
    assert "Life lost, none left" in QToolTip.text()
    user.window.documents.save_to(tmp_path / "why.h5")
    user.click(bar, mark_of(user, event))
    panel = user.panels["event"]
    report = panel.inquiry.report
    assert (report.event, user.debugger.position.frame, user.context.unsaved) == (event, event.frame, True)
    assert panel.page.isVisible()
    assert report.verdict in panel.verdict.text()
    assert user.window.transport.branches.itemText(1) == "Escape 1"
    user.click(panel.grid, panel.grid.box(1, len(report.frames)).center().toPoint())
    assert f"frame {event.frame}" in panel.captions[0].text
    assert user.context.selected_cell == report.deciders[0]
    user.click(bar, mark_of(user, event))
    assert panel.inquiry.report is report

    user.trigger("undo")
    user.click(panel.watch)
    assert (user.debugger.timeline.branch.name, user.debugger.position.frame) == (
        "Escape 1",
        report.escape.frame,
    )
    assert user.panels["compare"].view.isVisible()
    user.window.documents.save()
    later = new_user()
    later.open(tmp_path / "why.h5")
    panel = later.show("event")
    assert report.verdict in panel.verdict.text()
    assert not later.context.unsaved
    panel.back.setValue(3)
    later.click(panel.again)
    later.settle()
    assert "No input that was tried" in panel.verdict.text()
    assert later.debugger.timeline.branch.name == "Original"


def test_the_track_under_a_mark_only_scrubs(user):
    event = user.debugger.events("life")[0]
    user.click(user.window.transport.bar, mark_of(user, event) + QPoint(0, 12))
    assert abs(user.debugger.position.frame - event.frame) <= 1
    assert Inquiry.of(user.context).asked is None


def test_a_cancelled_search_leaves_nothing_and_can_be_run_again(user):
    inquiry, panel = Inquiry.of(user.context), user.show("events")
    user.qtbot.waitUntil(lambda: len(panel.table.rows) > 3)
    panel.table.selectRow(0)
    user.qtbot.mouseClick(panel.explain, Qt.MouseButton.LeftButton)
    for job in user.context.worker.jobs:
        job.cancel()
    user.settle()
    assert "Cancelled" in user.panels["event"].hint.text()
    assert (inquiry.reports, len(user.debugger.timeline.branches)) == ([], 1)
    user.click(user.panels["event"].again)
    user.settle()
    assert inquiry.report.escape


def test_the_command_takes_the_latest_loss_and_another_game_starts_afresh(user):
    inquiry = Inquiry.of(user.context)
    user.trigger("explain_event")
    user.settle()
    assert inquiry.report.event == user.debugger.events("life")[-1]
    user.open("pong")
    assert (inquiry.report, inquiry.reports) == (None, [])
    user.trigger("explain_event")
    assert "There is no event" in user.message


def test_an_hour_of_collisions_is_drawn_as_a_few_hundred_marks(qtbot):
    qtbot.addWidget(bar := TimelineBar())
    bar.resize(1000, 40)
    bar.show_position(0, 216_000)
    events = [wb.GameEvent(frame, "collision", objects="P0-BL") for frame in range(1, 216_000, 9)]
    bar.show_events(events)
    assert 150 < len(list(bar.drawn_events("collision"))) <= 333
    events.append(life := wb.GameEvent(216_000, "life"))
    bar.show_events(events)
    with qtbot.waitSignal(bar.event_clicked) as clicked:
        qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=QPoint(987, 5))
    assert clicked.args == [life]


@pytest.mark.parametrize("kind", ["life", "conceded", "point"])
def test_an_event_does_not_hide_an_edit_at_its_frame(qtbot, kind):
    qtbot.addWidget(bar := TimelineBar())
    bar.resize(400, 40)
    bar.show_position(50, 100)
    bar.show_marks([TimelineMark(50, "poke", "A patch")])

    def inked():
        image = bar.grab().toImage()
        return sum(
            image.pixelColor(x, y).name() == theme().changed for x in range(190, 210) for y in range(30)
        )

    alone = inked()
    bar.show_events([wb.GameEvent(50, kind)])
    assert inked() >= alone / 2 > 10


def test_the_list_selects_the_event_that_is_explained(user):
    user.trigger("explain_event")
    table, frame = user.panels["events"].table, Inquiry.of(user.context).asked.frame
    user.qtbot.waitUntil(lambda: table.selected_row is not None)
    assert table.rows[table.selected_row][0] == f"{frame:,}"


def test_the_selection_stays_with_its_event_and_ends_with_the_game(user):
    panel = user.show("events")
    panel.table.selectRow(last := len(panel.table.rows) - 1)
    chosen = panel.table.rows[last]
    panel.collisions.setChecked(True)
    assert panel.table.selected_row > last
    assert panel.table.rows[panel.table.selected_row] == chosen
    user.open("pong")
    user.play(600)
    user.qtbot.waitUntil(lambda: len(panel.table.rows) > 0, timeout=60_000)
    assert panel.table.selected_row is None
