from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.support.agents import with_small_outputs
from workbench.app.panels.agent.looks import look_at_truth


def enter(user):
    user.window.workspaces.switch_to("Agent")
    QApplication.processEvents()
    user.settle()
    return user.panels["saliency"]


@pytest.fixture
def watching(new_user):
    user = new_user()
    user.open("rally")
    panel = enter(user)
    user.play(60)
    return user, panel


def test_a_window_that_shows_off_pong_goes_to_rally_and_follows_its_agent(new_user, qtbot):
    user = new_user()
    user.window.documents.open("pong")
    user.settle()
    user.window.workspaces.switch_to("Agent")
    panel = user.panels["saliency"]
    qtbot.waitUntil(lambda: panel.truth is not None, timeout=120_000)
    first = panel.truth.map.question.position
    qtbot.waitUntil(lambda: panel.truth.map.question.position > first, timeout=120_000)
    assert (user.debugger.rom.name, user.debugger.autoplay.name, user.context.playing) == (
        "rally",
        "rally",
        True,
    )
    assert panel.map.title == "Perturbation saliency, coarse in play"
    user.context.set_playing(False)
    user.settle()
    assert panel.truth.map.title == "Perturbation saliency"


def test_a_paused_game_stays_open_and_nothing_is_downloaded_unasked(user):
    panel = enter(user)
    assert (user.debugger.rom.name, user.debugger.autoplay) == ("pong", 0)
    assert "None plays this game yet" in panel.waiting.text()
    user.click(panel.download)
    assert "give the path" in panel.waiting.text()
    panel.rally.click()
    user.qtbot.waitUntil(lambda: panel.map is not None, timeout=120_000)
    assert user.debugger.autoplay.name == "rally"


def test_after_a_rewind_the_map_and_the_truth_are_those_of_python(watching):
    user, panel = watching
    user.context.seek(41)
    panel.method.setCurrentText("grad_cam")
    panel.method.activated.emit(0)
    user.settle()
    agent, console = wb.load_agent("rally"), wb.Console("rally")
    for _ in range(41):
        console.step(agent.act(console))
    moment = wb.agent_moment(agent, console)
    assert panel.truth.map is panel.map
    assert panel.map.frame == moment.frame
    assert panel.map.by_object == pytest.approx(wb.saliency_map("grad_cam", moment).by_object)
    ball = next(row for row in panel.objects.rows if row.name == "ball")
    assert ball.truth.text == f"{wb.redraw_truth(moment).by_object['ball']:.2f}"


def test_small_effects_keep_their_digits(watching):
    _, panel = watching
    moment = replace(panel.map.moment, agent=with_small_outputs(panel.map.moment.agent, q_values=True))
    shown = {row.name: row.truth.text for row in look_at_truth(replace(panel.map, moment=moment), None).rows}
    assert float(shown["ball"]) == pytest.approx(wb.redraw_truth(moment).by_object["ball"], rel=0.05)


def test_two_clicks_test_a_hunch_and_its_branch_is_on_show(watching):
    user, panel = watching
    screen, (x, y, _, _) = panel.screens[0], panel.map.box_of("ball")
    assert not panel.test.isEnabled()
    user.click(screen, screen.to_widget(x + 1, y - 2).toPoint())
    assert panel.question.text == "Does it use the ball (ball_x)?"
    user.click(panel.test)
    assert (user.debugger.timeline.branch.name, user.debugger.position.frame) == ("Without the ball 1", 60)
    assert "first acts otherwise" in panel.answer.message.text()
    assert not user.panels.docks["saliency"].widget().verticalScrollBar().maximum()


def test_what_cannot_be_explained_or_tested_gets_a_sentence(watching):
    user, panel = watching
    panel.choose("playfield, colour $0E")
    user.click(panel.test)
    assert "cannot be tested" in user.message
    user.window.autoplay.load("rally-ball")
    panel.output.setCurrentText("its value")
    user.settle()
    assert (panel.screens[0].image, panel.objects.rows) == (None, [])
    assert "has no critic" in panel.screens[0].hint
