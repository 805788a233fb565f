import shutil
import subprocess
from dataclasses import replace

import pytest

import workbench as wb
from core.vcs.debugger.play import names_for
from core.vcs.debugger.symbols.symbols import read_symbols
from resources.cartridges import cartridge_file, cartridge_ids
from workbench.figure.choosing import names_of, open_target

needs_dasm = pytest.mark.skipif(shutil.which("dasm") is None, reason="dasm is not installed")
either_file = pytest.mark.parametrize("suffix", [".sym", ".lst"])

HEADER = """ processor 6502
VSYNC = 0
WSYNC = 2
COLUBK = 9
TITLE = "A game; by me"
 mac CLEAR
 ldx #$FF
 txs
 lda #0
.clear sta 0,x
 dex
 bne .clear
 endm
 mac FRAME
 lda #2
 sta VSYNC
 sta WSYNC
 sta WSYNC
 sta WSYNC
 lda #0
 sta VSYNC
 ldx #255
.line sta WSYNC
 dex
 bne .line
 endm
"""


@pytest.fixture
def build(tmp_path):
    """Assembles statements parted by "|", with labels ending in ":", and keeps one file beside the ROM."""

    def make(source, suffix=".sym", options=()):
        lines = [line.strip() for line in source.replace("\n", "|").split("|")]
        lines = [line if ":" in line or " = " in line else f" {line}" for line in lines]
        (tmp_path / "header.h").write_text(HEADER)
        (tmp_path / "game.asm").write_text("\n".join([' include "header.h"', *lines, ""]))
        beside = f"-{suffix[1].lower()}game{suffix}"
        command = ["dasm", "game.asm", "-f3", "-ogame.bin", beside, *options]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / "game.bin"

    return make


def program(declared, logic, data=""):
    return f"""seg.u ram | org $80 | {declared} | seg code | org $F000
        Start: CLEAR | Loop: {logic} | FRAME | jmp Loop | {data} | org $FFFC | .word Start, Start"""


GAME = program(
    "playerX: ds 1 | LIVES: ds 1 | skyBlue = $9E", "inc playerX | dec LIVES | lda #skyBlue | sta COLUBK"
)
CELLS = {
    "capitals and constants": (GAME, {0: "playerX", 1: "LIVES"}),
    "equates": (
        program("X_POS = $80 | Y_POS = $81 | SPARE = $82 | blue = $84", "inc X_POS | inc Y_POS | lda #blue"),
        {0: "X_POS", 1: "Y_POS", 2: "SPARE"},
    ),
    "an unused variable among capitals": (
        program("LIVES: ds 1 | spare: ds 1", "dec LIVES"),
        {0: "LIVES", 1: "spare"},
    ),
    "a constant equal to a variable": (
        program("score: ds 1 | lives: ds 1 | BLUE = $80 | TALL = 8", "inc score | inc lives | lda #BLUE"),
        {0: "score", 1: "lives"},
    ),
    "a row reached by index": (
        program("x0: ds 1 | x1: ds 1 | x2: ds 1", "ldx #2 | .next: inc x0,x | dex | bpl .next | lda #$81"),
        {0: "x0", 1: "x1", 2: "x2"},
    ),
    "a constant within an array": (
        program("rows: ds 8 | blue = $84", "ldx #7 | .next: inc rows,x | dex | bpl .next | lda #blue"),
        {0: "rows"},
    ),
    "a pointer's high byte": (
        program(
            "shape: ds 2 | tuneLo: ds 1 | tuneHi: ds 1 | blue = $81",
            "lda #$F0 | sta shape+1 | sta tuneHi | lda (shape),y | lda (tuneLo),y | lda #blue | lda #$83",
        ),
        {0: "shape", 2: "tuneLo", 3: "tuneHi"},
    ),
    "an address passed in a register": (
        program("other: ds 9 | ball: ds 1", "inc other | ldx #ball | inc 0,x"),
        {0: "other", 9: "ball"},
    ),
    "RAM cleared in every frame": (
        program("count: ds 1 | blue = $9E", "CLEAR | inc count | lda #blue"),
        {0: "count"},
    ),
    "code behind a table of jumps": (
        program("count: ds 9 | rare: ds 1", "inc count | lda #$89", ".word Seldom | Seldom: inc rare | rts"),
        {0: "count", 9: "rare"},
    ),
    "batari Basic": (
        program(
            """player0x = $80 | missile1y = $88 | var0 = $A4 | playfield = $A4 | A = $D4 | a = $D4 | b = $D5
            c = $D6 | hero_x = a | wave = var0 | TIMER = b | speed = missile1y | _blue = $80""",
            "inc hero_x | inc TIMER | inc c | inc speed | inc player0x | lda playfield,x | lda #_blue",
        ),
        {0: "player0x", 8: "speed", 36: "wave", 84: "hero_x", 85: "TIMER", 86: "c"},
    ),
}
LATER_BYTES = {
    "a constant within an array": {n: f"rows+{n}" for n in range(1, 8)},
    "a pointer's high byte": {1: "shape+1"},
    "an address passed in a register": {n: f"other+{n}" for n in range(1, 9)},
    "code behind a table of jumps": {n: f"count+{n}" for n in range(1, 9)},
}


