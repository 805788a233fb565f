import subprocess
import sys
import wave

import numpy as np
import pytest

import workbench as wb
from widgets.shell.stretch_dialog import StretchDialog
from workbench.app.common import dialogs
from workbench.app.common.speaker import CUSHION, RATE, SoundQueue
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell import sound


def tone(samples):
    return np.resize(np.array([[8, 0]] * 2 + [[0, 0]] * 2, np.uint8), (samples, 2))


def play_on(user, frames):
    goal = user.debugger.position.frame + frames
    user.context.set_playing(True)
    user.qtbot.waitUntil(lambda: user.debugger.position.frame >= goal, timeout=60_000)
    user.context.set_playing(False)


@pytest.mark.parametrize(
    ("frame_rate", "samples", "drift"),
    [(60, 524, 1.003), (60, 524, 0.997), (50, 624, 1), (60, 490, 1), (30, 524, 1), (120, 524, 1)],
)
def test_there_is_no_gap_and_no_growing_lag_whatever_the_clocks(frame_rate, samples, drift):
    """A minute on clocks of our own, with frames that come up to 40 ms late."""
    queue, lateness = SoundQueue(), np.random.default_rng(0).uniform(0, 0.04, 60 * frame_rate)
    puts = np.maximum.accumulate(np.arange(len(lateness)) / frame_rate + lateness)
    takes = np.arange(0, 60, 628 / RATE / drift)
    for _, putting in sorted([*((at, True) for at in puts), *((at, False) for at in takes)]):
        queue.put(tone(samples), 1 / frame_rate) if putting else queue.take(628)
    assert queue.gaps == 0
    left = sum(queue.take(100).any() for _ in range(200)) * 100
    assert left < 2 * CUSHION * RATE
    assert queue.gaps == 1


def test_the_queue_scales_by_the_volume_and_a_pause_silences_it():
    queue = SoundQueue()
    for _ in range(12):
        queue.put(tone(524), 1 / 60)
    full, queue.volume = np.ptp(queue.take(2000)[1500:]), 0.25
    assert np.ptp(queue.take(500)) == pytest.approx(full / 4, rel=0.05)
    queue.clear()
    assert not queue.take(500).any()
    assert queue.gaps == 0


def test_play_reaches_the_device_until_it_is_muted(user, monkeypatch):
    player, taken = user.window.sound, []
    player.backends, take = ("NULL",), player.queue.take
    monkeypatch.setattr(player.queue, "take", lambda count: taken.append(take(count)) or taken[-1])
    user.context.do(lambda it: setattr(it, "autoplay", 0))
    user.context.set_playing(True)
    user.qtbot.waitUntil(lambda: any(map(np.any, taken)), timeout=60_000)
    user.trigger("mute")
    play_on(user, 2)
    assert not user.debugger.console.track_audio


def test_volume_and_mute_are_remembered(new_user):
    first = new_user()
    first.window.sound.volume.setValue(50)
    first.trigger("mute")
    second = new_user()
    assert (second.window.sound.queue.volume, second.context.actions["mute"].isChecked()) == (0.25, True)
    second.window.sound.volume.setValue(60)
    assert not second.context.actions["mute"].isChecked()
    second.context.settings.setValue("volume", "loud")
    assert new_user().window.sound.volume.value() == 70


def test_with_no_device_the_window_says_so_once(user, monkeypatch):
    monkeypatch.setattr(sound, "open_device", lambda *_: None)
    said = []
    user.context.notified.connect(lambda text, _: said.append(text))
    user.context.set_playing(True)
    user.qtbot.waitUntil(lambda: sound.NO_DEVICE in said)
    user.open("breakout")
    play_on(user, 5)
    assert said.count(sound.NO_DEVICE) == 1
    assert not user.debugger.console.track_audio


def test_looking_for_a_device_prints_nothing():
    code = "from workbench.app.common.speaker import *; d = open_device(SoundQueue()); d and d.close()"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""


def test_the_panel_shows_the_sound_and_leads_to_its_cause(user):
    while not any(each.pitch for each in user.debugger.tones):
        user.debugger.step_frame()
    user.play(1)
    panel, frame = user.show("sound"), user.debugger.position.frame
    assert any("Hz" in each.text for each in panel.words)
    assert any(np.ptp(each.levels) for each in panel.waves)
    loudness = sum(each.volume for each in user.debugger.tones if each.pitch)
    explainer = Explainer.of(user.context)
    explainer.choices.methods, explainer.choices.horizon, current = ["occlusion"], 2, explainer.current
    user.trigger("explain_sound")
    user.qtbot.waitUntil(lambda: current.task is not None and current.task.output == wb.Loudness())
    assert (current.task.state.frame + current.task.horizon, current.task.y) == (frame, loudness)
    assert wb.Pitch(1) in user.panels["ask"].outputs


def test_a_stretch_is_exported(user, monkeypatch, tmp_path):
    monkeypatch.setattr(StretchDialog, "exec", lambda dialog: dialog.first.setValue(50) or True)
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "pong.wav")
    user.trigger("export_sound")
    with wave.open(str(tmp_path / "pong.wav")) as file:
        assert file.getnframes() == len(user.debugger.audio(50, 80))
    assert user.message == "Exported pong.wav."
