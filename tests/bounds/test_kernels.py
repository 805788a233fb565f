"""No ROM, stored state or poke makes a kernel index out of range, or hang.

Every case is made from its seed, and is put through all that the product can do with a console.
"""

import io
import os
from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch

import workbench as wb
from core.chip.kernels.records import MOST_NODES
from core.chip.netlist import BUS, Netlist
from core.vcs.console.ale_sound import AleSound
from core.vcs.console.colouring import in_colour, in_grey
from core.vcs.console.objects import OBJECT_NAMES
from core.vcs.hardware.cartridge.cartridge import UNDER_RAM
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.machine import RAM_SIZE, WIDTH
from core.vcs.rom.image import md5_of
from core.vcs.rom.rom import Rom
from core.vcs.rom.schemes import KB, LAYOUTS
from core.vcs.study.causes import RAM_CAUSES, REGISTERS, GameCause
from resources.games import game_for
from sessions.states import LIMITS, read_state, write_state

SEEDS = range(int(os.environ.get("BOUNDS_SEEDS", 44)))
GAMES = (
    "pong",
    "pitfall2",
    "montezuma_revenge",
    "klax",
    "robotank",
    "tic_tac_toe_3d",
    "video_pinball",
    "rally",
)
REGISTER_CAUSES = [GameCause(kind, index) for kind, names in REGISTERS.items() for index in names]
SLOPED = [cause for cause in REGISTER_CAUSES if cause.kind == "tia" or str(cause) in ("A", "X", "Y", "SWCHB")]
WSYNC = bytes.fromhex("A201 9501")  # By an index, since the byte 2 is a JAM to whatever lands on it.
END_OF_FRAME = bytes.fromhex("A903 8500") + WSYNC * 2 + bytes.fromhex("A900 8500")


def some(rng, items, count):
    return [items[index] for index in rng.choice(len(items), count, replace=False)]


def random_rom(rng, scheme):
    """Noise would jam at once, so this is mostly instructions that touch the chips, or that branch."""
    harmless = np.flatnonzero(~np.isin(op.OPERATION, [op.JAM, op.BRK, op.RTI, op.RTS, op.JMP, op.JSR]))

    def byte(below=256):
        return int(rng.integers(below))

    pieces = [
        lambda: [0xA5, 0x80 | byte(), 0x85, byte(0x2D)],  # From RAM to the TIA.
        lambda: [0xA9, byte(), 0x85, byte(0x2D)],
        lambda: [0xA5, byte(0x0E), 0x65, 0x80 | byte(), 0x85, 0x80 | byte()],  # From the TIA to RAM.
        lambda: [0xA6, 0x80 | byte(), 0xCA, 0x10, 0xFD, 0x85, 0x10 + byte(5)],  # A delay, and a strobe.
        lambda: [0xA6, 0x80 | byte(), 0xBD, byte(), byte()],
        lambda: [0xA5, 0x80 | byte(), 0x10 | (byte(8) << 5), byte(16)],  # A branch.
        lambda: [
            rng.choice([0xAD, 0x8D]),
            byte(),
            rng.choice([0x03, 0x08, 0x10, 0x11, 0x14, 0x19, 0x1F]),
        ],  # The RIOT, cartridge RAM or a hot spot.
        lambda: [0xA5, 0x80 | byte(), 0x85, 0x3E + byte(2)] if byte(8) == 0 else [],  # A latch.
        lambda: WSYNC * byte(8),
        lambda: [0xA2, 1, 0x95, byte(0x2C)],
        lambda: [rng.choice(harmless), rng.choice(harmless), rng.choice(harmless)],
        lambda: END_OF_FRAME if byte(20) == 0 else [],
        lambda: [byte()] if byte(20) == 0 else [],
    ]
    weights, image, size = rng.dirichlet(np.ones(len(pieces))), bytearray(), rng.choice(LAYOUTS[scheme].sizes)
    while len(image) < size:
        image += bytes(pieces[rng.choice(len(pieces), p=weights)]())
    if rng.random() < 0.9:
        image = bytearray(image.translate(bytes(np.arange(256, dtype=np.uint8) + (op.OPERATION == op.JAM))))
    for end in range(2048, size + 1, 2048):
        image[end - 64 : end] = b"\xea" * 3 + b"\x4c\x00\xf1" * 19 + b"\x00\xf1" * 2
    return Rom("noise", bytes(image[:size]), md5_of(image), scheme, game_for(""))


