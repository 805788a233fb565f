import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QPushButton

from core.vcs.console.actions import Action, Switches
from core.vcs.console.controls import Controls
from tests.support.assembler import cartridge
from widgets.common.painting import to_image
from workbench.app.common import dialogs

BALL_X, PADDLE_Y = 49, 51
CTRL = Qt.KeyboardModifier.ControlModifier


def type_in_grid(user, cell, text):
    user.click_cell(cell)
    user.qtbot.keyClick(user.grid, Qt.Key.Key_Return)
    user.enter(user.grid.findChild(QLineEdit), text)


def test_find_the_ball_hold_it_rewind_and_compare(user):
    search = user.show("search")
    user.click(search.start)
    for _ in range(3):
        user.trigger("frame", "frame")
        user.click(search.tests["fell"])
    cells = [row[0] for row in search.table.rows]
    assert "$B1 · 49" in cells
    assert len(cells) < 6

    user.play(20)
    user.context.seek(90)
    held = user.debugger.ram[BALL_X]
    user.click_cell(BALL_X, CTRL)
    user.trigger("unwind", "compare")
    compare = user.show("compare")
    assert user.window.transport.branches.currentText() == "Branch 1"
    assert ("$B1 · 49", held - 16, held, "ball_x") in compare.cells.rows
    assert compare.screens[0].image != compare.screens[1].image

    user.trigger("undo")
    assert user.window.transport.branches.count() == 1
    assert not user.debugger.clamps


def test_a_branch_of_a_branch_can_be_compared_with_the_original(user):
    for frame, cell in ((70, BALL_X), (72, 127)):
        user.context.seek(frame)
        user.click_cell(cell, CTRL)
        user.trigger("frame", "frame", "frame", "frame")
    compare = user.show("compare")
    assert "$B1 · 49" not in [row[0] for row in compare.cells.rows]
    compare.against.setCurrentText("Compare with Original")
    compare.against.activated.emit(compare.against.currentIndex())
    user.settle()
    assert "$B1 · 49" in [row[0] for row in compare.cells.rows]


def test_the_views_equal_the_machine_and_a_clamp_holds_after_every_kind_of_step(user):
    type_in_grid(user, BALL_X, "70")
    user.trigger("clamp")
    forwards = ("frame", "frame", "scanline", "instruction", "step_over")
    for step in (*forwards, "instruction_back", "scanline_back", "frame_back"):
        before = user.debugger.position
        user.trigger(step)
        assert (user.debugger.position > before) == (step in forwards)
        assert user.grid.values == user.debugger.ram.tolist()
        assert user.grid.values[BALL_X] == 0x70
        assert user.panels["cpu"].form.fields["PC"].text() == f"{user.debugger.chips().cpu['PC']:04X}"


def test_scrubbing_shows_the_screen_of_that_frame(user):
    then = user.debugger.console.screen_rgb
    user.play(80)
    bar = user.window.transport.bar
    user.click(bar, QPoint(round(bar.x_of(80)), 17))
    assert user.debugger.position.frame == 80
    assert user.panels["screen"].screen.image == to_image(then)


def test_an_overwritten_poke_names_the_instruction_and_offers_a_clamp(user):
    banner = user.panels["ram"].banner
    type_in_grid(user, PADDLE_Y, "#96")
    user.trigger("frame", "frame")
    assert banner.isVisible()
    assert "$F1BF overwrote your $60 (96)" in banner.message.text()
    banner.findChildren(QPushButton)[0].click()
    assert user.debugger.clamps == {PADDLE_Y: 96}
    assert not banner.isVisible()


@pytest.mark.parametrize(
    ("base", "text", "value"),
    [
        ("Hex", "b1", 177),
        ("Hex", "#10", 10),
        ("Decimal", "10", 10),
        ("Decimal", "$10", 16),
        ("Bits", "101", 5),
    ],
)
def test_typed_values_are_read_in_the_base_on_show(user, base, text, value):
    user.panels["ram"].base.setCurrentText(base)
    type_in_grid(user, 100, text)
    assert user.debugger.ram[100] == value


def test_a_bad_value_changes_nothing_and_says_why(user):
    type_in_grid(user, 100, "1FF")
    assert "0 to 255" in user.message
    assert not user.debugger.timeline.branch.edits


def test_the_keyboard_takes_over_from_autoplay(user, qtbot):
    user.trigger("run")
    screen = user.panels["screen"].screen
    assert screen.hasFocus()
    qtbot.keyPress(screen, Qt.Key.Key_Left)
    qtbot.keyPress(screen, Qt.Key.Key_Space)

    def turns_left_and_fires():
        last = [Controls.from_word(word) for word in user.debugger.timeline.branch.actions[-3:]]
        knobs = [each.knobs[0] for each in last if each.actions[0] == Action.FIRE and each.knobs[0]]
        return len(knobs) == 3 and knobs == sorted(knobs, reverse=True)

    qtbot.waitUntil(turns_left_and_fires, timeout=60_000)
    assert not user.context.actions["autoplay"].isChecked()
    user.grid.setFocus()
    assert user.context.joystick is None


def test_a_watchpoint_pauses_play_and_bad_conditions_are_refused(user, qtbot):
    panel = user.show("breakpoints")
    panel.place.setText("$B1")
    user.enter(panel.condition, "value <")
    assert not panel.table.rows
    user.enter(panel.condition, "value == 95")
    user.trigger("run")
    qtbot.waitUntil(lambda: not user.context.playing, timeout=60_000)
    assert user.debugger.ram[BALL_X] == 95
    assert "wrote $5F" in user.message