@needs_dasm
@pytest.mark.parametrize(("suffix", "options"), [(".sym", []), (".SYM", ["-T1"]), (".Lst", [])])
@pytest.mark.parametrize("case", CELLS)
def test_cells_have_the_names_that_the_author_gave_them(build, case, suffix, options):
    source, cells = CELLS[case]
    later = LATER_BYTES.get(case, {}) if suffix == ".Lst" else {}
    assert wb.Debugger(build(source, suffix, options)).names.cells() == cells | later


@needs_dasm
@either_file
def test_a_constant_is_a_number_and_no_cell(build, suffix):
    game = wb.Debugger(build(GAME, suffix))
    assert game.breakpoints.watch("COLUBK", "write", "value == skyBlue").resolved == "value == 158"
    assert game.run(1).message.endswith("wrote $9E (158)")
    with pytest.raises(wb.WorkbenchError, match=r"is a constant.*write \$9E"):
        game.poke("skyBlue", 0)


@needs_dasm
@either_file
def test_macros_locals_and_skipped_code(build, suffix):
    data = (
        'if 0 | Skipped: nop | endif | Text: .byte "a; b" | Wait: subroutine | 1$: dex | bne 1$ | .out: rts'
    )
    symbols = wb.Debugger(build(program("count: ds 1", "jsr Wait", data), suffix)).names.symbols
    labels = {name: at - 0xF000 for name, at in symbols.items() if at > 0xFF}
    assert labels == {
        "Start": 0,
        "Start.clear": 5,
        "Loop": 10,
        "Loop.line": 29,
        "Text": 37,
        "Wait": 41,
        "Wait.1$": 41,
        "Wait.out": 44,
    }


def two_banks(first, second, padding=""):
    return f"""FIRST = {first} | HOT = $1FF9
        org 0 | rorg FIRST + 0 | Start0: CLEAR | Leave0: lda HOT | jmp Work0
        Work0: inc $80 | FRAME | jmp Leave0 | org $FFC | rorg {first} + $FFC | .word Start0, Start0
        org $1000 | rorg {second} | Start1: CLEAR | Leave1: lda $1FF8 | jmp Work1
        {padding} | Work1: inc $81 | jmp Leave1 | org $1FFC | rorg {second} + $FFC | .word Start1, Start1"""


@needs_dasm
@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".sym", two_banks("$D000", "$F000")),
        (".sym", two_banks("$F000", "$D000")),
        (".sym", two_banks("$1000", "$3000")),
        (".sym", two_banks("$F000", "$F000", "nop | nop")),
        (".lst", two_banks("$D000", "$F000")),
        (".lst", two_banks("$F000", "$F000")),
    ],
    ids=range(6),
)
def test_a_label_belongs_to_its_bank(build, suffix, source):
    game = wb.Debugger(build(source, suffix))
    assert game.breakpoints.break_at("Work1").bank == 1
    for _ in range(2):
        assert game.run(3).message.startswith("At Work1 ")
        assert game.disassemble(before=0)[0][1:4] == (1, b"\xe6\x81", "Work1")
    game.breakpoints.clear()
    assert game.run_to("Work0") is None
    assert game.disassemble(before=0)[0][1:4] == (0, b"\xe6\x80", "Work0")
    assert game.disassemble("Work1", before=0)[0].text == "INC $81"


