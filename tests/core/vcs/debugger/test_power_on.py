"""Start-up code can be stepped, broken in and rewound."""

import pytest

import workbench as wb


def at_first_instruction(debugger):
    peek = debugger.console.peek
    return debugger.chips().cpu["PC"] == peek(0xFFFC) + 256 * peek(0xFFFD) and debugger.beam[:2] == (0, 0)


@pytest.mark.parametrize("game", ["pong", "asteroids", "pitfall2", "elevator_action"])
def test_it_starts_before_the_first_instruction_and_runs_as_a_console_does(game):
    debugger, console = wb.Debugger(game, power_on=True), wb.Console(game)
    assert debugger.position == (0, 0)
    assert at_first_instruction(debugger)
    console.power_on()
    debugger.step_instruction()
    debugger.run(40)
    for _ in range(40):
        console.step()
    assert debugger.console.save() == console.save()
    assert debugger.screen.any()


def test_the_clearing_of_ram_is_watched_rewound_and_kept_in_a_session(tmp_path):
    debugger = wb.Debugger("rally", power_on=True)
    noise = debugger.ram
    debugger.breakpoints.watch(64)
    assert debugger.run(1).breakpoint
    assert (debugger.position.frame, debugger.ram[64]) == (0, 0)
    debugger.back_instruction()
    assert debugger.ram[64] == noise[64] != 0
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "s.h5")
    again = wb.load_session(tmp_path / "s.h5").debugger()
    assert again.power_on
    assert again.console.save() == debugger.console.save()
    again.seek(0)
    assert at_first_instruction(again)


def test_a_power_cycle_is_an_edit_that_keeps_the_patch(tmp_path):
    debugger = wb.Debugger("rally")
    debugger.run(5)
    debugger.patch_rom(0x7F0, 0x42)
    debugger.step_instruction()
    debugger.power_cycle()
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "s.h5")
    for each in (debugger, wb.load_session(tmp_path / "s.h5").debugger()):
        assert (each.position, each.rom.image[0x7F0]) == ((6, 0), 0x42)
        assert at_first_instruction(each)
    debugger.undo()
    assert not at_first_instruction(debugger)
