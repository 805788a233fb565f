import re
from fnmatch import fnmatchcase

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox

from core.vcs.rom.rom import load_rom
from sessions.file import load_session, save_session
from tests.support.assembler import assemble
from widgets.shell.rom_dialog import RomDialog
from workbench.app.common import dialogs
from workbench.recording import record


@pytest.fixture
def own_rom(tmp_path):
    """Pong with a changed last byte, so that it is none of the bundled games."""
    path = tmp_path / "mein Spiel ü.BIN"
    path.write_bytes(load_rom("pong").image[:-1] + b"\x01")
    return path


def error_text(user):
    return user.window.findChild(QMessageBox, "error").text()


def test_everything_comes_back_from_a_session(user, new_user, tmp_path):
    user.click_cell(49)
    user.trigger("clamp", "plot", "watch_writes", "bookmark", "scanline")
    inspector = user.panels["ram"].inspector
    user.enter(inspector.name, "held")
    inspector.note.setFocus()
    user.qtbot.keyClicks(inspector.note, "still being typed")
    assert user.window.documents.save_to(tmp_path / "work.h5")
    assert not user.context.unsaved

    later = new_user()
    later.open(tmp_path / "work.h5")
    later.click_cell(49)
    assert later.debugger.position == user.debugger.position
    assert later.debugger.clamps == user.debugger.clamps != {}
    assert later.panels["screen"].screen.image == user.panels["screen"].screen.image
    assert later.panels["ram"].inspector.note.text() == "still being typed"
    assert later.context.actions["plot"].isChecked()
    assert len(later.show("events").table.rows) == 2
    assert "held" in later.show("breakpoints").table.rows[0][2]
    assert later.context.recent[0] == str(tmp_path / "work.h5")


def test_studies_pass_through_open_and_save(new_user, tmp_path):
    recorded = record("pong", frames=120, seed=0)
    save_session(recorded, tmp_path / "a.h5")
    user = new_user()
    user.open(tmp_path / "a.h5")
    user.window.documents.save_to(tmp_path / "b.h5")
    outputs = [study.task.output for study in load_session(tmp_path / "b.h5").studies]
    assert outputs == [study.task.output for study in recorded.studies] != []


def test_unsaved_work_is_kept_when_the_user_cancels_or_the_save_fails(user, tmp_path, monkeypatch):
    user.trigger("bookmark")
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: dialogs.Answer.Cancel)
    user.open("breakout")
    assert not user.window.close()

    (tmp_path / "a file").touch()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: dialogs.Answer.Save)
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "a file" / "work.h5")
    assert not user.window.close()
    assert "work.h5" in error_text(user)
    assert len(user.debugger.bookmarks) == 1


def test_a_bad_file_leaves_the_open_game_alone(user, tmp_path):
    (tmp_path / "empty.bin").touch()
    user.open(tmp_path / "empty.bin")
    assert "empty.bin" in error_text(user)
    assert user.debugger.position.frame == 80


def test_a_dropped_rom_opens_and_start_up_goes_on_when_it_has_gone(new_user, own_rom, qtbot):
    user, data = new_user(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(own_rom))])
    offered, moving = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, Qt.KeyboardModifier.ShiftModifier
    user.window.dropEvent(drop := QDropEvent(QPointF(), offered, data, Qt.MouseButton.LeftButton, moving))
    assert (drop.proposedAction(), drop.dropAction()) == (Qt.DropAction.MoveAction, Qt.DropAction.CopyAction)
    qtbot.waitUntil(lambda: "mein Spiel ü" in user.window.windowTitle(), timeout=180_000)
    user.window.close()
    own_rom.unlink()

    later = new_user()
    later.window.documents.open_last_game()
    later.settle()
    assert later.debugger.rom.name == "pong"
    assert later.context.playing


def test_a_session_whose_rom_has_gone_says_so_and_shows_no_stale_game(user, own_rom, tmp_path):
    user.open(own_rom)
    user.window.documents.save_to(tmp_path / "own.h5")
    own_rom.unlink()
    user.open(tmp_path / "own.h5")
    assert "was not found" in user.message
    assert user.panels["screen"].screen.image is None
    assert not user.grid.isVisible()
    assert not user.context.actions["run"].isEnabled()


def test_the_picker_finds_a_game_by_loose_spelling(user, qtbot):
    picker = user.window.documents.pick_game()
    qtbot.keyClicks(picker.search, "ms pac")
    qtbot.keyClick(picker.search, Qt.Key.Key_Return)
    user.settle()
    assert user.debugger.rom.name == "ms_pacman"


def test_symbols_beside_a_rom_come_with_it_and_are_not_unsaved_work(new_user, own_rom):
    own_rom.with_suffix(".sym").write_text("BallX  00b1  (R )\n")
    user = new_user()
    user.open(own_rom)
    assert (user.debugger.names.of_cell(49), user.context.unsaved) == ("BallX", False)
    assert user.message.startswith("Loaded 1 symbol from mein Spiel ü.sym.")


