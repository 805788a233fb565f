"""Everything that can be done with a game can be done under every scheme."""

import io
from typing import NamedTuple

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.console.noise import random_words
from core.vcs.hardware.machine import STATE
from core.vcs.rom.schemes import BANK, KB, LAYOUTS
from core.vcs.twin.derivatives import Derivatives
from sessions.states import read_state, write_state
from tests.support.assembler import assemble

SEEN, SUM, COPY, COUNT = range(0x10, 0x14)
PICTURE = """
    LDA #2 | STA $42 | STA $40 | LDA #0 | STA $42 | STA $42 | STA $42 | STA $40
    LDX #0 | lines: STA $42 | DEX | BNE lines
"""


class Case(NamedTuple):
    """The program switches `there`, calls `far`, which lies at `offset` in the image, and switches `back`."""

    kilobytes: int
    there: str
    back: str
    offset: int
    far: int = 0xF300
    ram: tuple[str, int, int, int] | None = None  # What maps a cell, its two ports, and its number.


SUPERCHIP = ("", 0xF07F, 0xF0FF, 127)
CASES = {
    "2K": Case(2, "", "", 0x300),
    "4K": Case(4, "", "", 0x300),
    "F8": Case(8, "BIT $FFF8", "BIT $FFF9", 0x300),
    "F6": Case(16, "BIT $FFF9", "BIT $FFF6", 0x3300),
    "F4": Case(32, "BIT $FFFB", "BIT $FFF4", 0x7300),
    "E0": Case(8, "BIT $FFE2", "BIT $FFE4", 0xB00),
    "FE": Case(8, "", "", 0x1300, far=0xD300),
    "DPC": Case(10, "BIT $FFF8", "BIT $FFF9", 0x300),
    "FA": Case(12, "BIT $FFF9", "BIT $FFFA", 0x1300, ram=("", 0xF0FF, 0xF1FF, 255)),
    "E7": Case(16, "BIT $FFE5", "BIT $FFE0", 0x2B00, ram=("BIT $FFE7", 0xF3FF, 0xF7FF, 1023)),
    "E7 of 12": Case(12, "BIT $FFE5", "BIT $FFE2", 0x1B00, ram=("BIT $FFEB", 0xF8FF, 0xF9FF, 2047)),
    "E7 of 8": Case(8, "BIT $FFE5", "BIT $FFE4", 0xB00, ram=("BIT $FFE8", 0xF800, 0xF900, 1024)),
    "3F": Case(512, "LDA #254 | STA $3F", "LDA #0 | STA $3F", 0x7F300),
    "3E": Case(512, "LDA #200 | STA $3F", "", 0x64300, ram=("LDA #31 | STA $3E", 0xF7FF, 0xF3FF, 32767)),
    "UA": Case(8, "STA $240", "STA $220", 0x1300),
    "UA from Brazil": Case(8, "BIT $2C0", "BIT $2A0", 0x1300),
    "F0": Case(64, "BIT $FFF0", " | ".join(["BIT $FFF0"] * 15), 0x2300),
    "CV": Case(2, "", "", 0x300, far=0xFB00, ram=("", 0xF7FF, 0xF3FF, 1023)),
    "CV of 4": Case(4, "", "", 0xB00, far=0xFB00, ram=("", 0xF400, 0xF000, 0)),
    "0840": Case(8, "NOP $0FC1", "STA $0880", 0x1300),
    "EF": Case(64, "BIT $FFEF", "BIT $FFE1", 0xF300),
    "SB": Case(128, "BIT $0825", "BIT $081F", 0x5300),
    "SB of 256": Case(256, "STA $083D", "BIT $0FFF", 0x3D300),
}
CASES |= {f"{name}SC": CASES[name]._replace(ram=SUPERCHIP) for name in ("F8", "F6", "F4", "EF")}
WITH_RAM = [name for name, case in CASES.items() if case.ram]