@needs_dasm
def test_a_label_that_fits_two_banks_stops_in_both_and_is_never_claimed(build, tmp_path):
    first = wb.Debugger(build(two_banks("$F000", "$F000")))
    (notice,) = first.names.symbols.notices
    assert "does not tell the bank" in notice
    assert "dasm -l" in notice
    wb.save_session(wb.Session(first.rom, play=first.export()), tmp_path / "a.h5")
    for game in (first, wb.load_session(tmp_path / "a.h5").debugger()):
        assert game.breakpoints.break_at("Work1").bank is None
        hint = "(a label of unknown bank may be here; a listing, from dasm -l, would tell)"
        assert {game.run(3).message for _ in range(2)} == {f"At $F010 in bank {n} {hint}" for n in (0, 1)}
        assert not any("Work" in line.label + line.text for line in game.disassemble())


@needs_dasm
def test_a_jump_to_a_label_outweighs_other_code_that_fits_it(build):
    source = two_banks("$F000", "$F000", "nop | nop").replace("Work0: inc $80", "Work0: beq *+2")
    assert wb.Debugger(build(source)).breakpoints.break_at("Work1").bank == 1


ROUTINES = ("Start", "Kernel", "Logic", "Sound")
STUBS = {
    "jumps": "bit $1FF6 + {bank} | jmp {name}",
    "indexed": "ldx #{bank} | lda $1FF6,x | jmp {name}",
    "returns": "lda #>({name}-1) | pha | lda #<({name}-1) | pha | ldx #{bank} + 1 | lda $1FF5,x | rts",
}


def four_banks(origins, stub="jumps"):
    """F6SC, with a routine at $x100 of each bank. Each goes on to the next through a stub in every bank."""
    source = "SC_WRITE = $F000 | SC_READ = $F080 | " + " | ".join(
        f"Go{n} = $FFB0 + 16 * {n}" for n in range(4)
    )
    work = ("lda #1 | sta SC_WRITE | lda SC_READ", "FRAME", "inc $81", "dec $82")
    for bank, origin in enumerate(origins):

        def at(offset, bank=bank, origin=origin):
            return f"| org {bank * 0x1000 + offset} | rorg {origin + offset} |"

        source += (
            f"{at(0)} ds 256, 0 | {ROUTINES[bank]}: {work[bank]} | lda Table{bank} | jmp Go{(bank + 1) % 4}"
        )
        source += f"{at(0x200)} Table{bank}: .byte {bank + 10}"
        for to, name in enumerate(ROUTINES):
            source += at(0xFB0 + 16 * to) + STUBS[stub].format(bank=to, name=name)
        source += f"{at(0xFFC)} .word Go0, Go0"
    return source


@needs_dasm
@either_file
@pytest.mark.parametrize("stub", STUBS)
@pytest.mark.parametrize("origins", [(0xF000, 0x3000, 0x5000, 0x7000), (0xD000, 0xB000, 0xF000, 0x9000)])
def test_stubs_that_every_bank_calls_by_an_equate_mislead_no_label(build, suffix, stub, origins):
    game = wb.Debugger(build(four_banks(origins, stub), suffix))
    points = game.breakpoints
    assert (game.rom.scheme, game.names.symbols.notices) == ("F6SC", ())
    for bank, name in enumerate(ROUTINES):
        assert points.break_at(name).bank == bank
        assert {game.run(3).message for _ in range(2)} == {
            f"At {name} ${origins[bank] + 0x100:X} in bank {bank}"
        }
        points.clear()
        assert points.break_at(go := f"Go{(bank + 1) % 4}").bank is None
        assert game.run(3).message == f"At {go} ${game.names.address(go):X} in bank {bank}"
        points.clear()
        points.watch(f"Table{bank}", "read")
        assert all(game.run(3).message.endswith(f"({bank + 10})") for _ in range(2))
        points.clear()
        assert game.names.of_operand(0xF080, False, bank) == "SC_READ"


@needs_dasm
@pytest.mark.parametrize("stub", STUBS)
@pytest.mark.parametrize("origins", [(0xF000,) * 4, (0xF000, 0xF000, 0x5000, 0x7000), (0x1000, 0x3000) * 2])
def test_no_bank_is_inferred_that_the_listing_denies(build, stub, origins):
    listed = wb.Debugger(rom := build(four_banks(origins, stub), ".lst")).names.symbols
    inferred = read_symbols(build(four_banks(origins, stub)).with_suffix(".sym"), wb.load_rom(rom))
    for name, bank in listed.banks.items():
        assert "." in name or name in inferred.unplaced or inferred.banks[name] == bank
    local = {(inferred[name], bank) for name, bank in inferred.banks.items() if "." in name}
    assert local == {(listed["Kernel.line"], 1)}
    assert "Kernel" in inferred.unplaced
    assert not listed.unplaced


