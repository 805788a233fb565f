import numpy as np
import pytest

from core.support.errors import WorkbenchError
from core.vcs.debugger.debugger import Debugger
from tests.support.assembler import cartridge

KERNEL = "JSR timed"
TIMED = """
    .org $F8F4
    timed: STA WSYNC | LDX #2          ; 3 and 2 cycles
    loop:  LDA $F8FE,X | DEX | NOP | NOP | NOP | BNE loop   ; The read and the branch cross a page.
           STA COLUBK | STA WSYNC | STA GRP0 | RTS
"""


@pytest.fixture
def timed():
    debugger = Debugger(cartridge(kernel=KERNEL, data=TIMED))
    debugger.run_to(0xF8F4)
    return debugger


def test_cycles_are_those_really_taken(timed):
    timing, start = timed.timing, timed.position.instruction
    timed.step_instruction()
    timing.mark = timed.position
    timed.run_to(0xF903)
    run = timing.executed()[start:]
    assert run["cycles"].tolist() == [3, 2, 5, 2, 2, 2, 2, 4, 4, 2, 2, 2, 2, 2, 3][: len(run)]
    assert run["cycle"][0] + 3 + run["waited"][0] == 76
    assert timing.since_wsync() == timing.since_mark() == run["cycles"][1:].sum() == timed.beam.cycle == 36
    assert (str(timing.taken()[0x8F8]), str(timing.taken()[0x8FF])) == ("4-5", "2-4")


def test_the_mark_counts_across_frames_and_backwards(timed):
    timed.timing.mark = start = timed.position
    for _ in range(3):
        timed.run_to(0xF8F4)
    assert timed.timing.since_mark() == 3 * 262 * 76
    timed.timing.mark = timed.position
    timed.seek(start)
    assert timed.timing.since_mark() == -3 * 262 * 76


def test_a_write_is_placed_where_the_picture_changes():
    debugger = Debugger(
        cartridge(kernel="STA WSYNC | LDA #0 | STA COLUBK | LDA #$44 | LDX #7 | w: DEX | BNE w | STA COLUBK")
    )
    debugger.run(2)
    early, late = debugger.timing.writes(["colub*"])
    assert (early["clock"], early["x"], late["value"]) == (15, -53, 0x44)
    assert debugger.screen[late["y"], late["x"] - 1 : late["x"] + 1].tolist() == [0, 0x44]
    with pytest.raises(WorkbenchError, match="no register of the TIA"):
        debugger.timing.writes(["GRP"])


def test_a_change_of_scanlines_stops_play_at_the_end_of_that_frame():
    debugger = Debugger(
        cartridge(
            logic="INC $80",
            kernel="LDA $80 | CMP #80 | BNE ok | LDX #211 | l: STA WSYNC | DEX | BNE l | ok: NOP",
        )
    )
    debugger.breakpoints.break_on_scanlines("scanlines > 262")
    stop, frame = debugger.run(30), debugger.position.frame
    assert debugger.run(20) is None
    counts = debugger.timing.scanlines()
    assert np.flatnonzero(counts != 262).tolist() == [frame]
    assert stop.message == f"Frame {frame} has {counts[frame]} scanlines; the one before had 262"
    debugger.seek(1)
    debugger.poke(0, 0)
    assert set(debugger.timing.scanlines()) == {262}


def test_the_stack_tells_calls_from_pushes_and_data():
    data = """.org $F800 | outer: LDA #$F0 | PHA | JSR inner | PLA | RTS
              inner: TSX | DEX | TXS | NOP | INX | TXS | RTS"""
    debugger = Debugger(cartridge(logic="JSR outer", data=data))
    debugger.run_to(0xF80B)
    assert [(each.address, each.kind, each.text) for each in debugger.stack()] == [
        (0xFA, "data", ""),
        (0xFB, "call", "JSR $F808"),
        (0xFD, "pushed", "PHA"),
        (0xFE, "call", "JSR $F800"),
    ]
    assert debugger.step_out() is None
    assert debugger.chips().cpu["PC"] == 0xF806
    assert debugger.step_out() is None
    assert (debugger.stack(), debugger.step_out().message) == ([], "There is no subroutine to step out of.")


@pytest.mark.parametrize("pointer", ["$1F", "$FF"])
def test_a_call_outlasts_tricks_with_the_stack_pointer(pointer):
    data = f""".org $F800 | trick: TSX | STX $80 | LDX #{pointer} | TXS | NOP
               LDX #$1F | TXS | PHP | PLA | LDX $80 | TXS | LDA #$F9 | PHA | LDA #$00 | PHA | RTS
               .org $F901 | RTS"""
    debugger = Debugger(cartridge(logic="JSR trick", data=data))
    debugger.run_to(0xF806)
    (call,) = debugger.stack()
    assert debugger.step_out() is None
    assert (call.text, debugger.chips().cpu["PC"]) == ("JSR $F800", call.pc + 3)


def test_a_call_from_long_ago_is_told_by_its_jsr():
    debugger = Debugger(cartridge(setup="JSR _frame"))
    debugger.run(1)
    assert [(each.kind, each.position) for each in debugger.stack()] == [("call", None)]


def test_a_register_set_in_mid_frame_colours_only_what_the_beam_has_yet_to_pass():
    debugger = Debugger(cartridge(logic="LDA #$44 | STA COLUBK"))
    debugger.run(2)
    while debugger.beam.y < 100 or debugger.beam.x < 40:
        debugger.step_scanline() if debugger.beam.y < 100 else debugger.step_instruction()
    passed = debugger.beam.y * 160 + debugger.beam.x
    debugger.set_register("COLUBK", 0x84)
    debugger.step_frame()
    pixels = debugger.screen.ravel()
    assert (set(pixels[160:passed]), set(pixels[passed:])) == ({0x44}, {0x84})


def test_no_wsync_is_counted_from_before_power_on():
    debugger = Debugger("pong")
    debugger.run(2)
    debugger.power_cycle()
    assert debugger.timing.since_wsync() is None