def image_of(case):
    """SUM is SEEN plus a constant in a far bank. It goes into COPY and the colour by way of cartridge RAM.

    COPY is the cell as it was a frame before, which on some cartridges is then changed by a branch.
    """
    shown, write_port, read_port, _ = case.ram or ("", 0xA0, 0xA0, 0)
    main = assemble(f"""
        .org $FC00
        start: LDX #$FF | TXS | CLD | LDA #20 | STA {0x80 + SEEN} | {shown} | STA {write_port}
        frame: {shown} | LDA {read_port} | STA {0x80 + COPY}
        {case.there} | JSR {case.far} | STA {0x80 + SUM} | {case.back}
        {shown} | LDA {0x80 + SUM} | STA {write_port} | LDA {read_port} | STA $49
        LDX {0x80 + COPY} | CPX #61 | BCC low | LDA #99 | STA {write_port} | low:
        INC {0x80 + COUNT} | {PICTURE} | JMP frame
    """)
    image = bytearray((main * 128)[-case.kilobytes * KB :] if case.kilobytes != 10 else (main * 3)[: 10 * KB])
    image[case.offset : case.offset + 6] = bytes([0xA9, 40, 0x18, 0x65, 0x80 + SEEN, 0x60])
    return bytes(image)


def console_of(name):
    return wb.Console(image_of(CASES[name]), scheme=name.split()[0])


every_scheme = pytest.mark.parametrize("name", CASES)


def test_the_cases_cover_every_scheme():
    assert {name.split()[0] for name in CASES} == set(LAYOUTS)


@every_scheme
def test_oracle_data_flow_provenance_and_twin_follow_a_byte_in_a_far_bank(name):
    console, constant = console_of(name), wb.Cause.rom(CASES[name].offset + 1)
    task = wb.Task(console, [0, 0], wb.RamByte(COPY), [constant, SEEN, COPY, COUNT])
    assert task.y == 60
    oracle = wb.Oracle(task, threads=1)
    assert oracle.effects([0, 1, 7]).delta[:, 7].tolist() == [7 - 40, 7 - 20, 0, 0]
    flow = oracle.graph(2, "dataflow")
    assert flow.values[:, 2].tolist() == [1, 1, 0, 0]
    assert CASES[name].offset in [each.offset for each in flow.instructions(constant, COPY)]
    origins = {origin.cause for origin in wb.why_pixel(task, 80, 100).chains[0].origins}
    assert {constant, wb.Cause.ram(SEEN)} <= origins
    for rule in ("secant", "exact"):
        assert Derivatives(task, rule, threads=1).gradient().tolist() == [1, 1, 0, 0]


@every_scheme
def test_the_debugger_lists_a_far_bank_stops_in_it_and_rewinds(name):
    case, debugger = CASES[name], wb.Debugger(console_of(name).rom)
    bank = case.offset // LAYOUTS[debugger.rom.scheme].bank
    assert "LDA #$28" in [line.text for line in debugger.disassemble(case.far, bank)]
    states = []
    for _ in range(3):
        debugger.run(1)
        states.append(debugger.console.save())
    debugger.breakpoints.break_at(case.far, bank=bank)
    debugger.run(5)
    assert (debugger.position.frame, debugger.chips().cpu["PC"]) == (3, case.far)
    here = next(line for line in debugger.disassemble() if line.address == case.far)
    assert (here.text, here.bank) == ("LDA #$28", bank)
    debugger.seek(wb.Position(2))
    assert debugger.console.save() == states[1]


@pytest.mark.parametrize("name", WITH_RAM)
def test_cartridge_ram_is_a_cause(name):
    console, number = console_of(name), CASES[name].ram[-1]
    cell, other = wb.Cause.cartridge_ram(number), wb.Cause.cartridge_ram(number ^ 1)
    assert console.get(cell) == console.cartridge_ram[number] == 60
    assert len(console.cartridge_ram) == LAYOUTS[console.rom.scheme].ram
    task = wb.Task(console, [0], wb.RamByte(COPY), [cell, other, COPY, SEEN])
    assert task.values[0] == 60
    oracle = wb.Oracle(task, threads=1)
    assert oracle.effects([0, 1, 9]).delta[:, 9].tolist() == [9 - 60, 0, 0, 0]
    assert np.argwhere(oracle.graph(1, "dataflow").values).tolist() == [[0, 2], [3, 0]]

    later = task.replace(actions=[0, 0])
    steps = wb.why_pixel(later, 80, 100).chains[0].steps
    assert (steps[1].source, steps[2].target) == (cell, cell)
    rows = [[5, -1, -1, -1], [70, -1, -1, -1]] * 3
    assert later.rerun(rows, threads=1).y.tolist() == [60, 99] * 3
    assert later.rerun(rows, clamp=True, threads=1).y.tolist() == [5, 70] * 3
    for rule in ("secant", "exact"):
        assert Derivatives(task, rule, threads=1).gradient().tolist() == [1, 0, 0, 0]
        assert Derivatives(later, rule, threads=1).gradient().tolist() == [(99 - 60) / 2, 0, 0, 1]

    before = console.save()
    console.set(cell, 33)
    assert console.save() != before
    with h5py.File(io.BytesIO(), "w") as file:
        write_state(file, console.save(), console.rom)
        console.restore(before)
        assert console.get(cell) == 60
        console.restore(read_state(file, console.rom))
    console.step()
    assert console.ram[COPY] == 33