@needs_dasm
def test_an_equate_in_a_listing_has_the_bank_of_its_label(build):
    source = two_banks("$F000", "$F000").replace("inc $81", "inc $81 | Back = * - 2 | Next = Work0 + 2")
    banks = wb.Debugger(build(source, ".lst")).names.symbols.banks
    assert (banks["Back"], banks["Next"]) == (1, 0)


@needs_dasm
def test_a_stop_by_number_names_the_label_of_the_bank_that_it_is_in(build):
    game = wb.Debugger(build(two_banks("$D000", "$F000")))
    game.breakpoints.break_at(0xF010)
    assert {game.run(3).message, game.run(3).message} == {
        "At Work0 $D010 in bank 0",
        "At Work1 $F010 in bank 1",
    }


@needs_dasm
@either_file
@pytest.mark.parametrize(("origin", "size", "runs_at"), [(0xF000, 0x800, 0xF800), (0x1000, 0x1000, 0xF000)])
def test_a_label_names_its_mirrors_and_a_constant_does_not(build, suffix, origin, size, runs_at):
    source = f"""SPEED = $3002 | org {origin} | Start: CLEAR | Loop: lda #>SPEED | FRAME | beq Loop
        org {origin + size - 4} | .word {runs_at}, {runs_at}"""
    game = wb.Debugger(build(source, suffix))
    assert game.run_to("Loop") is None
    lines = game.disassemble(before=6, after=12)
    assert [(line.address - runs_at, line.label) for line in lines[:7] if line.label] == [
        (0, "Start"),
        (5, "Start.clear"),
        (10, "Loop"),
    ]
    assert lines[-1].text == "BEQ Loop"


@needs_dasm
def test_the_listing_of_another_build_is_refused(build):
    build(GAME, ".lst")
    rom = build(GAME.replace("Start:", "nop | Start:"))
    with pytest.raises(wb.WorkbenchError, match="another build"):
        wb.Debugger(rom).names.load_symbols(rom.with_suffix(".lst"))


@needs_dasm
def test_a_listing_that_fits_comes_before_the_symbols(build):
    data = 'N: set 5 | align 8 | ds 9 | ds 2, 7 | hex 0102030405 | .byte "text"'
    data += " | repeat 2 | nop | repend | echo N"
    source = program("count: ds 1", "inc count", data)
    build(source)
    symbols = wb.Debugger(build(source, ".lst")).names.symbols
    assert (symbols.file.name, symbols.notices) == ("game.lst", ())


@needs_dasm
@pytest.mark.parametrize(
    ("change", "notice"),
    [
        (("$9E", "$9C"), "in 1 of its lines, so it was not used"),
        (("Start:", "nop | Start:"), "another build"),
    ],
)
def test_a_stale_listing_gives_way_to_the_symbols(build, change, notice):
    build(GAME, ".lst")
    symbols = wb.Debugger(build(GAME.replace(*change))).names.symbols
    assert symbols.file.name == "game.sym"
    assert [notice in each for each in symbols.notices] == [True]


@needs_dasm
def test_the_listing_of_a_patched_rom_is_used_with_a_notice(build):
    rom = build(GAME, ".lst")
    rom.write_bytes(rom.read_bytes().replace(b"\xa9\x9e", b"\xa9\x9c"))
    for symbols in (wb.Debugger(rom).names.symbols, read_symbols(rom.with_suffix(".lst"), wb.load_rom(rom))):
        assert symbols["playerX"] == 0x80
        assert symbols.notices[0].endswith("in 1 of its lines, so its names may be out of date.")


@needs_dasm
def test_a_listing_from_before_a_renaming_is_noticed(build):
    build(GAME, ".lst")
    (notice,) = wb.Debugger(build(GAME.replace("playerX", "heroX"))).names.symbols.notices
    assert "lacks, such as heroX" in notice


SCORE = program("SCORE: ds 3 | lives: ds 1 | BLUE = $9C", "inc SCORE+2 | lda #BLUE | inc SCORE | inc lives")


