"""From the screen to the ROM and back, the TIA in words, and pokes of cartridge RAM."""

import numpy as np
import pytest

import workbench as wb
from core.vcs.debugger.cartridge_ram import ram_pages
from core.vcs.debugger.tia_words import in_words
from tests.core.vcs.test_schemes import CASES, COPY, WITH_RAM, console_of
from tests.support.assembler import cartridge

PICTURE = "#....... ##...... #.#..... ........ #..#.... #####..#"
TABLE = 0x800
BYTES = ", ".join(f"%{row}" for row in reversed(PICTURE.replace("#", "1").replace(".", "0").split()))
COPYING = "LDX #5 | fill: LDA table,X | STA $90,X | DEX | BPL fill"
WAYS = {
    "from the ROM": {"read": "LDA table,Y"},
    "masked": {"read": "LDA #$FF | AND table,Y | AND #$FF | TAX | TXA"},
    "through RAM": {"logic": COPYING},
    "copied once": {"logic": f"INC $80 | LDA $80 | CMP #75 | BNE done | {COPYING} | done:"},
    "copied at power-on": {"setup": COPYING},
    "delayed": {"read": "LDA table,Y", "setup": "LDA #1 | STA VDELP0"},
    "reflected": {"read": "LDA table,Y", "setup": "LDA #8 | STA REFP0"},
}


def game(read="LDA $90,Y", logic="", setup=""):
    """One sprite, stored upside down, with two scanlines to a row."""
    kernel = f"""
        LDA #$1E | STA COLUP0 | STA WSYNC | NOP | NOP | LDX #6 | wait: DEX | BNE wait | STA RESP0 | LDY #5
        line: {read} | STA WSYNC | STA GRP0 | STA GRP1 | STA WSYNC | DEY | BPL line
        STA WSYNC | LDA #0 | STA GRP0 | STA GRP1 | STA GRP0
    """
    debugger = wb.Debugger(cartridge(logic, kernel, setup, f".org $F800 | table: .byte {BYTES}"))
    debugger.run(40)
    return debugger


def corner(debugger):
    rows, columns = np.nonzero(debugger.objects == 0)
    return columns.min(), rows.min()


def drawn(debugger, x, y):
    return debugger.screen[y : y + 12 : 2, x : x + 8] == 0x1E


@pytest.mark.parametrize("way", WAYS)
def test_a_sprite_is_found_the_right_way_up_and_redrawn_at_once(way):
    debugger = game(**WAYS[way])
    x, y = corner(debugger)
    sprite = debugger.find_sprite(x + 3, y + 4)
    assert sprite.offsets == tuple(range(TABLE + 5, TABLE - 1, -1))
    assert (sprite.line_height, sprite.guessed) == (2, way == "copied at power-on")
    assert np.array_equal(sprite.pixels, drawn(debugger, x, y))
    debugger.redraw(sprite, ~sprite.pixels)
    assert debugger.position == (40, 0)
    assert np.array_equal(~sprite.pixels, drawn(debugger, x, y))
    debugger.undo()
    assert (debugger.position, len(debugger.timeline.branches)) == ((40, 0), 1)
    assert np.array_equal(sprite.pixels, drawn(debugger, x, y))


@pytest.mark.parametrize(
    "name", ["space_invaders", "pitfall", "pitfall2", "ms_pacman", "elevator_action", "seaquest"]
)
def test_blanking_the_bytes_found_takes_a_games_sprite_away(name):
    debugger = wb.Debugger(name)
    debugger.run(200)
    for player in (0, 1):
        y, x = np.argwhere(debugger.objects == player)[0]
        sprite = debugger.find_sprite(x, y)
        debugger.redraw(sprite, bytes(len(sprite.offsets)))
        assert debugger.objects[y, x] != player
        debugger.undo()


def test_strokes_share_a_branch_are_undone_one_by_one_and_are_saved(tmp_path):
    debugger = game(**WAYS["copied once"])
    x, y = corner(debugger)
    sprite, screens = debugger.find_sprite(x, y), [debugger.screen]
    for row in range(3):
        debugger.redraw(sprite, [*[0xFF] * (row + 1), *sprite.data[row + 1 :]])
        screens.append(debugger.screen)
        debugger.run(3)
    assert len({screen.tobytes() for screen in screens}) == 4
    assert [branch.name for branch in debugger.timeline.branches] == ["Original", "Patch 1"]
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "drawn.vcs")
    reopened = wb.Debugger.from_play(wb.load_session(tmp_path / "drawn.vcs").play, debugger.rom.original)
    assert reopened.console.save() == debugger.console.save()
    for screen in screens[2::-1]:
        debugger.undo()
        assert np.array_equal(debugger.screen, screen)
    for screen in screens[1:]:
        debugger.redo()
        assert np.array_equal(debugger.screen, screen)


def test_a_stroke_outlasts_a_patch_of_the_same_byte_and_spares_a_seen_future():
    debugger = game(**WAYS["from the ROM"])
    debugger.patch_rom(TABLE, 1)
    debugger.repaint({TABLE: 2})
    debugger.run(5)
    assert (debugger.rom.image[TABLE], len(debugger.timeline.branches)) == (2, 2)
    debugger.seek(42)
    debugger.repaint({TABLE: 3})
    debugger.seek(45, debugger.timeline.branches[1])
    assert (debugger.rom.image[TABLE], len(debugger.timeline.branches)) == (2, 3)


