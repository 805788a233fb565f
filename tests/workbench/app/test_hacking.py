"""Patching, rebuilding and powering on, in the window."""

import pytest
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.support.project import NEW_CELL, NEW_CODE, Project, needs_dasm
from widgets.debugger.patch_dialog import PatchDialog
from widgets.shell.rebuild_report import RebuildReport
from workbench.app import launch
from workbench.app.common import dialogs
from workbench.cli import main


def patch_dialog(user, id, place):
    panel = user.show("disassembly")
    user.enter(panel.place, place)
    user.trigger(id)
    return next(each for each in user.window.findChildren(PatchDialog) if each.isVisible())


@pytest.fixture
def choose(monkeypatch):
    return lambda path: monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: path)


@pytest.fixture
def author(new_user, tmp_path):
    """At frame 30 of a cartridge with its source. The test itself has the window look at the files."""
    user = new_user()
    user.project = Project(tmp_path)
    user.open(user.project.rom)
    user.window.rebuilder.timer.stop()
    user.play(30)
    return user


def look(user, times=2):
    for _ in range(times):
        user.window.rebuilder.look()
        user.settle()


def test_code_is_assembled_marked_saved_and_undone(new_user, tmp_path, choose):
    (user := new_user()).open("rally")
    dialog, address = patch_dialog(user, "assemble", "MoveBall"), user.debugger.names.address("MoveBall")
    assert dialog.field.text() == "LDA ball_x"
    dialog.field.setText("lda nothing")
    assert not dialog.patch.isEnabled()
    dialog.field.setText("lda.w ball_y")
    assert (dialog.patch.text(), "overwrites CLC" in dialog.outlook.text()) == ("Overwrite", True)
    user.enter(dialog.field, "rts")
    assert "1 byte shorter" in user.message
    assert user.panels["disassembly"].code.patched == {address, address + 1}
    for id, name in (("save_rom", "hack.bin"), ("save_ips", "hack.ips")):
        choose(tmp_path / name)
        user.trigger(id)
    user.trigger("undo")
    assert not user.panels["disassembly"].code.patched
    user.trigger("load_ips")
    assert user.debugger.rom.image == (tmp_path / "hack.bin").read_bytes() != wb.load_rom("rally").image
    user.open(tmp_path / "hack.bin")
    assert (user.debugger.rom.game.id, user.debugger.names.of_cell(6)) == ("rally", "lives")


def test_bytes_are_edited_and_ram_is_not(user):
    user.enter(patch_dialog(user, "edit_bytes", "F100").field, "12 $34")
    assert user.debugger.rom.image[0x100:0x102] == b"\x12\x34"
    user.enter(user.panels["disassembly"].place, "$0090")
    user.trigger("assemble")
    assert "not in the ROM" in user.message


def test_an_ips_of_another_size_becomes_another_cartridge(user, tmp_path, monkeypatch):
    small = user.debugger.rom.file_bytes
    (tmp_path / "big.ips").write_bytes(wb.make_ips(small, large := b"\x01" * 2048 + small))
    paths = iter([tmp_path / "big.ips", tmp_path / "big.bin"])
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: next(paths))
    monkeypatch.setattr(dialogs, "confirm", lambda *_: True)
    user.trigger("load_ips")
    assert (user.debugger.rom.image, user.debugger.rom.game.id) == (large, "pong")


def test_power_on_stops_before_the_first_instruction(user):
    user.trigger("run", "power_on")
    assert (user.debugger.chips().cpu["PC"], user.context.playing) == (0xF000, False)


def test_the_command_opens_a_game_at_power_on(new_user, monkeypatch):
    user = new_user()
    monkeypatch.setattr(
        launch, "launch", lambda target, **options: user.window.documents.open(target, **options)
    )
    assert not main(["--power-on", "pong"])
    user.settle()
    assert (user.debugger.power_on, user.debugger.chips().cpu["PC"], user.context.playing) == (
        True,
        0xF000,
        False,
    )
    assert main(["--power-on"])


@needs_dasm
def test_the_original_is_replaced_only_if_the_user_insists(author, choose, monkeypatch):
    author.context.do(lambda it: it.patch_rom(0x700, 1))
    choose(author.project.rom)
    for insists in (False, True):
        monkeypatch.setattr(dialogs, "confirm", lambda *_, answer=insists: answer)
        author.trigger("save_rom")
        assert (author.project.rom.read_bytes()[0x700] == 1) == insists


@needs_dasm
def test_a_build_is_loaded_once_its_files_are_at_rest(author, tmp_path):
    author.debugger.watch("lives")
    author.project.rom.write_bytes(b"")
    look(author)
    assert author.message.endswith("it is empty. The build before stays loaded.")
    author.project.build(NEW_CELL, ("#$90", "#$80"))
    look(author, 1)
    assert author.debugger.rebuild is None
    look(author, 3)
    assert (author.debugger.position.frame, author.debugger.watched) == (30, [8])
    assert "the picture at frame 0" in author.message
    assert author.context.unsaved
    author.trigger("rebuild_report")
    author.click(author.window.findChild(RebuildReport).jumps[0])
    assert author.debugger.position.frame == 0
    assert author.window.documents.save_to(tmp_path / "s.h5")
    assert wb.load_session(tmp_path / "s.h5").debugger().rom.image == author.project.rom.read_bytes()


@needs_dasm
@pytest.mark.parametrize("work", ["patch", "task"])
def test_a_build_that_would_cost_work_waits_for_consent(author, tmp_path, monkeypatch, choose, work):
    if work == "patch":
        author.context.do(lambda it: it.assemble("MoveBall", "rts"))
    else:
        author.context.studies.append(wb.Study(wb.Task(author.debugger.console)))
    old = author.debugger.rom.image
    author.project.build(NEW_CODE)
    look(author)
    assert "F8 loads it all the same" in author.message
    choose(tmp_path / "old.h5")
    for answer in (dialogs.Answer.Cancel, dialogs.Answer.Save):
        assert author.debugger.rom.image == old
        monkeypatch.setattr(dialogs, "ask_to_save_build", lambda *_, answer=answer: answer)
        author.trigger("reload")
    assert author.debugger.rom.image == author.project.rom.read_bytes()
    assert (author.window.documents.path, author.context.studies) == (None, [])
    session = wb.load_session(tmp_path / "old.h5")
    assert (session.debugger().rom.image, len(session.studies)) == (old, work == "task")


@needs_dasm
def test_a_patch_that_lies_ahead_is_saved_and_an_export_tells_of_it(author, tmp_path, monkeypatch):
    author.context.do(lambda it: it.patch_rom(0x700, 1))
    author.context.seek(10)
    author.settle()
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *asked: tmp_path / asked[-1])
    author.trigger("save_ips")
    assert author.message == "Saved game_hack.ips, with 1 patched byte."
    author.trigger("export_source")
    author.settle()
    assert author.message.startswith("Exported game_exported.asm. It lacks the patches")


def test_an_empty_stack_stops_asking_for_a_pause(user, monkeypatch):
    table, painted = user.show("stack").table, []
    monkeypatch.setattr("widgets.common.table.paint_viewport_hint", lambda _, hint: painted.append(hint))
    for hint in ("Pause to see the stack.", "The stack is empty."):
        table.hint = hint
        QApplication.processEvents()
        assert painted[-1:] == [hint]