@needs_dasm
@either_file
def test_a_name_may_have_a_number_added(build, suffix):
    game = wb.Debugger(build(SCORE, suffix))
    names, points = game.names, game.breakpoints
    assert [names.cell(text) for text in ("SCORE+2", " score + $2 ", "SCORE+0", "lives+124")] == [
        2,
        2,
        0,
        127,
    ]
    assert (points.watch("SCORE+2").address, names.address("WSYNC+7")) == (0x82, 9)
    points.clear(), game.poke("SCORE+2", 40)
    assert points.break_when("SCORE+2 > 300").resolved == "[ 0 ] + 2 > 300"
    assert points.break_when("[SCORE+2] == 42").resolved == "[ 2 ] == 42"
    assert game.run(5)
    assert game.ram[2] == 42
    assert game.run_to("Loop+2") is None
    assert game.disassemble(before=0)[0].text == game.disassemble("Loop+2", before=0)[0].text == "LDA #$9C"
    names.rename("SCORE+1", "lives+1")
    assert names.cell("lives+1") == 1
    refusals = {
        "lives+125": "past the end of RAM",
        "Loop+4096": "past the end of its bank",
        "BLUE+1": r"is a constant.*\$9D",
        "nothing+1": "no cell",
        "SCORE+": "no cell",
    }
    for text, problem in refusals.items():
        for look_up in (names.cell, names.address):
            with pytest.raises(wb.WorkbenchError, match=problem):
                look_up(text)


@needs_dasm
def test_a_label_with_a_number_added_keeps_its_bank(build):
    game = wb.Debugger(build(two_banks("$D000", "$F000")))
    game.breakpoints.break_at("Work0+2")
    assert {game.run(3).message for _ in range(2)} == {"At $D012 in bank 0"}


@needs_dasm
def test_the_later_bytes_of_a_variable_are_shown_and_stored(build, tmp_path):
    game = wb.Debugger(build(SCORE, ".lst"))
    wb.save_session(wb.Session(game.rom, play=game.export()), tmp_path / "a.h5")
    for each in (game, wb.load_session(tmp_path / "a.h5").debugger()):
        assert each.names.cells() == {0: "SCORE", 1: "SCORE+1", 2: "SCORE+2", 3: "lives"}
        assert each.disassemble("Loop", before=0)[0].text == "INC SCORE+2"


@needs_dasm
@pytest.mark.parametrize(
    ("declared", "size"),
    [
        ("row: ds.w 3", 6),
        ("row: | ds 010, 0", 8),
        ("N = 3 | row: ds [N + 1] * 2 | org $F0 | far: ds 1", 8),
        ("row: ds 1 << 3 | N = 3 | next: ds 1", 8),
        ("row: ds 2 | ds 5", 2),
    ],
)
def test_the_size_of_a_variable(build, declared, size):
    assert wb.Debugger(build(program(declared, "inc row"), ".lst")).names.symbols.sizes == {"row": size}


@needs_dasm
def test_the_later_bytes_of_a_variable_in_the_cartridges_ram(build):
    source = "seg.u extra | org $F080 | map: ds 16 | seg code | " + four_banks(
        (0xF000, 0x3000, 0x5000, 0x7000)
    )
    names = wb.Debugger(build(source, ".lst")).names
    assert [names.of_operand(at, False, 2) for at in (0xF08F, 0x1081, 0xF090)] == ["map+15", "map+1", ""]


@needs_dasm
def test_a_local_label_of_a_listing_belongs_to_its_subroutine(build):
    data = """Draw: subroutine | CLEAR | Inner: nop | .clear: nop | .loop: nop | .n = $90 | inc .n
        Move: | subroutine | .loop: nop | .n = $91 | lda #.n | subroutine | nop | .loop: nop
        subroutine Named | .loop: nop | subroutine | Late: nop | Later: nop | .loop: nop"""
    symbols = wb.Debugger(build(program("count: ds 1", "inc count", data), ".lst")).names.symbols
    draw = symbols["Draw"]
    assert {name: at - draw for name, at in symbols.items() if "." in name and at >= draw} == {
        "Draw.clear.2": 5,
        "Draw.clear": 11,
        "Draw.loop": 12,
        "Move.loop": 15,
        "Move.loop.2": 19,
        "Named.loop": 20,
        "Late.loop": 23,
    }
    assert (symbols["Draw.n"], symbols.constants["Move.n"]) == (0x90, 0x91)


@needs_dasm
def test_the_start_up_that_the_manual_describes(build):
    """Of the 68 frames, the first ends at the program's first VSYNC."""
    source = program("frames: ds 1", "nop").replace("jmp Loop", "inc frames | jmp Loop")
    assert wb.Debugger(build(source)).ram[0] == 67