def random_state(rng, console):
    """The console's state with some fields at extremes of what a session file may hold."""
    state = console.save()
    chips, share = state.chips.copy(), rng.choice([0.05, 0.3, 1])

    def scramble(record):
        for name in record.dtype.names:
            field = record[name]
            if field.dtype.names:
                scramble(field)
            elif rng.random() < share:
                low, high = np.clip(LIMITS.get(name, limits_of(field.dtype)), *limits_of(field.dtype))
                anywhere = rng.integers(low, high, field.shape, endpoint=True)
                choices = [low, high, np.clip(rng.integers(-300, 300, field.shape), low, high), anywhere]
                field[...] = np.choose(rng.integers(4, size=field.shape), choices)

    scramble(chips)
    banks = rng.integers(len(console.rom.image) // KB, size=chips["cartridge"]["segments"].shape) * KB
    banks += UNDER_RAM * (rng.random(banks.shape) < 0.2)
    chips["cartridge"]["segments"] = banks if share == 1 else state.chips["cartridge"]["segments"]
    chips["jammed"] &= rng.random() < 0.1  # A jammed console reaches little.
    return stored(replace(state, chip_bytes=chips.tobytes() + state.chip_bytes[chips.nbytes :]), console.rom)


def stored(state, rom):
    with h5py.File(io.BytesIO(), "w") as file:
        write_state(file, state, rom)
        return read_state(file, rom)


def limits_of(dtype):
    return (0, 1) if dtype.kind in "bf" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def in_play(rng, game):
    console = wb.Console(game)
    for action in rng.integers(18, size=40):
        console.step(action)
    return console


def exercise(rng, console):
    start = console.save()
    console.track_objects = console.track_audio = True
    console.trace(rng.integers(18), int(rng.integers(1, 5000)))
    for address in rng.integers(1 << 16, size=50):
        assert 0 <= console.peek(address) < 256
    for action in rng.integers(18, size=3):
        console.step(action)
    assert in_colour(console.screen, console.tv_format).shape[:2] == in_grey(console.screen, "PAL").shape
    assert len(AleSound().samples(console.save().chips))
    console.restore(start)
    debug(rng, console)
    if console.mid_frame:
        console.step()

    rom_bytes = [GameCause.rom(offset) for offset in rng.choice(len(console.rom.image), 2, replace=False)]
    extra = [GameCause.cartridge_ram(cell) for cell in rng.permutation(len(console.cartridge_ram))[:2]]
    cells = [*some(rng, RAM_CAUSES, 4), *extra]
    causes = [*cells, *some(rng, REGISTER_CAUSES, 4), *rom_bytes, GameCause.input(0)]
    task = wb.Task(console, rng.integers(18, size=2), wb.ChangedPixels(), causes)
    values = np.stack([rng.integers(-1, cause.size, 4) for cause in causes], axis=1)
    assert len(task.rerun(values, clamp=list(rng.random(len(causes)) < 0.5), threads=1).y) == len(values)

    oracle = wb.Oracle(task, threads=1)
    assert np.isfinite(oracle.effects([0, 3, 17], clamp=bool(rng.integers(2))).delta[:, 17]).all()
    flow = oracle.graph(lag=2, kind="dataflow")
    for source, target in np.argwhere(flow.values)[:1]:
        flow.instructions(causes[source], causes[target])
    for _ in range(2):
        wb.why_pixel(task, int(rng.integers(WIDTH)), int(rng.integers(len(console.screen))))
    differentiate(rng, task.replace(causes=[*RAM_CAUSES, *extra, *some(rng, SLOPED, 4), *rom_bytes]))


def debug(rng, console):
    debugger = wb.Debugger(console)
    debugger.run(2)
    debugger.step_scanline()
    debugger.set_register("COLUBK", int(rng.integers(256)))
    debugger.locate(0)  # It gathers the coverage.


def differentiate(rng, task):
    shown = [
        name for bit, name in enumerate(OBJECT_NAMES[:6]) if ((task.undisturbed.objects >> bit) & 1).any()
    ]
    outputs = [wb.RamByte(rng.integers(RAM_SIZE)), wb.Region(0, 0, WIDTH, 100), *map(wb.ObjectX, shown)]
    rule = rng.choice(["secant", "content", "guided", "deeplift"])
    baseline = rng.integers(256, size=len(task.causes)) if rule == "deeplift" else None
    twin = wb.Twin(task.replace(output=some(rng, outputs, 1)[0]), rule, baseline, threads=1)
    x = torch.cat([twin.values, torch.tensor(rng.integers(256, size=twin.values.shape))]).requires_grad_()
    twin(x).sum().backward()
    assert x.grad.shape == x.shape
    sum(each.sum() for each in twin.rollout(x[:1], twin.buttons.requires_grad_())).backward()
    twin.screen_derivative(int(rng.integers(RAM_SIZE)))
    if baseline is None:
        twin.ram_gradients()


def assert_it_can_be_stored(rng, console):
    """The limits on a stored state refuse none that a console can reach."""
    console.step()
    console.trace(limit=int(rng.integers(1, 10_000)))
    assert stored(console.save(), console.rom).chips == console.save().chips


def test_many_random_roms_still_run_once_they_have_booted():
    """A jammed console reaches little."""
    roms = (random_rom(np.random.default_rng(seed), scheme) for seed, scheme in enumerate([*LAYOUTS] * 3))
    assert np.mean([wb.Console(rom).jammed for rom in roms]) < 0.4


@pytest.mark.parametrize("seed", SEEDS)
def test_any_rom(seed):
    rng = np.random.default_rng([0, seed])
    console = wb.Console(random_rom(rng, list(LAYOUTS)[seed % len(LAYOUTS)]))
    exercise(rng, console)
    assert_it_can_be_stored(rng, console)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_stored_state(seed):
    rng = np.random.default_rng([1, seed])
    game = GAMES[seed // 2 % len(GAMES)] if seed % 2 else random_rom(rng, rng.choice(list(LAYOUTS)))
    console = in_play(rng, game)
    console.restore(random_state(rng, console))
    exercise(rng, console)
    console.reset()


@pytest.mark.parametrize("seed", SEEDS)
def test_any_pokes(seed):
    rng = np.random.default_rng([2, seed])
    console = in_play(rng, GAMES[seed % len(GAMES)])
    if seed % 3 == 0:
        console.trace(limit=int(rng.integers(1, 5000)))
    for cause in some(rng, [*RAM_CAUSES, *REGISTER_CAUSES], rng.choice([3, 30, 150])):
        console.set(cause, rng.integers(256))
    for cell in rng.integers(RAM_SIZE, size=rng.integers(8)):
        console.clamp(cell)
    console.switches = rng.integers(256)
    exercise(rng, console)
    assert_it_can_be_stored(rng, console)


def random_netlist(rng):
    """Any wiring behind the 6502's pins, so its bus asks the console for anything at any time."""
    size, count = int(rng.choice([60, 300, MOST_NODES])), int(rng.choice([1, 100, 1000]))
    inputs = ("clk0", "res", "rdy", "irq", "nmi", "so")
    pins = ("vss", "vcc", *inputs, *BUS)
    names = dict(zip(pins, rng.choice(size, len(pins), replace=False).tolist(), strict=True))
    gates, channels = rng.integers(size, size=count), rng.integers(size, size=(count, 2))
    gates[rng.random(count) < 0.2] = names["clk0"]
    channels[rng.random(count) < rng.random(), 1] = names["vss"]
    boxes = np.zeros((count, 4), np.int32)
    return Netlist("noise", gates, channels, rng.random(size) < 0.5, names, inputs, BUS, boxes, ())


@pytest.mark.parametrize("seed", SEEDS)
def test_any_netlist(seed):
    rng = np.random.default_rng([3, seed])
    netlist, lanes = random_netlist(rng), int(rng.choice([1, 64, 512]))
    debugger = wb.Debugger(random_rom(rng, rng.choice(list(LAYOUTS))), power_on=True)
    on_console = wb.ConsoleChip(debugger, netlist)
    for circuit in (wb.Simulator(netlist), wb.Chip(rng.bytes(1 << 16), netlist), on_console):
        copies = circuit.fork(lanes)
        copies.lesion_each(rng.integers(len(netlist.gates), size=lanes), rng.choice(["off", "on"]))
        assert len(copies.advance(300, [0, netlist.size - 1])) == 300