def test_a_session_keeps_a_study_of_cartridge_ram(tmp_path):
    console, cell = console_of("3E"), wb.Cause.cartridge_ram(32767)
    console.set(cell, 33)
    session = wb.Session(console.rom)
    session.studies.append(wb.Study(wb.Task(console, [0], wb.RamByte(COPY), [cell])))
    wb.save_session(session, tmp_path / "big.h5", embed_rom=True)
    task = wb.load_session(tmp_path / "big.h5").studies[0].task
    assert (task.causes, task.y, task.state) == ((cell,), 33, console.save())

    with h5py.File(tmp_path / "big.h5", "r+") as file:
        names = []
        file.visit(names.append)
        stored = next(name for name in names if name.endswith("extra_ram"))
        del file[stored]
        file[stored] = np.zeros(5, np.uint8)
    with pytest.raises(wb.WorkbenchError, match="is not the RAM of this cartridge"):
        wb.load_session(tmp_path / "big.h5")


@pytest.mark.parametrize(("name", "words"), [("4K", "has no RAM"), ("FA", "only 256 bytes")])
def test_a_cell_that_the_cartridge_lacks_is_refused(name, words):
    console, cell = console_of(name), wb.Cause.cartridge_ram(256)
    for use in (console.get, lambda it: console.set(it, 1), lambda it: wb.Task(console, causes=[it])):
        with pytest.raises(wb.WorkbenchError, match=words):
            use(cell)


def test_a_state_is_refused_under_another_scheme():
    image = image_of(CASES["E7"])
    with pytest.raises(wb.WorkbenchError, match="another scheme"):
        wb.Console(image, scheme="F6").restore(wb.Console(image, scheme="E7").save())


@pytest.mark.parametrize("name", ["E7", "3E", "CV"])
def test_code_runs_from_cartridge_ram(name):
    case = CASES[name]
    shown, write_port, read_port, _ = case.ram
    code = " | ".join(f"LDA #{byte} | STA {write_port - 2 + n}" for n, byte in enumerate((0xA9, 77, 0x60)))
    main = assemble(f"""
        .org $FC00 | start: LDX #$FF | TXS | {shown} | {code}
        frame: JSR {read_port - 2} | STA $80 | {PICTURE} | JMP frame
    """)
    assert wb.Console((main * 128)[-case.kilobytes * KB :], scheme=name).ram[0] == 77


def test_only_big_ram_makes_a_state_big():
    assert STATE.itemsize <= 1.25 * KB
    assert len(console_of("3F").save().chip_bytes) == STATE.itemsize
    assert len(console_of("FA").save().chip_bytes) == STATE.itemsize + 128


@pytest.mark.parametrize(("name", "bank"), [("0840", 0), ("EF", 1), ("SB", 31), ("SB of 256", 63)])
def test_the_first_bank_of_a_scheme_that_ale_py_lacks(name, bank):
    banks = [assemble(f"LDA #{n} | STA $80 | frame: {PICTURE} | JMP frame") for n in range(64)]
    image = b"".join(banks[: CASES[name].kilobytes * KB // BANK])
    assert wb.Console(image, scheme=name.split()[0]).ram[0] == bank


def test_random_words_run_on_across_their_blocks():
    words = np.random.RandomState(3).randint(0, 1 << 32, 300_000, dtype=np.uint32)
    for first, count in [(200_000, 100_000), (65_535, 2), (0, 5)]:
        np.testing.assert_array_equal(random_words(3, first, count), words[first : first + count])