def test_why_ends_at_the_bytes_that_change_the_pixel():
    debugger = game(**WAYS["through RAM"])
    x, y = corner(debugger)
    why = debugger.why(x, y)
    shape = next(chain for chain in why.chains if chain.role == "shape")
    assert [step.text[:3] for step in shape.strongest] == ["STA", "LDA", "STA", "LDA"]
    assert (why.object, why.sources["shape"], shape.steps[0].frame) == ("P0", TABLE + 5, 39)
    debugger.repaint({why.sources["colour"]: 0x44})
    assert debugger.screen[y, x] == debugger.why(x, y).colour == 0x44


@pytest.mark.parametrize("read", ["LDA table,Y | AND #$FF", "LDA #$FF | AND table,Y"])
def test_why_passes_over_a_mask(read):
    debugger = game(read)
    assert debugger.why(*corner(debugger)).sources["shape"] == TABLE + 5


def test_why_finds_the_table_behind_pongs_colours():
    debugger = wb.Debugger("pong")
    debugger.run(100)
    assert debugger.why(80, 30).sources["colour"] == debugger.offset_of(0xF65E)


def test_why_heeds_the_beam_and_edits_within_a_frame():
    debugger = game(**WAYS["from the ROM"])
    while debugger.beam.y < 50 or not debugger.position.instruction:
        debugger.step_scanline()
    debugger.set_register("COLUBK", 0x84)
    while debugger.beam.y < 100:
        debugger.step_scanline()
    values = [debugger.why(150, y).chains[0].value for y in (2, 80, 150)]
    assert values == debugger.screen[[2, 80, 150], 150].tolist() == [0, 0x84, 0]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda it, sprite: it.find_sprite(150, 150), "background, which has no bitmap"),
        (lambda it, sprite: it.why(160, 0), "160"),
        (lambda it, sprite: (it.seek(0), it.why(0, 0)), "Step a frame"),
        (lambda it, sprite: it.redraw(sprite, "########"), "6 rows"),
        (lambda it, sprite: it.redraw(sprite, None), "6 rows"),
        (lambda it, sprite: it.redraw(sprite, ["#x......"] * 6), "A row is 8 pixels"),
        (lambda it, sprite: it.redraw(sprite, [256] * 6), "A row of a picture"),
        (lambda it, sprite: it.redraw(TABLE, PICTURE), "comes from find_sprite"),
        (lambda it, sprite: it.repaint({4096: 0}), "ROM offset"),
        (lambda it, sprite: it.poke_cartridge(0, 0), "RAM"),
    ],
)
def test_bad_input_changes_nothing(call, words):
    debugger = game(**WAYS["from the ROM"])
    with pytest.raises(wb.WorkbenchError, match=words):
        call(debugger, debugger.find_sprite(*corner(debugger)))
    assert debugger.timeline.undo_title is None


@pytest.mark.parametrize("name", WITH_RAM)
def test_cartridge_ram_is_poked_on_the_timeline_and_saved(name, tmp_path):
    debugger, (_, write_at, read_at, cell) = wb.Debugger(console_of(name)), CASES[name].ram
    pages = ram_pages(debugger.rom)
    assert [at for page in pages for at in page.cells] == list(range(len(debugger.console.cartridge_ram)))
    (page,) = (each for each in pages if cell in each.cells)
    assert (page.read_at + page.cells.index(cell), page.write_at - page.read_at) == (
        read_at,
        write_at - read_at,
    )
    debugger.run(3)
    debugger.seek(1)
    debugger.poke_cartridge(cell, 33)
    debugger.run(1)
    assert (debugger.ram[COPY], debugger.last_overwrite()) == (33, None)
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "poked.vcs")
    assert wb.Debugger.from_play(wb.load_session(tmp_path / "poked.vcs").play, debugger.rom).ram[COPY] == 33
    debugger.undo()
    debugger.run(1)
    assert debugger.ram[COPY] == 60


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("NUSIZ0", 0x21, "two copies, close; missile 4 wide"),
        ("NUSIZ1", 0x07, "quad size; missile 1 wide"),
        ("REFP1", 8, "reflected"),
        ("HMP0", 0x70, "-7 (left)"),
        ("HMBL", 0x80, "+8 (right)"),
        ("CTRLPF", 0x35, "reflected, in front; ball 8 wide"),
        ("COLUBK", 0x84, "blue, luminance 2"),
        ("COLUP0", 0x0E, "grey, luminance 7"),
        ("PF0", 0x10, "#..."),
        ("CXM0P", 0x80, "M0-P1"),
        ("CXPPMM", 0xC0, "P0-P1, M0-M1"),
        ("INPT4", 0x00, "pressed"),
    ],
)
def test_registers_are_put_in_words(name, value, words):
    assert in_words(name, value, "NTSC") == words


def test_the_chips_tell_their_words_swatches_and_collisions():
    debugger = game(read="LDA table,Y", setup="LDA #$FF | STA PF1 | STA PF2 | LDA #1 | STA NUSIZ0")
    debugger.set_register("HMP0", 0xE0)
    chips, (x, y) = debugger.chips(), corner(debugger)
    assert chips.object_words["P0"] == f"x {x} · two copies, close · moves +2 (right)"
    assert "P0-PF" in chips.collisions
    assert chips.swatches["COLUP0"] == tuple(debugger.console.screen_rgb[y, x])
    assert set(chips.tia) < set(chips.words)
