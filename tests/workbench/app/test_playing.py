"""Playing by the keys and the mouse, a step at a time."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox

import workbench as wb
from widgets.common.key_map import Binding, default_keys, key_name, key_named
from widgets.shell.keys_dialog import KeysDialog

Key, A = Qt.Key, wb.Action


def play(user, keys, frames=1):
    """The inputs that are recorded while these keys are held."""
    screen = user.panels["screen"].screen
    for key in keys:
        user.qtbot.keyPress(screen, key)
    user.trigger(*["frame"] * frames)
    for key in keys:
        user.qtbot.keyRelease(screen, key)
    return [wb.Controls.from_word(word) for word in user.debugger.timeline.branch.actions[-frames:]]


def plug_in(user, *controllers):
    rom = wb.load_rom("rally")
    rom = replace(rom, game=replace(rom.game, controllers=controllers))
    user.context.open(wb.Session(rom), wb.Debugger(rom))


def test_each_kind_of_controller_has_its_keys(new_user):
    user = new_user()
    plug_in(user, "joystick", "joystick")
    assert play(user, [Key.Key_Up, Key.Key_A, Key.Key_F, Key.Key_5]) == [wb.Controls(A.UP, A.LEFTFIRE)]
    plug_in(user, "driving", "keypad")
    turned = play(user, [Key.Key_Right, Key.Key_Equal], 5)
    assert turned == [wb.Controls(action, keys=[None, "#"]) for action in (A.RIGHT, 0, 0, 0, A.RIGHT)]
    plug_in(user, "keypad", "keypad")
    assert play(user, [Key.Key_1, Key.Key_H])[0].keys == ("1", "5")
    plug_in(user, "paddle", "paddle")
    turned = play(user, [Key.Key_Right, Key.Key_A, Key.Key_Z, Key.Key_P], 10)
    assert [each.knobs[0] - 128 for each in turned] == [1, 2, 3, 4, 6, 8, 10, 12, 15, 18]
    assert (turned[-1].knobs, turned[-1].actions[3]) == ((146, 110, 237, None), A.FIRE)


def test_the_mouse_turns_a_paddle_but_leaves_autoplay_and_replays_alone(user):
    context, screen = user.context, user.panels["screen"].screen
    left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton

    def mouse(x, kind=QEvent.Type.MouseMove, button=none):
        at = screen.to_widget(x, 100)
        QApplication.sendEvent(screen, QMouseEvent(kind, at, QPointF(), button, button, Qt.NoModifier))
        return context.joystick

    context.set_playing(True)  # No event loop runs here, and so no frame.
    assert mouse(80) is None
    assert mouse(160, QEvent.Type.MouseButtonPress, left) == wb.Controls(A.FIRE, knobs=[255])
    mouse(160, QEvent.Type.MouseButtonRelease, left)
    assert context.joystick == wb.Controls(A.FIRE, knobs=[255])  # A touchpad's tap is shorter than a frame.
    context.controls.frame_played()
    user.debugger.autoplay = None
    assert mouse(80) == wb.Controls(knobs=[128])
    user.debugger.seek(10)
    assert mouse(0) is None
    user.debugger.seek(80)
    user.trigger("frame")
    assert mouse(40) is None


def test_a_tap_between_two_frames_counts_once_and_only_while_the_game_runs(user):
    context, screen = user.context, user.panels["screen"].screen
    user.qtbot.keyClick(screen, Key.Key_Space)
    context.set_playing(True)
    assert context.joystick is None
    user.qtbot.keyClick(screen, Key.Key_Space)
    assert context.joystick == A.FIRE
    context.controls.frame_played()
    assert context.joystick is None
    user.qtbot.keyClick(screen, Key.Key_Space)
    context.set_playing(False)
    assert context.joystick is None


def test_the_game_waits_while_keys_are_rebound(user):
    user.context.set_playing(True)
    user.trigger("game_keys")
    assert not user.context.playing
    user.window.findChild(KeysDialog).reject()


@pytest.mark.parametrize("key", [*filter(None, default_keys().values()), Key.Key_Shift, Key.Key_Comma])
def test_a_keys_name_gives_it_back(key):
    assert key_named(key_name(key)) == key


def test_keys_are_rebound_and_remembered_and_clashes_are_named(new_user, qtbot):
    user = new_user()
    user.trigger("game_keys")
    dialog = user.window.findChild(KeysDialog)
    ok, fire = dialog.answers.button(QDialogButtonBox.Ok), dialog.buttons[Binding("player", 0, "fire")]
    assert ok.isEnabled()
    for key, complaint in [
        (Key.Key_W, "W is player 1's fire and also player 2's up."),
        (Key.Key_Period, ". is the command “Step a frame” and also player 1's fire."),
        (Key.Key_Tab, "The window needs Tab"),
    ]:
        fire.click()
        qtbot.keyClick(fire, key)
        assert dialog.complaint.text().startswith(complaint)
        assert not ok.isEnabled()
    fire.click()
    qtbot.keyClick(fire, Key.Key_Return)
    ok.click()
    user.context.settings.setValue(Binding("player", 0, "up").setting, "no such key")
    later = new_user()
    plug_in(later, "joystick", "joystick")
    assert play(later, [Key.Key_Return, Key.Key_Up]) == [A.UPFIRE]
    assert play(later, [Key.Key_Space]) == [A.NOOP]
