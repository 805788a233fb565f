import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.support.errors import WorkbenchError
from core.vcs.debugger.debugger import Debugger
from tests.support.assembler import assemble


def last_instruction(debugger):
    debugger.back_instruction()
    return debugger.disassemble(before=0)[0].text


def test_a_breakpoint_stops_once_in_each_pass(toy):
    point = toy.breakpoints.break_at(0x1807)  # A mirror of $F807.
    for frame in range(3):
        assert toy.run(5).breakpoint == point
        assert (toy.position.frame, toy.chips().cpu["PC"]) == (frame, 0xF807)
    toy.breakpoints.change(point, enabled=False)
    assert toy.run(5) is None


def test_a_breakpoint_on_the_first_instruction_of_a_frame(toy):
    toy.step_frame()
    toy.breakpoints.break_at(toy.chips().cpu["PC"])
    stops = []
    for _ in range(3):
        toy.run(5)
        stops.append(toy.position)
    assert stops == [(1, 0), (2, 0), (3, 0)]


def test_a_breakpoint_knows_its_bank():
    banks = [assemble(f"INC ${0x80 + bank:X} | LDA $1FF{9 - bank} | JMP $F000") for bank in (0, 1)]
    debugger = Debugger(b"".join(banks))
    for bank in (0, 1):
        debugger.breakpoints.toggle(0xF000, bank)
        for _ in range(2):
            assert debugger.run(2)
            line = debugger.disassemble(before=0)[0]
            assert (line.bank, line.text, debugger.chips().banks[0]) == (bank, f"INC $8{bank}", bank)
        assert debugger.disassemble(0xF000, 1 - bank, before=0)[0].text == f"INC $8{1 - bank}"
        debugger.breakpoints.toggle(0xF000, bank)
    assert debugger.locate(0x1002) == (0xF002, 1)
    with pytest.raises(WorkbenchError, match="bank must be from 0 to 1"):
        debugger.breakpoints.break_at(0xF000, 2)


@pytest.mark.parametrize(
    ("place", "on", "condition", "instruction"),
    [
        (1, "write", "value == 7", "STA $81"),
        ("$80", "read", "", "INC $80"),
        ("colubk", "write", "", "STA COLUBK"),
        ("SWCHB", "access", "value == $3F", "LDA SWCHB"),
        ("TIM64T", "access", "value == 250", "STA TIM64T"),
        ("$85", "read", "", "LDA ($90),Y"),
        ("$90", "read", "value == $85", "LDA ($90),Y"),
        ("$FD", "write", "value == $F8", "JSR $F807"),
        ("$FC", "read", "value == 2", "RTS"),
    ],
)
def test_a_watchpoint_stops_after_the_access(toy, place, on, condition, instruction):
    point = toy.breakpoints.watch(place, on, condition)
    assert toy.run(2).breakpoint == point
    assert last_instruction(toy) == instruction


@pytest.mark.parametrize(
    "condition",
    [
        *("$80 == 5", "0x80 = 5", "[0] == %101", "*$80 > 4", "5 == [$80]", "frame_count + 1 >= 6"),
        *(
            "frame == 4 and scanline < 9",
            "not FRAME_COUNT < 5",
            "$80 & 7 == 5",
            "x > 255 || ($80 << 1) == 10",
        ),
        *("$80 - 5 > -1 && $81 != $80", "pc == $F807 && !($80 < 5) && sp == $FB"),
    ],
)
def test_conditions(toy, condition):
    toy.names.rename(0, "frame count")
    toy.breakpoints.break_at(0xF807, condition=condition)
    toy.names.rename(0, "")
    for debugger in (toy, Debugger.from_play(toy.export(), toy.rom)):
        assert debugger.run(10)
        assert debugger.ram[0] == 5


def test_a_bare_condition_stops_when_it_becomes_true_and_not_while_it_stays_so(toy):
    toy.breakpoints.break_when("$80 & 4")
    assert toy.run(20).message == "When $80 & 4"
    assert toy.ram[0] == 4
    assert toy.run(20)
    assert toy.ram[0] == 12
    assert last_instruction(toy) == "INC $80"


def test_conditions_see_clamps_and_edits_made_within_a_frame(toy):
    toy.breakpoints.break_at(0xF807, condition="$81 == 99")
    toy.step_instruction(), toy.clamp(1, 99)
    assert toy.step_frame()
    toy.release(1)
    assert toy.run(3) is None


@pytest.mark.parametrize(
    ("condition", "problem"),
    [
        ("__import__('os')", "no register, cell or symbol"),
        ("scanlin > 3", "did you mean 'scanline'"),
        ("a >", "ends too soon"),
        ("(a > 1", r"lacks a '\)'"),
        ("a 1", "unexpected '1'"),
        ("1 < a < 3", "with 'and'"),
        ("value > 1", "watchpoint"),
        ("WSYNC == 3", "cannot read WSYNC"),
        ("[$31] == 1", "not in RAM"),
        ("(" * 190 + "1", "nested|lacks"),
        ("1+" * 1000 + "1", "at most"),
        ("", "ends too soon"),
    ],
)
def test_a_bad_condition_names_its_fault_and_sets_nothing(toy, condition, problem):
    with pytest.raises(WorkbenchError, match=problem):
        toy.breakpoints.break_when(condition)
    assert not len(toy.breakpoints)


def test_a_watchpoint_that_can_never_fire_is_refused(toy):
    with pytest.raises(WorkbenchError, match="COLUBK can only be written"):
        toy.breakpoints.watch("COLUBK", "read")
    with pytest.raises(WorkbenchError, match="CXM0P can only be read"):
        toy.breakpoints.watch("CXM0P", "write")


PIECES = "a n frame value $80 $FFFFFFFF 999999999 %1 ( ) [ ] * - + << >> == < and or not ! & | ^ é ٣ $ 0x"
PIECES += " word bcd bank hits / %"


@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(pieces=st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=2), max_size=7), gap=st.booleans())
def test_any_text_is_refused_or_runs_and_reloads(toy, pieces, gap):
    toy.breakpoints.clear()
    try:
        point = toy.breakpoints.watch(0, "write", (" " * gap).join(pieces))
    except WorkbenchError:
        assert not len(toy.breakpoints)
    else:
        toy.step_frame()
        assert toy.breakpoints.add(point) == point
