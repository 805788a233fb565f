"""The window as an author uses it, on the cartridge of the homebrew how-to."""

import shutil
import subprocess
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolTip

from resources.examples import example_file
from workbench.app.common import dialogs

pytestmark = pytest.mark.skipif(not shutil.which("dasm"), reason="needs dasm")
LINES = example_file("jitter.asm").read_text(encoding="utf-8").splitlines()


def number_of(text):
    return next(number for number, line in enumerate(LINES, 1) if text in line)


def assemble(folder):
    command = ["dasm", "jitter.asm", "-f3", "-ojitter.bin", "-ljitter.lst"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.fixture
def author(new_user, tmp_path):
    shutil.copy(example_file("jitter.asm"), tmp_path)
    assemble(tmp_path)
    user = new_user()
    user.open(tmp_path / "jitter.bin")
    user.play(2)
    return user


def click_cell(user, table, row, column):
    user.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def test_breaking_and_stepping_in_the_source(author, qtbot):
    panel, call = author.show("source"), number_of("jsr Place")
    author.enter(panel.place, "JSR")
    assert panel.code.selected == call
    author.click(panel.code.viewport(), QPoint(8, panel.code.line_rect(call).center().y()))
    author.trigger("run")
    qtbot.waitUntil(lambda: not author.context.playing)
    assert (panel.code.next_lines, panel.code.stops, panel.code.cycles_of(call)) == (
        [call],
        {call: True},
        "6",
    )

    reason = author.window.status.reason
    author.context.notify("Something else.")
    author.window.status._expiry.timeout.emit()
    assert (reason.isVisible(), reason.text()) == (True, f"At jitter.asm:{call}")
    author.trigger("line")
    assert not reason.isVisible()
    assert author.show("stack").table.rows == [
        ("$FE", author.debugger.ram[126:].tobytes().hex(" ").upper(), f"JSR Place at jitter.asm:{call}")
    ]
    author.trigger("step_out", "line_over")
    assert panel.code.next_lines == [call + 2]

    author.enter(panel.place, str(call))
    panel.code.setFocus()
    qtbot.keyClick(panel.code, Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    assert not list(author.debugger.breakpoints)


def test_a_breakpoint_is_edited_switched_and_logged(author, monkeypatch, tmp_path):
    panel = author.show("breakpoints")
    panel.place.setText("column")
    author.enter(panel.condition, "value == 1")
    click_cell(author, panel.table, 0, 0)
    assert [point.enabled for point in author.debugger.breakpoints] == [False]
    click_cell(author, panel.table, 0, 0)
    panel.table.setCurrentIndex(panel.table.model().index(0, 2))
    panel.table.row_activated.emit(0)
    assert panel.condition.text() == "value == 1"
    panel.condition.setText("value & 1")
    author.enter(panel.logged, "scanline")
    author.play(6)
    assert panel.table.rows == [("●", "3", "Write of column $80 (0) if value & 1: log scanline")]
    click_cell(author, panel.entries, 0, 0)
    assert (author.debugger.position.frame, len(panel.entries.rows)) == (panel.entries.rows[0][0], 3)
    assert f"value={author.debugger.ram[0]} " in panel.entries.rows[0][2]
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "hits.csv")
    author.click(panel.export)
    assert len(Path(tmp_path / "hits.csv").read_text(encoding="utf-8-sig").splitlines()) == 4


def test_play_counts_the_hits_that_were_jumped_over(author, qtbot):
    author.play(100)
    author.context.seek(0)
    author.context.do(lambda it: it.breakpoints.break_at("Place", condition="hits == 95"))
    author.context.seek(90)
    author.trigger("run")
    qtbot.waitUntil(lambda: author.context.ready and author.debugger.stop is not None)
    assert author.debugger.position.frame == 94


def test_the_long_frame_is_found_and_its_late_write_shown(author, qtbot):
    plots, screen = author.show("plots"), author.panels["screen"]
    plots.subject.setCurrentIndex(1)
    author.click(plots.stop, QPoint(8, plots.stop.height() // 2))
    author.play(200)
    assert author.window.status.reason.text() == "Frame 82 has 263 scanlines; the one before had 262"
    qtbot.waitUntil(lambda: len(plots._frames) == 83)
    author.context.seek(10)
    plots.plot.x_clicked.emit(81.2)
    author.settle()
    assert author.debugger.position.frame == 82

    author.trigger("beam_writes")
    author.enter(screen.writes.registers, "hmove")
    spot = screen.screen.mark_centre(0).toPoint()
    qtbot.mouseMove(screen.screen, spot - QPoint(1, 0))
    qtbot.mouseMove(screen.screen, spot)
    assert "Scanline 3, cycle 3, clock 9, in horizontal blank" in QToolTip.text()
    author.click(screen.screen, spot)
    assert author.debugger.source.line.number == number_of("sta HMOVE")

    timing = author.show("timing")
    author.trigger("mark_cycles")
    click_cell(author, timing.table, timing.table.selected_row - 1, 0)
    assert timing.table.rows[timing.table.selected_row][1:5] == (75, 225, "3+74", "-77")
    assert timing.facts.text == "Frame 82: 263 lines · 75 since WSYNC · 77 before the mark"


def test_the_disassembly_shows_the_cycles_taken(author):
    author.context.do(lambda it: it.run_to("Place.delay"))
    code = author.show("disassembly").code
    assert [code.taken[line.address] for line in code.lines if line.mnemonic == "BCS"] == ["2-3"]


def test_the_source_and_its_breakpoints_follow_a_rebuild(author, tmp_path):
    panel, call = author.show("source"), number_of("jsr Place")
    panel.code.breakpoint_toggled.emit(call)
    (tmp_path / "jitter.asm").write_text("\n".join([*LINES[: call - 2], " nop", *LINES[call - 2 :], ""]))
    assemble(tmp_path)
    author.trigger("reload")
    assert (panel.code.stops, panel.code.lines[call - 2]) == ({call + 1: True}, " nop")


def test_a_listing_that_is_loaded_as_symbols_brings_its_source(author, tmp_path):
    listing = (tmp_path / "jitter.lst").rename(tmp_path / "elsewhere.lst")
    author.open(tmp_path / "jitter.bin")
    panel = author.show("source")
    assert panel.why_empty.text().startswith("There is no listing")
    author.window.documents.load_symbols(str(listing))
    author.settle()
    assert panel.code.lines == LINES
