from dataclasses import replace

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.debugger.annotation.program import ByteKind
from tests.support.assembler import cartridge
from tests.support.banked import banked
from workbench.cli import main

PROGRAM = cartridge(
    setup="LDA init | STA $90 | LDA #<sprite | STA $92 | LDA #>sprite | STA $93",
    logic="""
        INC $80
        LDY #1 | LDA ($92),Y | AND mask | STA $94 | LDX $94 | STX GRP0   ; By a pointer, a mask and a cell.
        LDA colour | STA COLUBK
        LDA $80 | AND #3 | TAX | LDA speeds,X | CLC | ADC #1 | STA PF1 | STA $A0,X
        LDA SWCHA | BMI idle | LDA secret | STA GRP1 | DEC $85
        idle: LDA #>handler | STA $97 | LDA $80 | AND #0 | ORA #<handler | STA $96 | JSR dispatch
    """,
    data="""
        .org $F800 | sprite: .byte $18, $3C
        .org $F840 | mask: .byte $F0 | colour: .byte $1E | init: .byte 9 | secret: .byte $81
        speeds: .byte 1, 2, 3, 4
        .org $F900 | dispatch: JMP ($96)
        .org $F910 | handler: LDA $88 | BEQ done | DEC $89 | done: RTS
        .org $FA00 | DEC $85 | RTS
    """,
)
BANKED = banked(["LDA $FFF8", "LDA $FFF9"], work="LDA $F600 | STA GRP0", data=b"\x5a")


@pytest.fixture
def game():
    debugger = wb.Debugger(PROGRAM)
    debugger.run(5)
    return debugger


def kinds(debugger, *addresses):
    coverage = debugger.annotations.coverage()
    return [ByteKind(coverage[address & 0xFFF]).name.lower() for address in addresses]


def uses(debugger, place, bank=None):
    return {(each.kind, each.line.text, each.seen) for each in debugger.annotations.references(place, bank)}


def reopened(debugger, path):
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), path, embed_rom=True)
    return wb.load_session(path).debugger()


def test_coverage_follows_bytes_to_the_screen(game):
    assert kinds(game, 0xF801, 0xF840, 0xF841) == ["graphics", "graphics", "colours"]
    assert kinds(game, 0xF842, 0xF844, 0xF847) == ["data"] * 3  # Start-up reads one; a sum is no copy.
    assert kinds(game, 0xF800, 0xFA00) == ["unknown"] * 2
    assert game.disassemble(0xF000, before=0)[0].executed


def test_code_is_followed_from_what_only_play_reaches(game):
    lines = game.disassemble(0xF910, before=0, after=3)
    assert [(line.kind, line.executed) for line in lines] == [(1, True), (1, True), (1, False), (1, True)]


def test_coverage_holds_every_branch_and_outlasts_its_removal(game):
    assert kinds(game, 0xF843) == ["data"]
    game.seek(2), game.run(1, wb.Action.RIGHT), game.switch_to(game.timeline.branches[0])
    assert kinds(game, 0xF843) == ["graphics"]
    game.undo()
    assert (len(game.timeline.branches), kinds(game, 0xF843)) == (1, ["graphics"])


@pytest.mark.parametrize("traced", [True, False])
def test_all_of_it_survives_reopening(game, tmp_path, traced):
    game.run(1, wb.Action.RIGHT), game.mark_saved()
    if traced:
        game.annotations.coverage()
    assert not game.unsaved
    for change in (
        lambda it: it.label(0xF910, "Handler é"),
        lambda it: it.comment(0xF910, "two\nlines \0"),
        lambda it: it.mark(0xFA00, 0xFA02, "code"),
    ):
        game.mark_saved(), change(game.annotations)
        assert game.unsaved
    again = reopened(game, tmp_path / "s.h5")
    assert again.annotations.gathered.gather(0) == traced
    assert np.array_equal(again.annotations.coverage(), game.annotations.coverage())
    assert again.disassemble("handler_é", before=0) == game.disassemble(0xF910, before=0)
    assert not again.unsaved


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("labels.json", '[[-1, "a", 61440]]', "ROM offset"),
        ("labels.json", '[[1, "a", 61441], [2, "a", 61442]]', "twice"),
        ("comments.json", "[[1, 2]]", "comments"),
        ("marks.json", '[[5, 2, "code"]]', "marked range"),
        ("marks.json", '[[1, 2, "music"]]', "music"),
        ("sightings", 3, "sightings"),
    ],
)
def test_damaged_annotations_are_refused(game, tmp_path, name, value, words):
    reopened(game, tmp_path / "s.h5")
    with h5py.File(tmp_path / "s.h5", "r+") as file:
        file["play"].attrs[name] = value
    with pytest.raises(wb.WorkbenchError, match=words):
        wb.load_session(tmp_path / "s.h5")


