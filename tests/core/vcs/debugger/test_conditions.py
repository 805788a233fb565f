import numpy as np
import pytest

from core.support.errors import WorkbenchError
from core.vcs.debugger.breakpoints.conditions import Candidates, Condition
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.expressions import Expression
from core.vcs.timeline.edits import Position
from tests.support.assembler import assemble, cartridge

RAM = bytes([0x34, 0x12, 2, 0x99, *range(4, 128)])
CELLS = {"table": 0, "index": 2}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("[$80+3]", 0x99), ("[1+index]", 0x99), ("[$81+index]", 0x99), ("[table+index]", 2)),
        *(("table[index+1]", 0x99), ("[2*[2]+table]", 4), ("[index-1]", 0x12), ("[[2]]", 2)),
        ("[table+3]", 0x99),
        *(("word[table]", 0x1234), ("word[$80+index]", 0x9902), ("bcd(word[0])", 1234), ("bcd($83)", 99)),
        *(("100 * bcd([1]) + bcd([0])", 1234), ("7 / 2 + 7 // 0", 3), ("[3]%10", 3), ("[3] & %11", 1)),
        *(("<index", 0x82), (">word[0]", 0x12), ("2 * *$82", 4), ("[$FF+index]", -1), ("[$180+2]", 2)),
    ],
)
def test_an_expression_and_its_resolved_form(text, value):
    expression = Expression(text, CELLS)
    assert expression.of_ram(RAM) == Expression(expression.resolved).of_ram(RAM) == value


@pytest.mark.parametrize(
    ("text", "problem"),
    [("[$10+index]", "not in RAM"), ("word[0", "lacks"), ("[]", "unexpected"), ("x", "no cell")],
)
def test_a_bad_expression(text, problem):
    with pytest.raises(WorkbenchError, match=problem):
        Expression(text, CELLS)


def test_conditions_read_what_the_machine_holds_at_each_instruction():
    debugger = Debugger("pitfall")
    debugger.run(40, 3)
    debugger.seek(Position(39, 900))
    debugger.clamp(5, 7), debugger.set_register("HMP0", 0x30)
    trace = debugger._tracer.trace(39)
    names = (
        "COLUBK",
        "GRP0",
        "HMP0",
        "PF1",
        "CXP0FB",
        "CXP1FB",
        "CXBLPF",
        "SWCHA",
        "[$80+x]",
        "clock",
        "since_wsync",
    )
    everywhere = Candidates(trace, np.arange(len(trace)))
    found = np.array([Condition(name, debugger.names).values(everywhere) for name in names])
    changes = np.flatnonzero(np.diff(found[4:7]).any(axis=0))
    assert len(changes)
    for row in sorted({*range(900, len(trace), 61), *changes, *changes + 1}):
        debugger.seek(Position(39, int(row)))
        chips = debugger.chips()
        indexed = debugger.ram[chips.cpu["X"]] if chips.cpu["X"] < 128 else -1
        held = chips.tia | chips.read_only | {"[$80+x]": indexed, "clock": 3 * debugger.beam.cycle}
        held["since_wsync"] = debugger.timing.since_wsync()
        assert found[:, row].tolist() == [held[name] for name in names]


def test_the_bank_yields_to_a_cell_of_that_name():
    banks = [assemble(f"INC ${0x80 + bank:X} | LDA $1FF{9 - bank} | JMP $F000") for bank in (0, 1)]
    debugger = Debugger(b"".join(banks))
    point = debugger.breakpoints.break_at(0xF000, condition="bank == 1")
    debugger.names.rename(9, "bank")
    debugger.breakpoints.change(point, enabled=True)
    for _ in range(2):
        assert debugger.run(1)
        assert debugger.chips().banks[0] == 1
    assert debugger.breakpoints.break_when("bank == _bank").resolved == "[ 9 ] == _bank"


@pytest.mark.parametrize("load", ["TIM1T", "TIM8T", "TIM64T", "T1024T", "$029D"])
def test_conditions_read_the_timer_before_and_after_it_runs_out(load):
    wait = "LDX #{0} | wait{0}: DEX | BNE wait{0}".format
    logic = f"LDA #2 | STA {load} | {wait(30)} | LDA INTIM | {wait(9)} | LDA #30 | STA TIM64T"
    debugger = Debugger(cartridge(logic))
    debugger.run(2)
    debugger.seek(Position(1, 120))
    debugger.set_register("INTIM", 3)
    trace = debugger._tracer.trace(1)
    everywhere = Candidates(trace, np.arange(len(trace)))
    found = np.array([Condition(name, debugger.names).values(everywhere) for name in ("INTIM", "TIMINT")])
    for row in [*range(1, 200), *range(200, len(trace), 151)]:
        debugger.seek(Position(1, row))
        chips = debugger.chips()
        assert found[:, row].tolist() == [chips.riot["INTIM"], chips.read_only["TIMINT"]], row


def test_a_script_sees_the_published_labels_and_may_move_one():
    debugger = Debugger("pong")
    assert debugger.names.of_cell(49) == "ball_x"
    assert debugger.annotations.find("sta ball_x")
    assert debugger.breakpoints.break_when("ball_x > 9").resolved == "[ 49 ] > 9"
    debugger.names.rename(3, "Ball X")
    assert (debugger.names.cell("ball_x"), debugger.names.of_cell(49)) == (3, "")
    with pytest.raises(WorkbenchError, match=r"\$83 \(3\) is already called"):
        debugger.names.rename(4, "ball_x")