def test_go_to_an_address_and_run_to_it(user):
    panel = user.show("disassembly")
    user.enter(panel.place, "F1BF")
    user.trigger("run_to", "breakpoint")
    assert user.debugger.chips().cpu["PC"] == 0xF1BF
    assert [point.address for point in user.debugger.breakpoints] == [0xF1BF]


def test_the_disassembly_scrolls_and_returns_to_the_pc(user):
    code = user.show("disassembly").code
    top = code.lines[0].address
    code.scrolled.emit(-60)
    assert code.lines[-1].address < top
    user.trigger("instruction")
    assert user.debugger.chips().cpu["PC"] in [line.address for line in code.lines]


def test_registers_and_switches_can_be_set(user):
    user.enter(user.show("cpu").form.fields["X"], "2a")
    user.enter(user.show("tia").form.fields["COLUBK"], "84")
    user.trigger("LEFT_DIFFICULTY_A", "SELECT")
    assert [str(edit) for edit in user.debugger.timeline.branch.edits[:2]] == [
        "Set X to $2A",
        "Set COLUBK to $84",
    ]
    assert user.debugger.console.switches == Switches.LEFT_DIFFICULTY_A
    assert user.show("riot").form.fields["SWCHB"].text() == "7F"


def test_object_colours_tell_the_ball_from_the_walls(user):
    screen = user.panels["screen"].screen
    (y, x), wall = np.argwhere(user.debugger.objects == 4)[0], (80, 28)
    assert screen.image.pixel(x, y) == screen.image.pixel(*wall)
    user.trigger("objects")
    assert screen.image.pixel(x, y) != screen.image.pixel(*wall)


def test_the_write_log_is_filtered_and_exported(user, tmp_path, monkeypatch):
    panel = user.show("writes")
    panel.frames.setValue(5)
    user.settle()
    user.enter(panel.only, "ball_x")
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "log.csv")
    user.trigger("export_writes")
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == len(panel.table.rows) > 0
    assert {row["address"] for row in rows} == {"0xB1"}
    assert {"frame", "scanline", "cycle", "pc", "value"} <= set(rows[0])


def test_the_keys_that_stellas_users_know_work_from_the_start(user, qtbot):
    def press(keys):
        qtbot.keySequence(user.window, QKeySequence(keys))
        user.settle()
        return user.debugger.position

    assert [press(keys) for keys in ("F9", "Alt+Left", "Alt+Right", "Ctrl+T")] == [
        (80, 0),
        (20, 0),
        (80, 0),
        (80, 1),
    ]
    scanline = user.debugger.beam.scanline
    press("Ctrl+L")
    assert user.debugger.beam.scanline == scanline + 1
    assert press("F11") == (80, 0)
    press("F1")
    press("F2")
    switches = [Switches(edit.value) for edit in user.debugger.timeline.branch.edits]
    assert switches == [Switches.SELECT, Switches(0), Switches.RESET, Switches(0)]
    for playing in (True, False):
        press("`")
        assert user.context.playing == playing


def test_stellas_keys_turn_save_and_find_into_steps(user, qtbot):
    qtbot.keyClick(user.window, Qt.Key.Key_F, CTRL)
    assert user.panels["search"].start.hasFocus()
    user.trigger("stella_keys")
    for key in (Qt.Key.Key_F, Qt.Key.Key_S):
        qtbot.keyClick(user.window, key, CTRL)
        user.settle()
    assert user.debugger.position == (81, 1)


def test_the_plot_of_a_steady_cell_has_no_fractions_on_its_axis(user):
    user.click_cell(65)
    user.trigger("plot")
    axis = user.show("plots").plot.getAxis("left")
    assert axis.tickValues(191.5, 192.5, 150)[0][1] == [192]


def test_the_write_log_keeps_its_latest_write_in_sight_when_it_shrinks(user):
    table = user.show("writes").table
    bar, before = table.verticalScrollBar(), table.verticalScrollBar().maximum()
    table.setMaximumHeight(table.height() - 60)
    user.qtbot.waitUntil(lambda: bar.maximum() > before, timeout=60_000)
    assert bar.value() == bar.maximum()


def test_a_jam_pauses_play_and_is_shown_until_it_is_left(new_user, qtbot, tmp_path):
    check = ".org $F800 | check: LDA $80 | CMP #72 | BNE well | JAM | well: RTS"
    (rom := tmp_path / "jam.bin").write_bytes(cartridge(logic="INC $80 | JSR check", data=check))
    user = new_user()
    user.open(rom)
    shown = user.window.status.jam
    assert not shown.isVisible()
    for _ in range(2):
        user.trigger("run")
        qtbot.waitUntil(lambda: not user.context.playing)
        assert (shown.isVisible(), shown.text()) == (True, "The CPU is halted by the JAM at $F806.")
    user.trigger("instruction_back")
    assert (shown.isVisible(), user.message) == (False, "")
    user.trigger("frame")
    assert shown.isVisible()
    user.trigger("new_game")
    assert not shown.isVisible()


@pytest.mark.parametrize(("place", "shown"), [("$B1", "ball_x"), ("GRP0", "GRP0"), ("$F0", "$F0")])
def test_a_watchpoint_is_edited_by_its_name(user, place, shown):
    panel = user.show("breakpoints")
    user.enter(panel.place, place)
    (before,) = user.debugger.breakpoints
    panel.table.selectRow(0)
    next(it for it in panel.view.findChildren(QPushButton) if it.text() == "Edit").clicked.emit()
    assert panel.place.text() == shown
    panel.kind.setCurrentText("Access to")
    user.enter(panel.condition, "")
    assert [(it.kind, it.address) for it in user.debugger.breakpoints] == [("access", before.address)]
