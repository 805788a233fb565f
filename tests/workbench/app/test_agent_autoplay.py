import numpy as np
import pytest
from PySide6.QtCore import QPoint

import workbench as wb
from tests.support.agents import small_agent
from workbench.app.common import dialogs


@pytest.fixture
def rally(new_user):
    user = new_user()
    user.open("rally")
    return user


def players(user):
    user.window.autoplay.menu.aboutToShow.emit()
    return {action.text(): action for action in user.window.autoplay.menu.actions()}


def choose(user, title):
    players(user)[title].trigger()
    user.settle()


def test_autoplay_goes_back_to_the_player_that_was_chosen(rally):
    assert players(rally)["Random input"].isChecked()
    choose(rally, "rally")
    agent = rally.debugger.autoplay
    assert (agent.name, players(rally)["rally"].isChecked()) == ("rally", True)
    rally.trigger("autoplay")
    assert rally.debugger.autoplay is None
    rally.trigger("autoplay")
    assert rally.debugger.autoplay is agent
    choose(rally, "Random input")
    rally.trigger("autoplay", "autoplay")
    assert rally.debugger.autoplay == 0


def test_the_plot_shows_its_value_and_probabilities_and_a_click_goes_there(rally):
    plots = rally.show("plots")
    choose(rally, "rally")
    rally.play(100)
    assert plots.track.isVisible()
    np.testing.assert_equal(plots.track.values, rally.debugger.agent_outputs().values)
    assert plots.track.probabilities[-1].sum() == pytest.approx(1)
    assert not plots.track.grab().isNull()
    rally.click(plots.track, QPoint(plots.track.width() // 2, 20))
    assert 30 < rally.debugger.position.frame < 55


def test_a_wrong_file_and_a_failed_download_leave_the_player_as_it_was(user, tmp_path, monkeypatch):
    wb.save_agent(small_agent(), tmp_path / "small.safetensors")
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "small.safetensors")
    choose(user, "Open an agent…")
    assert user.message == "The agent small plays rally, not pong."
    choose(user, "pong (download 3 MB)")
    assert "give the path" in user.message
    assert user.debugger.autoplay == 0


def test_a_session_says_so_if_its_agent_has_gone_and_goes_on_once_it_is_found(rally, tmp_path):
    (agent := small_agent()).reset(seed=5)
    rally.context.do(lambda it: setattr(it, "autoplay", agent))
    rally.play(20)
    wb.save_session(rally.context.snapshot(), tmp_path / "play.h5")
    memory = rally.debugger.agent_memory
    rally.open("rally")
    rally.open(tmp_path / "play.h5")
    assert "The agent small cannot play on" in rally.message
    wb.save_agent(agent, tmp_path / "found.safetensors")
    rally.window.autoplay.load(str(tmp_path / "found.safetensors"))
    rally.settle()
    assert rally.debugger.agent_memory == memory


def test_a_network_that_fails_in_play_pauses_with_a_sentence(rally, qtbot):
    (agent := small_agent()).network.actor.bias[0] = np.nan
    rally.context.do(lambda it: setattr(it, "autoplay", agent))
    rally.context.set_playing(True)
    qtbot.waitUntil(lambda: not rally.context.playing, timeout=60_000)
    assert "not finite" in rally.message


def test_the_plot_turns_to_the_agent_without_refreshing_other_panels(rally):
    """One of them could borrow the console in the middle of the plot's own refresh."""
    choose(rally, "rally")
    plots, changes = rally.show("plots"), []
    plots.subject.setCurrentText("Cells")
    plots._agent = None
    rally.context.changed.connect(lambda: changes.append(1))
    plots.refresh()
    assert (plots.subject.value, changes) == ("Agent", [])
