"""Lists the bundled games on which a frame of the transistors differs from the console's, and why.

python -m tests.conformance.chip [--netlist FOLDER] [GAME ...]
"""

import argparse
import copy

import numpy as np

import workbench as wb
from core.chip.coupled import ConsoleChip
from core.vcs.hardware.bus import is_ram, is_tia
from core.vcs.hardware.cpu import opcodes as op

FRAMES_PLAYED = 100
_DECIMAL = 8


def differences(debugger, netlist):
    """After the debugger's next frame: how many cells and pixels differ, and the cycles between the two."""
    chip, console = ConsoleChip(debugger, netlist), copy.copy(debugger.console)
    chip.step_frame()
    console.step(debugger.next_actions(1)[0])
    cells, pixels = (console.ram != chip.console.ram).sum(), (console.screen != chip.console.screen).sum()
    return int(cells), int(pixels), chip.cycle - _cycle(console)


def first_parting(debugger, netlist):
    """Run the two in lockstep, and describe the first instruction after which they differ."""
    chip, console = ConsoleChip(debugger, netlist), copy.copy(debugger.console)
    action = debugger.next_actions(1)[0]
    while console.frame == debugger.console.frame:
        (row,) = console.trace(action, 1)
        chip.step_instruction()
        ours, theirs = chip.console.save().chips, console.save().chips
        parts = {
            "the cycle": (chip.cycle, _cycle(console)),
            "the PC": (chip.address, theirs["cpu"]["pc"][0]),
            "RAM": (ours["ram"], theirs["ram"]),
            "the TIA": (ours["tia"]["registers"], theirs["tia"]["registers"]),
            "the bank": (ours["cartridge"]["segments"], theirs["cartridge"]["segments"]),
            "the picture": (chip.console.screen, console.screen),
        }
        chip.advance(3)  # By now the result is in the registers.
        for name, held in chip.registers.items():
            if name != "PC":
                parts[name] = held, console.get(wb.Cause.cpu(name))
        for part, (one, other) in parts.items():
            if not np.array_equal(one, other):
                return f"{part} differs after opcode ${row['opcode']:02X} at ${row['pc']:04X}, {_reason(row)}"
    return "no instruction parts them"


def _reason(row):
    address, access = int(row["address"]), op.ACCESS[row["opcode"]]
    if op.UNDOCUMENTED[row["opcode"]]:
        return "which is undocumented"
    if address >= 0 and access and is_tia(address):
        if access & op.READS and access & op.WRITES:
            return "which modifies the TIA: the chip writes twice, and the console once"
        if access & op.READS:
            return "which reads the TIA: its undriven bits keep the last byte on the bus, here a dummy read's"
    if address >= 0 and access and not address & 0x1000 and not is_tia(address) and not is_ram(address):
        return "which uses the RIOT, whose timer a dummy read or an earlier cycle finds otherwise"
    return "in decimal mode" if row["status"] & _DECIMAL else "for a reason that is not known"


def _cycle(console):
    return int(console.save().chips["cpu"]["cycle"][0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=wb.bundled_games())
    parser.add_argument("--netlist", help="A folder with the three files of visual6502.")
    arguments, equal = parser.parse_args(), 0
    for game in arguments.games:
        debugger = wb.Debugger(game)
        debugger.autoplay = 0
        debugger.run(FRAMES_PLAYED)
        if any(found := differences(debugger, arguments.netlist)):
            why = first_parting(debugger, arguments.netlist)
            print(f"{game}: {found[0]} cells, {found[1]} pixels, {found[2]} cycles; {why}.", flush=True)
        else:
            equal += 1
    print(f"{equal} of {len(arguments.games)} games are equal in RAM, pixels and cycles.")


if __name__ == "__main__":
    main()
