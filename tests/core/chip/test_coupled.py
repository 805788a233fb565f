import numpy as np
import pytest

import workbench as wb
from core.chip.coupled import ConsoleChip
from core.chip.execution import execution_at, next_execution
from core.vcs.hardware.cpu.opcodes import CYCLES
from resources.study import CORE_GAMES
from tests.conformance.chip import differences, first_parting
from tests.core.vcs.test_schemes import CASES, COUNT, console_of
from tests.support.assembler import cartridge
from tests.support.netlists import FOLDER, needs_6502

pytestmark = needs_6502


def paused(game, instructions=0):
    debugger = wb.Debugger(game)
    debugger.autoplay = 0
    debugger.run(100)
    for _ in range(instructions):
        debugger.step_instruction()
    return debugger


@pytest.mark.parametrize("game", CORE_GAMES)
def test_a_frame_equals_the_consoles(game):
    assert differences(paused(game), FOLDER) == (0, 0, 0)


def test_it_goes_on_from_the_middle_of_a_frame_and_past_its_end():
    debugger = paused("pong", 37)
    before, chip = debugger.console.save(), ConsoleChip(debugger, FOLDER)
    registers = chip.registers
    assert [registers[name] for name in ("A", "X", "Y", "SP")] == [
        debugger.console.get(wb.Cause.cpu(name)) for name in ("A", "X", "Y", "SP")
    ]
    assert (chip.address, chip.fetching, chip.clock) == (before.chips["cpu"]["pc"][0], True, False)
    chip.run(41_000)
    chip.step_frame()
    assert debugger.console.save() == before
    debugger.run(2)
    assert chip.console.frame == debugger.console.frame
    assert np.array_equal(chip.console.ram, debugger.console.ram)
    assert np.array_equal(chip.console.screen, debugger.console.screen)


@pytest.mark.parametrize("scheme", CASES)
def test_every_scheme_switches_banks_and_keeps_its_ram(scheme):
    console = console_of(scheme)
    console.trace(limit=765)  # Nearly to the picture's end, after which the program does its work.
    chip, count = ConsoleChip(console, FOLDER), int(console.ram[COUNT])
    lanes = chip.fork(3)
    chip.step_frame()
    lanes.step_frame()
    console.step()
    assert console.ram[COUNT] == (count + 1) % 256
    assert (lanes.ram == console.ram).all()
    for part in "ram", "cartridge_ram", "screen":
        assert np.array_equal(getattr(chip.console, part), getattr(console, part))


def test_a_dummy_read_is_named_as_the_reason_for_a_difference():
    debugger = wb.Debugger(cartridge(logic="LDA #$15 | STA $F0 | LDX #$10 | LDA $F0,X | STA $80"))
    assert "A differs after opcode $B5" in (why := first_parting(debugger, FOLDER))
    assert "reads the TIA" in why


def test_lanes_have_consoles_of_their_own():
    chip = ConsoleChip(paused("ms_pacman"), FOLDER)
    lanes, broken = chip.fork(100), [0, 1, 16, 77]
    lanes.lesion_each(broken, first_lane=96)
    lanes.advance(1500)
    for lane, transistor in enumerate([None, *broken], 95):
        alone = chip.fork()
        if transistor is not None:
            alone.lesion(transistor)
        alone.advance(1500)
        assert np.array_equal(lanes.ram[lane], alone.console.ram)
    assert len(np.unique(lanes.ram, axis=0)) > 1


def test_a_lesion_shows_in_the_picture():
    debugger = paused("pong")
    chip = ConsoleChip(debugger, FOLDER)
    chip.lesion(np.flatnonzero(chip.netlist.gates == chip.netlist.node("dpc24_ACSB"))[0])
    chip.step_frame()
    debugger.step_frame()
    assert (chip.console.screen != debugger.console.screen).any()


def test_a_dead_sync_pin_is_harmless_since_the_6507_has_none():
    debugger = paused("pong")
    chip = ConsoleChip(debugger, FOLDER)
    pulls_down = (
        np.sort(chip.netlist.channels) == [chip.netlist.node("sync"), chip.netlist.node("vss")]
    ).all(axis=1)
    chip.lesion(pulls_down.argmax(), "on")
    assert not chip.fetching
    chip.step_frame()
    debugger.step_frame()
    assert np.array_equal(chip.console.screen, debugger.console.screen)


def test_an_instruction_shows_its_decode_lines():
    debugger = paused("pong")
    rows = paused("pong").console.trace()
    ahead = debugger.console, debugger.next_actions(3)
    done = execution_at(*ahead, int(rows["pc"][rows["opcode"] == 0xCA][-1]), FOLDER)  # DEX
    lines, controls = ([*map(done.netlist.name_of, each)] for each in (done.decode_lines, done.control_lines))
    assert (done.opcode, done.cycles, done.forced) == (0xCA, 2, False)
    assert "op-T0-dex" in lines
    assert not [name for name in lines if "jsr" in name or "iny" in name]
    assert {"dpc2_XSB", "dpc3_SBX"} <= set(controls)
    assert done.netlist.node("x0") in done.nodes
    with pytest.raises(wb.WorkbenchError, match="does not run"):
        execution_at(*ahead, 0x80, FOLDER)


@pytest.mark.parametrize("game", ["pong", "ms_pacman"])
def test_an_instruction_that_ran_only_at_power_on_is_forced(game):
    debugger, console = paused(game), wb.Console(game)
    console.power_on()
    rows = console.trace()
    row = rows[rows["opcode"] == 0xD8][0]  # CLD
    done = execution_at(debugger.console, [0] * 3, int(row["pc"]), FOLDER, offset=int(row["code"]))
    assert (done.opcode, done.cycles, done.forced) == (0xD8, 2, True)
    assert "op-T0-cld/sed" in map(done.netlist.name_of, done.decode_lines)


def test_every_instruction_takes_its_cycles_whatever_wsync_does():
    chip = ConsoleChip(paused("pong"), FOLDER)
    for _ in range(40):
        done = next_execution(chip)
        assert 0 <= done.cycles - CYCLES[done.opcode] <= 2
        chip.step_instruction()
