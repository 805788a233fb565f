import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QEnterEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

import workbench as wb
from core.support.progress import quiet
from widgets.common.export import export_view
from workbench.app.panels.explainer.methods import edit_parameters
from workbench.comparison import asking


def turn_wheel(widget, notches, modifier=Qt.KeyboardModifier.NoModifier):
    at, turn = QPointF(10, 10), QPoint(0, 120 * notches)
    held, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), turn, held, modifier, phase, False))


def opened(new_user, game, frames):
    user = new_user()
    user.open(game)
    user.play(frames)
    panel = user.panels["comparison"]
    panel.explainer.choices.methods, panel.explainer.choices.horizon = [], 2
    user.trigger("explain")
    return user, panel


def test_the_first_question_looks_ahead_for_the_players_object(new_user):
    user, panel = opened(new_user, "ms_pacman", 10)
    current = panel.explainer.current
    user.qtbot.waitUntil(lambda: current.task.state.frame > 10, timeout=60_000)
    assert user.debugger.position.frame == current.task.state.frame > 200
    assert "Nothing was in play at frame 10" in user.message
    assert not user.context.unsaved


@pytest.mark.parametrize(("workspace", "plays"), [("Explain", False), ("Play", True)])
def test_a_game_that_opens_in_the_explainer_stands_still(new_user, workspace, plays):
    user = new_user()
    user.window.workspaces.switch_to(workspace)
    with user.qtbot.waitSignal(user.context.game_changed, timeout=180_000):
        user.window.documents.open("pong")
    assert user.context.playing == plays


def test_skipping_ahead_finds_the_ball_that_was_asked_about(new_user):
    user, panel = opened(new_user, "pong", 80)
    assert (type(panel.current.task.output), panel.current.task.output.object) == (wb.ObjectY, "P1")
    panel.explainer.questions.ask(wb.ObjectX("BL"))
    user.settle()
    user.context.seek(10)
    user.settle()
    assert "Off screen" in panel.readout.text
    assert panel.skip.isVisible()
    user.click(panel.skip)
    user.qtbot.waitUntil(lambda: panel.explainer.current.task.output == wb.ObjectX("BL"), timeout=60_000)
    assert not panel.skip.isVisible()
    user.context.seek(10)
    user.settle()
    panel.explainer.questions.ask(wb.ChangedPixels())
    user.settle()
    assert not panel.skip.isVisible()


def test_waiting_in_vain_says_so_and_leaves_the_game_alone(monkeypatch):
    monkeypatch.setattr(asking, "_LONGEST_WAIT", 20)
    debugger = wb.Debugger("space_invaders")
    with pytest.raises(wb.WorkbenchError, match="Nothing moves in the next 20 frames"):
        asking.frames_to_wait(None, debugger, 2, quiet)
    assert debugger.position.frame == 0


def test_an_added_pane_comes_into_view_under_the_question(user, explainer, comparison, qtbot):
    sheet, picture = comparison.sheet, comparison.panes["oracle"].screen_view
    explainer.answers.set_methods(["occlusion", *(f"unknown_{each}" for each in range(9))])
    explainer.answers.set_methods([*explainer.choices.methods, "random"])
    user.settle()
    qtbot.waitUntil(lambda: not comparison.panes["random"].scores.visibleRegion().isEmpty(), timeout=60_000)
    assert sheet.banner.isVisible()
    assert "the x of the ball" in sheet.banner.text()

    for _ in range(3):  # A turn scrolls by a page at most.
        turn_wheel(picture, 50)
    assert (sheet.verticalScrollBar().value(), picture.zoom) == (0, 1)
    assert not sheet.banner.isVisible()
    turn_wheel(picture, 1, Qt.KeyboardModifier.ControlModifier)
    assert picture.zoom > 1


def test_an_export_leaves_out_the_buttons_under_the_pointer(comparison, tmp_path):
    pane = comparison.panes["occlusion"]
    pane.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    QApplication.sendEvent(pane, QEnterEvent(QPointF(), QPointF(), QPointF()))
    assert pane.findChild(QToolButton).isVisible()
    export_view(comparison.sheet.page, [], tmp_path / "figure.svg")
    assert not pane.findChild(QToolButton).isVisible()


def test_the_parameter_form_shows_no_markup_and_makes_room_for_a_problem(user, explainer):
    form = edit_parameters(user.context, "occlusion")
    assert not any("`" in each.text() for each in form.findChildren(QLabel))
    QApplication.processEvents()
    assert form.scroller.verticalScrollBar().maximum() == 0
    form.fields["donors"].setText("-3")
    form.run.click()
    QApplication.processEvents()
    assert form.problem.height() >= form.problem.heightForWidth(form.problem.width())
    assert form.scroller.verticalScrollBar().maximum() == 0


def test_a_task_opened_from_another_frame_is_marked_but_not_dimmed(user, explainer, comparison):
    first, pane = explainer.current.study, comparison.panes["occlusion"]
    user.trigger("frame")
    explainer.open(first)
    user.settle()
    assert (pane.heading.badge, pane.stale) == ("Stale: frame 80", False)
    explainer.questions.set_following(False)
    user.trigger("frame")
    assert (pane.heading.badge, pane.stale) == ("Stale: frame 80", True)


def test_ticking_a_method_that_was_searched_for_brings_back_the_others(user, explainer):
    panel = user.show("methods")
    panel.filter.setText("random")
    assert panel.list.items_by_id["saliency"].isHidden()
    panel.list.items_by_id["random"].setCheckState(Qt.CheckState.Checked)
    assert explainer.choices.methods == ["occlusion", "random"]
    assert not panel.list.items_by_id["saliency"].isHidden()