@pytest.fixture
def rom(toy, tmp_path):
    (path := tmp_path / "my [game].bin").write_bytes(toy.rom.image)
    return path


def test_vice_labels(rom):
    text = (
        "al 00F800 .Outer\nal C:0080 .FRAMES\nal 000082 .calls\nal 00F807 .@inner\nal C:f803 .Outer::back\n"
    )
    rom.with_suffix(".lbl").write_text(text)
    assert wb.Debugger(rom).names.symbols == {
        "Outer": 0xF800,
        "FRAMES": 0x80,
        "calls": 0x82,
        "Outer.inner": 0xF807,
        "Outer.back": 0xF803,
    }


@pytest.mark.parametrize(
    "text",
    [
        "Start = $F000\nlives = $80",
        "00:f000 Start",
        "1 0080\n2 0081",
        "Dear all,\nthis is\nmy face",
        "a\x1b[31m 0080",
    ],
)
def test_a_file_that_is_not_understood_is_refused_but_its_rom_opens(rom, text):
    rom.with_suffix(".sym").write_text(text)
    game = wb.Debugger(rom)
    with pytest.raises(wb.WorkbenchError, match="holds no symbols") as refusal:
        game.names.load_symbols(rom.with_suffix(".sym"))
    assert game.names.symbols == {}
    assert game.names.symbols.notices == open_target(str(rom), None).notices == (str(refusal.value),)


def test_a_bad_file_gives_way_to_the_next(rom):
    rom.with_suffix(".sym").touch(), rom.with_suffix(".LBL").write_text("al 0080 .frames")
    names = names_for(wb.load_rom(rom))
    assert (names.cells(), len(names.symbols.notices)) == ({0: "frames"}, 1)


@pytest.mark.parametrize("control", ["\x1b[31m", "\x0b", "\x1c", "\x07", "\u202e"])
def test_control_characters_become_no_name(rom, control):
    rom.with_suffix(".sym").write_text(f"frames 0080\ncalls 0082\nbad{control}name 0081\n", "utf-8")
    names = wb.Debugger(rom).names
    assert names.cells() == {0: "frames", 2: "calls"}
    assert "line 3" in names.symbols.notices[0]


def test_what_a_session_stored_beats_the_file_beside_its_rom(rom, tmp_path):
    rom.with_suffix(".sym").write_text("frames 0080")
    session = wb.record(rom, 2)
    assert not session.play.has_chosen_symbols
    wb.save_session(session, tmp_path / "a.h5")
    rom.with_suffix(".sym").write_text("stale 0080")
    session = wb.load_session(tmp_path / "a.h5", rom)
    assert session.debugger().names.cells() == names_of(session).cells() == {0: "frames"}
    assert not session.play.has_chosen_symbols


def test_the_symbols_of_a_later_build_are_not_taken(rom):
    console = wb.Console(rom)
    rom.write_bytes(cartridge_file("rally").read_bytes()), rom.with_suffix(".sym").write_text("later 0080")
    assert wb.Debugger(console).names.cells() == {}


@needs_dasm
def test_banks_and_constants_are_stored_or_else_found_again(build, tmp_path):
    game = wb.Debugger(
        build(two_banks("$D000", "$F000").replace("inc $80", "inc $80 | blue = $9E | lda #blue"))
    )
    wb.save_session(wb.Session(game.rom, play=game.export()), tmp_path / "a.h5")
    stored = wb.load_session(tmp_path / "a.h5").play
    plain = replace(stored, symbols={**stored.symbols, "blue": 0x9E})
    for symbols in (stored.symbols, wb.Debugger.from_play(plain, game.rom).names.symbols):
        assert (symbols.constants["blue"], symbols.banks["Work0"], symbols.banks["Work1"]) == (0x9E, 0, 1)


@needs_dasm
def test_a_pixel_is_traced_under_the_names_beside_the_rom(build):
    console = wb.Console(build(GAME.replace("lda #skyBlue", "lda playerX")))
    assert "LDA playerX" in str(wb.why_pixel(wb.Task(console, [0, 0]), 80, 100))


@pytest.mark.parametrize("id", cartridge_ids())
def test_our_cartridges_name_every_variable_and_label(id):
    """Their constants are the names in capitals, which tell the same without the ROM."""
    symbols = wb.Debugger(cartridge_file(id).read_bytes()).names.symbols
    assert symbols == read_symbols(cartridge_file(id, ".sym"))
    assert all(map(str.isupper, symbols.constants))
