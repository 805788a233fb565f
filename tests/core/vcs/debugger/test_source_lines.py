import shutil
import subprocess

import pytest

import workbench as wb
from core.support.errors import WorkbenchError
from core.vcs.debugger.debugger import Debugger

pytestmark = pytest.mark.skipif(not shutil.which("dasm"), reason="needs dasm")

MACROS = """\
WSYNC = 2
    mac WAIT ; X lines
.w  sta WSYNC
    dex
    bne .w
    endm
    mac LINES
    if {1} == 0
    mexit
    endif
    ldx #{1}
    WAIT
    repeat 2
    nop
    repend
    endm
"""
FAR = "Far inc $81 ; caf\xe9\n    jsr Near\n    jmp Back\nNear iny\n    rts\n"
GAME = """\
    processor 6502
    include "lib/macros.h"
    org $0000
    rorg $D000
Start ldx #$FF
    txs
Frame lda #2
    sta 0
    LINES 0
    LINES 3
    stx 0
    repeat 3
    inc $80 ; thrice
    repend
    if 0
    brk
    endif
    LINES 200
    jmp Leave
    org $0FE0
    rorg $DFE0
Leave bit $1FF9
    .byte 0, 0, 0, 0, 0, 0
    jmp Frame
    org $0FFC
    rorg $DFFC
    .word Start, Start
    org $1000
    rorg $F000
    include "far.asm"
    org $1FE3
    rorg $FFE3
    jmp Far
Back bit $1FF8
    org $1FF0
    rorg $FFF0
Boot jmp Back
    org $1FFC
    rorg $FFFC
    .word Boot, Boot
"""


def build(folder, game=GAME, newline="\n"):
    (folder / "lib").mkdir(exist_ok=True)
    for name, text in (("game.asm", game), ("lib/macros.h", MACROS), ("far.asm", FAR)):
        (folder / name).write_text(text, encoding="latin-1", newline=newline)
    subprocess.run(
        ["dasm", "game.asm", "-f3", "-ogame.bin", "-lgame.lst"], cwd=folder, check=True, capture_output=True
    )
    return folder / "game.bin"


def walk(debugger, steps, **how):
    return [(debugger.step_line(**how), str(debugger.source.line))[1] for _ in range(steps)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("with_files", [True, False])
def test_stepping_follows_the_authors_lines(tmp_path, newline, with_files):
    rom = build(tmp_path, newline=newline)
    listing = rom.with_suffix(".lst")
    listing.write_bytes(listing.read_bytes().replace(b"\r", b"").replace(b"\n", newline.encode()))
    if not with_files:
        (tmp_path / "game.asm").unlink()
    debugger = Debugger(rom)
    assert (debugger.source.notices, list(debugger.source.files)) == (
        [],
        ["game.asm", "lib/macros.h", "far.asm"],
    )
    assert debugger.source.files["game.asm"][12].split() == ["inc", "$80", ";", "thrice"]
    debugger.run_to("GAME.ASM:7")
    lines = [8, 10, 11, 13, 13, 13, 18, 19, 22, 33]
    assert walk(debugger, 10) == [f"game.asm:{number}" for number in lines]
    assert walk(debugger, 3, over=True) == ["far.asm:1", "far.asm:2", "far.asm:3"]
    debugger.run_to("far.asm:2")
    assert walk(debugger, 1) == ["far.asm:4"]


@pytest.mark.parametrize(
    ("place", "hits"),
    [
        ("game.asm:12", 3),
        ("game.asm:10", 1),
        ("macros.h:3", 203),
        ("macros.h:12", 2),
        ("macros.h:14", 4),
        ("far.asm:1", 1),
    ],
)
def test_a_line_breaks_wherever_it_was_assembled(tmp_path, place, hits):
    debugger = Debugger(build(tmp_path))
    point = debugger.breakpoints.break_at(place, log="x")
    debugger.run(2)
    assert debugger.breakpoints.hits(point) == 2 * hits


@pytest.mark.parametrize(
    ("place", "problem"),
    [
        ("game.asm:99", "has no line 99"),
        ("game.asm:39", "no code from"),
        ("gam.asm:3", "did you mean 'game.asm'"),
    ],
)
def test_a_bad_line_is_refused(tmp_path, place, problem):
    with pytest.raises(WorkbenchError, match=problem):
        Debugger(build(tmp_path)).breakpoints.break_at(place)


def test_a_source_that_was_edited_since_is_not_shown(tmp_path):
    rom = build(tmp_path)
    (tmp_path / "game.asm").write_text("; New.\n" + GAME)
    source = Debugger(rom).source
    assert source.notices == ["game.asm has changed since this build, so the listing's copy is shown."]
    assert source.files["game.asm"][4].split() == ["Start", "ldx", "#$FF"]


def test_a_stale_listing_says_so(tmp_path):
    old = build(tmp_path).with_suffix(".lst").read_bytes()
    rom = build(tmp_path, GAME.replace("LINES 200", "LINES 201"))
    rom.with_suffix(".lst").write_bytes(old)
    assert "differs from the ROM in 1 of its lines" in Debugger(rom).source.notices[0]
    build(tmp_path, GAME.replace("txs", "txs\n    nop")).with_suffix(".lst").write_bytes(old)
    with pytest.raises(WorkbenchError, match="listing of another build"):
        Debugger(rom).step_line()
    with pytest.raises(WorkbenchError, match="no listing"):
        Debugger("pong").step_line()


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("    txs\n", "    txs\n    ; Twice.\n    stx 0\n", 13),
        ("    stx 0\n", "    stx.w 0\n", 11),
        ("    stx 0\n", "    nop\n    stx 0\n", 12),
        ("    stx 0\n", "", None),
    ],
)
def test_a_line_breakpoint_survives_a_rebuild(tmp_path, old, new, line):
    debugger = Debugger(build(tmp_path))
    debugger.breakpoints.break_at("game.asm:11")
    build(tmp_path, GAME.replace(old, new))
    debugger.reload()
    (point,) = debugger.breakpoints
    if line:
        assert debugger.run(2).message == f"At game.asm:{line}"
        assert debugger.disassemble(before=0)[0].mnemonic == "STX"
    else:
        assert (point.enabled, debugger.breakpoints.describe(point)) == (
            False,
            "At game.asm:11 (a line that is gone)",
        )


def test_a_chosen_listing_and_its_breakpoints_are_saved(tmp_path):
    rom = build(tmp_path)
    listing = rom.with_suffix(".lst").rename(tmp_path / "lib" / "other.txt")
    debugger = Debugger(rom)
    debugger.source.load(listing)
    debugger.breakpoints.break_at("far.asm:2")
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "game.h5")
    assert wb.load_session(tmp_path / "game.h5").debugger().run(2).message == "At far.asm:2"
    listing.unlink()
    stop = wb.load_session(tmp_path / "game.h5").debugger().run(2)
    assert stop.message == "At far.asm:2 (with no listing, so at $F002 as before)"
