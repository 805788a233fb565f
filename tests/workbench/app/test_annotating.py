import pytest
from PySide6.QtCore import QPoint, Qt

from core.vcs.debugger.annotation.program import ByteKind
from tests.support.banked import banked
from workbench.app.common import dialogs


@pytest.fixture
def hacker(new_user, tmp_path):
    """With the disassembly at the sprite of bank 0."""
    image = banked(["LDA $FFF8", "LDA $FFF9"], work="LDA $F600 | STA GRP0", data=b"\x5a")
    (tmp_path / "game.bin").write_bytes(image)
    user = new_user()
    user.open(tmp_path / "game.bin")
    user.play(4)
    user.context.show_code(0xF600, 0)
    return user


def click_line(user, address, modifier=Qt.KeyboardModifier.NoModifier):
    code = user.panels["disassembly"].code
    place = next(n for n, (line, heading) in enumerate(code._rows) if line.address == address and not heading)
    user.click(code, QPoint(80, place * code._pitch + 2), modifier)


def test_label_comment_mark_and_export(hacker, tmp_path, monkeypatch):
    panel = hacker.show("disassembly")
    fields = panel.annotator
    assert panel.code.selected.kind == ByteKind.GRAPHICS
    hacker.trigger("label")
    hacker.enter(fields.label, "Ship")
    hacker.qtbot.keyClicks(fields.comment, "<b>wide</b>")
    fields.comment.setFocus()
    click_line(hacker, 0xF601)  # The comment stays with the line that it was typed for.
    assert hacker.debugger.annotations.comments == {0x600: "<b>wide</b>"}
    hacker.enter(fields.label, "ship")
    assert "already called" in hacker.message

    hacker.qtbot.wait(1)
    click_line(hacker, 0xF603, Qt.KeyboardModifier.ShiftModifier)
    fields.kind.setCurrentText("Colours")
    fields.kind.activated.emit(fields.kind.currentIndex())
    assert hacker.debugger.annotations.marks == ((0x601, 0x604, ByteKind.COLOURS),)
    assert hacker.context.unsaved
    panel.code.grab()

    monkeypatch.setattr(dialogs, "ask_for_path", lambda *given: tmp_path / given[-1])
    hacker.trigger("export_source", "export_symbols")
    assert "lda Ship" in (tmp_path / "game.asm").read_text()
    assert "Ship" in (tmp_path / "game.sym").read_text()


def test_hits_lead_to_their_lines(hacker):
    code, panel = hacker.panels["disassembly"].code, hacker.panels["references"]
    hacker.trigger("references")
    assert panel.table.rows == [("0:$F107", "LDA $F600", "read"), ("0:$F10A", "STA GRP0", "draw")]
    hacker.trigger("find_in_rom")
    hacker.enter(panel.query, "sta grp*")
    panel.table.row_clicked.emit(1)
    assert code.selected[:2] == (0xF10A, 1)
    hacker.trigger("operand_references")
    assert (panel.query.text(), len(panel.table.rows)) == ("GRP0", 2)
    hacker.enter(panel.query, "nothing")
    assert "nothing" in hacker.message


def test_coverage_catches_up_by_itself(hacker):
    hacker.play(20)
    gathered, branch = hacker.debugger.annotations.gathered, hacker.debugger.timeline.branch
    hacker.qtbot.waitUntil(lambda: gathered.traced_frames(branch) == 24)


def test_going_from_a_bank_to_ram_lists_ram_and_offers_no_fields(hacker):
    panel = hacker.show("disassembly")
    hacker.enter(panel.place, "$B1")
    line = panel.code.selected
    assert (line.address, line.bank, line.data[0]) == (0xB1, None, hacker.debugger.console.ram[0x31])
    assert not panel.annotator.view.isVisible()