def test_marks_override_coverage_and_can_be_taken_back(game):
    found, notes = game.annotations.coverage(), game.annotations
    (
        notes.mark(0xF910, 0xF916, "graphics"),
        notes.mark(0xF912, 0xF913, "data"),
        notes.mark(0xFA00, 0xFA00, "code"),
    )
    texts = [line.text for line in game.disassemble(0xF911, before=0, after=1)]
    assert texts == [".byte %10001000", ".byte $F0"]
    assert kinds(game, 0xF914, 0xFA02) == ["graphics", "code"]
    notes.mark(0xF000, 0xFFFF, None)
    assert (notes.marks, notes.coverage().tolist()) == ((), found.tolist())
    for bad in ((0xF005, 0xF001, "data"), (0xF000, 0xF001, "music"), (0x80, 0x81, "data")):
        with pytest.raises(wb.WorkbenchError):
            notes.mark(*bad)


def test_a_patch_outdates_what_was_seen_of_its_bytes(game):
    assert ("read", "LDA $88", True) in uses(game, "$88")
    game.patch_rom(0x911, 0x8A)
    assert not {use for use in uses(game, "$88") if use[0] == "read"}
    assert ("read", "LDA $8A", False) in uses(game, "$8A")


def test_references_come_from_play_and_from_the_code(game):
    assert ("write", "STA $A0,X", True) in uses(game, "$A2")
    assert uses(game, 0xF801) == {("read", "LDA ($92),Y", True), ("draw", "STX GRP0", True)}
    assert uses(game, 0xF900) == {("call", "JSR $F900", True)}
    assert uses(game, 0xF910) == {("jump", "JMP ($0096)", True)}
    assert uses(game, 0xF916) == {("jump", "BEQ $F916", True)}
    assert {("read", "DEC $89", False), ("write", "DEC $89", False)} <= uses(game, "$89")
    assert ("read", "LDA ($92),Y", True) in uses(game, "$93")
    assert ("write", "STA GRP1", False) in uses(game, "GRP1")
    assert uses(game, "SWCHA") == {("read", "LDA SWCHA", True)}


def test_search(game):
    game.names.rename("$85", "lives"), game.annotations.label(0xF844, "Speeds")

    def found(pattern):
        return [line.text for line in game.annotations.find(pattern)]

    assert [line.kind for line in game.annotations.find("dec lives")] == [ByteKind.CODE, ByteKind.UNKNOWN]
    assert found("st? GRP*") == ["STX GRP0", "STA GRP1"]
    assert found("* speeds") == found("lda spe*,x") == ["LDA Speeds,X"]
    assert found("ldy #1; lda (*),y") == ["LDY #$01"]
    assert found("lda speeds,y") == []
    assert [line.address for line in game.annotations.find("f0 1? ?? 81")] == [0xF840]
    assert found("$01,$02 0304") == [".byte $01,$02,$03,$04"]
    for bad in ("", ";", "ldq #1", "dec nothing", "lda #300", "A9 0", None):
        with pytest.raises(wb.WorkbenchError):
            game.annotations.find(bad)


