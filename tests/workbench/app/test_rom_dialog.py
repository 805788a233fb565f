"""Choosing a variation and a ROM's settings in the window."""

import pytest

from core.vcs.rom.remembered import remembered_settings
from core.vcs.rom.rom import load_rom
from resources.cartridges import cartridge_file
from resources.games import playable_games
from tests.support.assembler import cartridge
from widgets.shell.pickers import GamePicker
from widgets.shell.rom_dialog import RomDialog
from workbench.app.shell.rom_facts import in_short

BREAKOUT_MODE = 0x32


@pytest.fixture
def homebrew(tmp_path):
    (path := tmp_path / "homebrew.bin").write_bytes(cartridge(logic="INC $80", kernel="NOP"))
    return path


def ask(user):
    user.click(user.window.status.rom)
    return next(each for each in user.window.findChildren(RomDialog) if each.isVisible())


def test_every_id_and_title_finds_its_own_game(new_user):
    titles = {game.id: game.title for game in sorted(playable_games().values(), key=lambda game: game.title)}
    picker, chosen = GamePicker(titles, new_user().window), {}
    for typed in (*titles, *titles.values(), "pitf"):
        picker.search.setText(typed)
        chosen[typed] = picker.wall.currentItem().text()
    assert chosen == titles | {title: title for title in titles.values()} | {"pitf": titles["pitfall"]}


def test_a_variation_from_the_picker_outlasts_a_new_game(user):
    picker = user.window.documents.pick_game()
    picker.search.setText("breakout")
    picker.variation.mode.setCurrentText("Mode 8")
    picker.variation.difficulty.setCurrentIndex(2)
    picker.wall.itemActivated.emit(picker.wall.currentItem())
    user.settle()
    user.context.set_playing(False)
    user.trigger("new_game")
    assert user.debugger.ram[BREAKOUT_MODE] == 8
    assert user.window.status.rom.text() == "2K · NTSC · paddle · mode 8 · difficulty 1"


def test_a_variation_from_the_select_switch_outlasts_a_new_game(new_user):
    user = new_user()
    user.open("breakout")
    user.trigger("SELECT")
    user.play(5)
    chosen = user.debugger.ram[BREAKOUT_MODE]
    user.trigger("RESET")
    user.debugger.poke("lives", 2)
    user.play(1)
    assert user.debugger.console.lives == 2
    user.trigger("new_game")
    user.play(1)
    assert (user.debugger.ram[BREAKOUT_MODE], user.debugger.console.lives) == (chosen, 5)
    assert chosen


def test_guesses_are_shown_and_settings_are_remembered(new_user, homebrew, tmp_path):
    user = new_user()
    user.open(homebrew)
    assert user.window.status.rom.text() == "4K · guessed: NTSC, joystick"
    user.debugger.names.rename(0, "ticks")
    dialog = ask(user)
    assert (dialog.tv_format.currentText(), bool(dialog.settings)) == ("NTSC (a guess)", False)
    dialog.tv_format.setCurrentText("PAL")
    dialog.ports[0].setCurrentText("Paddle")
    dialog.rows.setValue(236)
    dialog.rules["score"].setText("tocks")
    assert ("did you mean 'ticks'" in dialog.problem.text(), dialog.start.isEnabled()) == (True, False)
    dialog.rules["score"].setText("2 * ticks")
    assert dialog.values["score"].text() == f"now {2 * int(user.debugger.ram[0])}"
    user.click(dialog.start)
    assert user.debugger.names.of_cell(0) == "ticks"

    user = new_user()
    user.open(homebrew.rename(tmp_path / "renamed.bin"))
    assert 'score="2 * [$80]"' in user.message
    user.play(5)
    assert (user.debugger.console.score, len(user.debugger.screen)) == (10, 236)
    assert user.window.status.rom.text() == "4K · PAL · paddle"
    assert ask(user).settings == remembered_settings(tmp_path / "renamed.bin", tmp_path / "roms")


@pytest.mark.parametrize(
    ("ports", "words"),
    [("joystick,keypad", "joystick and keypad"), ("paddle,paddle", "paddle"), ("driving", "driving")],
)
def test_the_status_names_an_unusual_right_port(ports, words):
    assert in_short(load_rom("rally", controller=ports), "NTSC") == f"2K · NTSC · {words}"


def test_remembered_settings_that_no_longer_work_do_not_bar_the_rom(new_user, homebrew, tmp_path):
    (symbols := homebrew.with_suffix(".sym")).write_bytes(cartridge_file("rally", ".sym").read_bytes())
    user = new_user()
    user.open(homebrew)
    dialog = ask(user)
    dialog.rules["lives"].setText("lives")
    user.click(dialog.start)
    assert remembered_settings(homebrew, tmp_path / "roms").lives == "lives"
    symbols.unlink()
    user.open(homebrew)
    assert ("were not used" in user.message, bool(user.debugger.rom.settings)) == (True, False)