def test_a_bad_symbol_file_does_not_keep_its_rom_from_opening(new_user, own_rom):
    own_rom.with_suffix(".sym").touch()
    user = new_user()
    user.open(own_rom)
    assert user.context.ready
    assert "holds no symbols" in user.message


def test_opening_a_symbol_file_adds_it_to_the_open_game(user, tmp_path):
    (tmp_path / "PONG.SYM").write_text("BallX  00b1  (R )\n")
    user.open(tmp_path / "PONG.SYM")
    assert (user.debugger.names.of_cell(49), user.debugger.position.frame) == ("BallX", 80)


def test_the_open_dialog_offers_every_kind_of_rom(new_user, monkeypatch):
    offered = []
    monkeypatch.setattr(dialogs, "ask_for_path", lambda _context, _title, kinds: offered.append(kinds))
    new_user().trigger("open")
    patterns = re.findall(r"\*\.\w+", offered[0].split(";;")[0])
    for name in ("GAME.BIN", "game.a26", "game.rom", "game.zip"):
        assert any(fnmatchcase(name, pattern) for pattern in patterns)


def test_a_rom_gets_labels_by_its_contents_and_not_by_its_name(new_user, own_rom, tmp_path):
    user = new_user()
    user.open(own_rom.rename(tmp_path / "pong.bin"))
    assert user.debugger.names.of_cell(49) == ""
    (renamed := tmp_path / "other.bin").write_bytes(load_rom("pong").image)
    user.open(renamed)
    assert user.debugger.names.of_cell(49) == "ball_x"
    renamed.write_bytes(load_rom("pong").image + b"\r\n")
    user.open(renamed)
    assert "trimmed" in user.message


def test_an_ending_that_is_added_to_a_name_replaces_no_file_unasked(user, tmp_path, monkeypatch):
    (old := tmp_path / "work.h5").write_text("precious")
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "work")])
    for answer, kept in ((dialogs.Answer.No, True), (dialogs.Answer.Yes, False)):
        monkeypatch.setattr(dialogs, "_ask", lambda *_, answer=answer: answer)
        user.trigger("save_as")
        assert (old.read_bytes() == b"precious") == kept


def test_a_name_with_a_dot_gets_its_ending_too(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    for typed, saved in {"v1.2": "v1.2.h5", "a.H5": "a.H5", "b.hdf5": "b.hdf5"}.items():
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _, typed=typed: [str(tmp_path / typed)])
        user.trigger("save_as")
        assert (tmp_path / saved).is_file()


def test_a_typed_folder_is_chosen_and_not_one_on_the_way_to_it(new_user, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path), str(tmp_path / "mine")])
    assert dialogs.ask_for_folder(new_user().context, "Open") == tmp_path / "mine"


def cartridge_dialog(user):
    return next((each for each in user.window.findChildren(RomDialog) if each.isVisible()), None)


def test_a_patched_game_is_offered_the_original_s_labels_and_rules(new_user, own_rom):
    user = new_user()
    user.open(own_rom)
    dialog = cartridge_dialog(user)
    assert "differs from Pong" in dialog.message.text()
    user.click(dialog.start)
    assert (user.debugger.rom.game.id, user.debugger.names.of_cell(49)) == ("pong", "ball_x")
    assert "mein Spiel" in user.window.windowTitle()

    user.trigger("cartridge")
    dialog = cartridge_dialog(user)
    dialog.like.setCurrentIndex(0)
    user.context.mark_saved()
    user.click(dialog.start)
    assert (user.debugger.rom.game.id, cartridge_dialog(user)) == ("", None)


def test_a_refused_rom_can_be_run_as_another_scheme(user, tmp_path):
    image = assemble("SEI | JMP $F000") * 8
    (tmp_path / "odd.bin").write_bytes(image[:0x20] + b"DPC+....DPC+" + image[0x2C:])
    user.context.mark_saved()
    user.open(tmp_path / "odd.bin")
    dialog = cartridge_dialog(user)
    assert ("DPC+" in dialog.message.text(), user.debugger.rom.name) == (True, "pong")
    dialog.scheme.setCurrentText("F4SC")
    user.click(dialog.start)
    assert (user.debugger.rom.name, user.debugger.rom.scheme) == ("odd", "F4SC")


def test_saving_says_when_it_takes_in_a_rom_that_was_built_again(new_user, own_rom, tmp_path):
    user = new_user()
    user.open(own_rom)
    own_rom.write_bytes(load_rom("breakout").image)
    user.window.documents.save_to(tmp_path / "own.h5")
    assert "its file has changed" in user.message
    assert load_session(tmp_path / "own.h5").rom.image == user.debugger.rom.image