def test_each_bank_has_its_own_labels_and_references():
    game = wb.Debugger(BANKED)
    game.run(4)
    for bank in (0, 1):
        game.annotations.label(0xF103, f"Main{bank}", bank)
        game.annotations.label(0xF600, f"Shape{bank}", bank)
    for bank in (0, 1):
        game.run_to(f"main{bank}")
        lines = game.disassemble(before=0, after=2)
        assert (lines[0].bank, lines[0].label, lines[2].text) == (bank, f"Main{bank}", f"LDA Shape{bank}")
        assert {each.line.bank for each in game.annotations.references(f"Shape{bank}")} == {bank}
        assert [line.bank for line in game.annotations.find(f"lda Shape{bank}")] == [bank]
    assert game.breakpoints.break_at("Main0+2").bank == 0
    assert [each.line.bank for each in game.annotations.references(0xFFF9)] == [0]


def test_no_name_is_given_twice(tmp_path):
    game = wb.Debugger("rally")
    game.annotations.label(0xF001, "Here")
    for name in ("ball_x", "Ball X", "here", "MoveBall"):
        with pytest.raises(wb.WorkbenchError, match="already called"):
            game.names.rename(100, name)
        with pytest.raises(wb.WorkbenchError, match="already called"):
            game.annotations.label(0xF002, name)
    for name in ("F000", "12", "wsync"):
        with pytest.raises(wb.WorkbenchError, match="cannot be a label"):
            game.annotations.label(0xF002, name)
    game.names.rename(100, "later")
    (tmp_path / "game.sym").write_text("later 0085")
    game.names.load_symbols(tmp_path / "game.sym")
    assert game.names.cells() == {100: "later"}
    game.names.known = {1: "score", 2: "score"}
    with pytest.raises(wb.WorkbenchError, match="several cells"):
        game.poke("score", 1)


def test_exported_symbols_load_again_with_their_banks(tmp_path):
    game, again = wb.Debugger(BANKED), wb.Debugger(BANKED)
    game.annotations.label(0xF103, "main loop", 0), game.annotations.label(0xF103, "Other", 1)
    game.names.rename("$F0", "LIVES")
    game.export_symbols(tmp_path / "game.sym")
    again.names.load_symbols(tmp_path / "game.sym")
    assert dict(again.names.symbols) == {"LIVES": 0xF0, "main_loop": 0xF103, "Other": 0xF103}
    assert again.names.symbols.banks == {"main_loop": 0, "Other": 1}
    with pytest.raises(wb.WorkbenchError, match="bank 1"):
        wb.Debugger(PROGRAM).names.load_symbols(tmp_path / "game.sym")


def test_exported_symbols_keep_the_programs_own(tmp_path):
    game, again = wb.Debugger("rally"), wb.Debugger("rally")
    game.export_symbols(tmp_path / "game.sym"), again.names.load_symbols(tmp_path / "game.sym")
    assert again.names.cells() == game.names.cells()
    assert again.names.symbols.constants == game.names.symbols.constants
    assert again.disassemble(0xF000, after=400) == game.disassemble(0xF000, after=400)


def test_annotations_follow_their_code_into_a_new_build(tmp_path):
    def build(start):
        (tmp_path / "game.bin").write_bytes(cartridge(logic=f"JSR {start}", data=f".org {start} | INX | RTS"))
        (tmp_path / "game.sym").write_text(f"Work {start:04x}")

    build(0xF800)
    game = wb.Debugger(tmp_path / "game.bin")
    game.run(2), game.annotations.label("Work+1", "Done"), game.annotations.comment("Done", "Back")
    build(0xF820), game.reload()
    line = game.disassemble("Done", before=0)[0]
    assert (line.address, line.text, line.comment, line.executed) == (0xF821, "RTS", "Back", True)
    assert kinds(game, 0xF800) == ["unknown"]


def test_a_pixels_story_gives_rom_bytes_by_address(game):
    story = str(wb.why_pixel(wb.Task(game.console, [0, 0]), 80, 100))
    assert "from ROM $F841" in story
    assert "ROM $0" not in story


def test_record_writes_a_source_and_spares_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["record", "rally", "--frames", "2", "--out", "play.h5"]
    assert [main([*command, "--source", "game.asm"]) for _ in range(2)] == [0, 2]
    assert "jsr MoveBall" in (tmp_path / "game.asm").read_text()
    game = wb.load_session("play.h5").debugger()
    game.annotations.comment(0xF000, "Mine")
    wb.save_session(replace(wb.load_session("play.h5"), play=game.export()), "play.h5")
    assert main(command) == 2
