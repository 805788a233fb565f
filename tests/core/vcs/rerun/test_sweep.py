"""The sweep shares work between runs. Plain re-runs share nothing, and must agree with it in every byte."""

from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.study.causes import UNSET
from core.support.progress import quiet
from core.vcs.console.actions import seeded_actions
from core.vcs.console.console import Console
from core.vcs.hardware.machine import COLLISIONS, OBJECTS
from core.vcs.rerun import scratch
from core.vcs.rerun.batch import Replay, as_bytes
from core.vcs.rerun.sharing import MOST_PATCHES
from core.vcs.study.causes import REGISTERS, GameCause
from core.vcs.study.system import GameSystem
from core.vcs.trace.recording import Recording
from tests.conformance.cartridges import KINDS, generate
from tests.support.assembler import cartridge

# Between them: 2K, 4K, F8, F6, E0, FE, Superchip and DPC, paddles, and frames that never fill the screen.
GAMES = ["pong", "seaquest", "ms_pacman", "klax", "montezuma_revenge", "robotank", "elevator_action"]
GAMES += ["pitfall2", "journey_escape"]
CELLS = st.builds(GameCause.ram, st.integers(0, 127) | st.integers(0, 3) | st.integers(120, 127))
CHIPS = st.sampled_from([GameCause(kind, index) for kind, names in REGISTERS.items() for index in names])
OTHERS = CHIPS | st.builds(GameCause.rom, st.integers(0, 2047)) | st.just(GameCause.input(0))


@cache
def playing(name):
    console = Console(generate(f"{name}:0") if name in KINDS else name)
    for action in islice(seeded_actions(console.rom.game, 0), 0 if name in KINDS else 300):
        console.step(action)
    return console, console.save()


def pictures(runs):
    return np.stack([runs.screens, runs.objects], axis=1)


def check_against_plain_reruns(replay, causes, tried, clamp, threads=1):
    sweep = GameSystem(replay).sweep(causes, tried, clamp, threads)
    sweep.run((), quiet)
    columns, values = np.nonzero(tried)
    table = np.where(np.eye(len(causes), dtype=bool)[columns], values[:, None], UNSET)
    # Runs share no work where one of them could clamp a register.
    apart = [*causes, GameCause.cpu("A")], np.c_[table, np.full(len(table), UNSET)]
    held = [*[clamp] * len(causes), True]
    plain = replay.run(*apart, lambda runs: runs, clamp=held, detail=OBJECTS, history=True, threads=1)
    calm, horizon = replay.undisturbed(), len(replay.actions)

    def of_plain(read):
        return np.concatenate([read(runs) for runs in plain])

    ends = sweep.read(tried, lambda runs: as_bytes(runs.ends), COLLISIONS, quiet)
    assert np.array_equal(ends, of_plain(lambda runs: as_bytes(runs.ends)))
    assert np.array_equal(sweep.read(tried, pictures, OBJECTS, quiet), of_plain(pictures))
    assert np.array_equal(sweep.derailed(horizon)[tried], of_plain(lambda runs: runs.derailed(calm)))
    changed = of_plain(lambda runs: runs.history != calm.history)
    for lag in range(1, horizon + 1):
        if sweep.covers(tried, clamp, lag):
            assert np.array_equal(sweep.changed(lag)[tried], changed[:, lag - 1])


@pytest.mark.parametrize("name", [*GAMES, *KINDS])
@settings(max_examples=8, deadline=None, database=None, derandomize=True)
@given(
    prefix=st.lists(st.integers(0, 17), max_size=6),
    held=st.dictionaries(st.integers(0, 127), st.integers(0, 255), max_size=1),
    actions=st.lists(st.integers(0, 17), min_size=1, max_size=5),
    cells=st.lists(CELLS, min_size=3, max_size=10, unique=True),
    others=st.lists(OTHERS, max_size=2, unique=True),
    values=st.lists(st.integers(0, 255), min_size=2, max_size=6),
    clamp=st.booleans(),
    threads=st.integers(1, 3),
)
def test_a_sweep_equals_plain_reruns(name, prefix, held, actions, cells, others, values, clamp, threads):
    console, start = playing(name)
    console.restore(start)
    for cell, value in held.items():
        console.clamp(cell, value)
    for action in prefix:
        console.step(action)
    causes = cells + others
    tried = np.zeros((len(causes), 256), bool)
    for row, cause in zip(tried, causes, strict=True):
        row[np.array(values) % cause.size] = True
    replay = Replay(console.rom, console.save(), tuple(actions))
    check_against_plain_reruns(replay, causes, tried, clamp, threads)


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize("game", ["pong", "qbert"])
def test_every_cell_of_a_game_over_a_long_horizon(game, clamp):
    console, start = playing(game)
    tried = np.random.default_rng(0).random((128, 256)) < 0.01
    replay = Replay(console.rom, start, (3, 1, 4, 2, 5, 0) * 3)
    check_against_plain_reruns(replay, [GameCause.ram(cell) for cell in range(128)], tried, clamp)


def test_runs_that_differ_only_in_the_instructions_left_meet_the_limit_apart():
    """After a wait that costs $80 instructions but no extra line, the program counts until it is cut off."""
    logic = """
        LDA $81 | BEQ calm | STA WSYNC | LDX $80 | DEX | BPL *-1 | STA WSYNC
        spin: INC $82 | JMP spin
        calm:
    """
    console = Console(cartridge(logic))
    console.poke(1, 1)
    tried = np.arange(256)[None] < 8
    check_against_plain_reruns(Replay(console.rom, console.save(), (0,)), [GameCause.ram(0)], tried, False)


def test_inputs_at_every_frame():
    console, start = playing("seaquest")
    causes, tried = [GameCause.input(frame) for frame in range(4)], np.tile(np.arange(256) < 18, (4, 1))
    for clamp in (False, True):
        check_against_plain_reruns(Replay(console.rom, start, (0, 3, 4, 1)), causes, tried, clamp)


def check_against_patched_images(replay, offsets, tried):
    """Each run of a sweep of ROM bytes ends as a cartridge that was made with that byte does."""
    sweep = GameSystem(replay).sweep([GameCause.rom(offset) for offset in offsets], tried, False, 1)
    sweep.run((), quiet)
    ends = sweep.read(tried, lambda runs: as_bytes(runs.ends), COLLISIONS, quiet)
    drawn = sweep.read(tried, pictures, OBJECTS, quiet)
    for run, (column, value) in enumerate(np.argwhere(tried)):
        image = bytearray(replay.rom.image)
        image[offsets[column]] = value
        made = replace(replay, rom=replace(replay.rom, image=bytes(image))).undisturbed()
        assert np.array_equal(ends[run], as_bytes(made.ends)[0]), (offsets[column], value)
        assert np.array_equal(drawn[run], pictures(made)[0]), (offsets[column], value)
    return ends


def own_and_flipped(replay, offsets, *masks):
    """With its own value among those tried, a run that wrongly shares has an undisturbed one to follow."""
    own = np.frombuffer(replay.rom.image, np.uint8)[offsets]
    return np.isin(own[:, None] ^ np.arange(256), (0, *masks))


READERS = {
    "opcodes and operands": "LDA #7 | STA GRP0 | STA COLUBK | INC $81 | LDX $0081 | STX $82",
    "an opcode with no handler": "LAX $81 | INX | STX $81",
    "a table": "INC $81 | LDA $81 | AND #3 | TAX | LDA table,X | STA COLUBK | RTS | table: .byte 2,4,6,8",
    "a pointer's target": "LDA #<end | STA $82 | LDA #>end | STA $83 | LDY #1 | LDA ($82),Y | STA $84 | end:",
    "a late frame": "INC $80 | LDA $80 | CMP #4 | BNE on | LDA #9 | STA $81 | on:",
    "an indirect jump": "JMP (to) | INC $81 | on: INC $82 | RTS | to: .word on",
    "an idle loop": "LDA #20 | STA TIM64T | on: LDA INTIM | BNE on | INC $81",
}


@pytest.mark.parametrize("reader", READERS)
def test_every_way_to_read_a_rom_byte(reader):
    console = Console(cartridge("JSR go", data=f".org $F400 | go: {READERS[reader]} | RTS"))
    console.poke(0, 0)
    replay, offsets = Replay(console.rom, console.save(), (0,) * 5), range(0x400, 0x418)
    ends = check_against_patched_images(replay, offsets, own_and_flipped(replay, offsets, 1, 2, 0x20))
    assert len(np.unique(ends, axis=0)) > 5
    assert (ends[-4:] == ends[-1]).all()  # Nothing reads the last byte.


def test_an_idle_loops_branch_counts_in_the_segment_that_skips_its_rounds():
    """The wait crosses a segment's end, so after a skip the branch would first run in the next segment."""
    console = Console(cartridge())
    branch = console.rom.image.index(bytes.fromhex("2C8502 10FB")) + 3
    replay = Replay(console.rom, console.save(), (0,) * 2)
    for offset in (branch, branch + 1):
        own = console.rom.image[offset]
        check_against_patched_images(replay, [0x800, offset], np.arange(256) == [[0], [own ^ 0x20]])


def test_the_vectors():
    data = ".org $F400 | INC $81 | INC $82 | RTI | .org $FFFE | .word $F400"
    console = Console(cartridge("BRK | NOP", data=data))
    replay, offsets = Replay(console.rom, console.save(), (0,) * 2), range(0xFFA, 0x1000)
    ends = check_against_patched_images(replay, offsets, own_and_flipped(replay, offsets, 2, 4))
    assert len(np.unique(ends, axis=0)) > 3


def test_a_hot_spot_gives_a_byte_of_the_new_bank():
    logic = "LDA $FFF8 | STA $80 | LDA $FFF9 | STA $81"
    console = Console(cartridge(logic, data=".byte 1") + cartridge(logic, data=".byte 2"))
    replay, offsets = Replay(console.rom, console.save(), (0,) * 2), [0xFF8, 0xFF9, 0x1FF8, 0x1FF9]
    ends = check_against_patched_images(replay, offsets, own_and_flipped(replay, offsets, 1))
    assert len(np.unique(ends, axis=0)) == 3


def test_the_graphics_of_a_dpc():
    console, start = playing("pitfall2")
    replay, offsets = Replay(console.rom, start, (0,)), range(0x2000, 0x2800, 7)
    ends = check_against_patched_images(replay, offsets, own_and_flipped(replay, offsets, 0xFF))
    assert len(np.unique(ends, axis=0)) > 1


@pytest.mark.parametrize("name", GAMES)
def test_rom_bytes_that_a_game_runs_reads_and_leaves_alone(name):
    (console, start), rng = playing(name), np.random.default_rng(0)
    replay = Replay(console.rom, start, (3, 1, 4))
    rows = Recording(replay).rows(2)
    run, read = (rng.choice(np.unique(rows[field][rows[field] >= 0]), 12) for field in ("code", "source"))
    offsets = np.unique([*run, *(run + 1), *read, *rng.integers(len(console.rom.image), size=6)]).tolist()
    check_against_patched_images(replay, offsets, own_and_flipped(replay, offsets, 1, 0x40))


def test_more_rom_bytes_than_can_share_at_once():
    console, start = playing("pong")
    causes = [GameCause.rom(offset) for offset in range(MOST_PATCHES + 50)]
    tried = np.tile(np.arange(256) == 0xEA, (len(causes), 1))
    check_against_plain_reruns(Replay(console.rom, start, (3, 4)), causes, tried, False)


def test_runs_share_the_segments_that_do_not_read_their_patch():
    console = Console(
        cartridge("LDA $F400 | STA $80 | LDA #0", "LDX #200 | on: STA WSYNC | STX COLUBK | DEX | BNE on")
    )
    replay, causes = Replay(console.rom, console.save(), (0,)), [GameCause.rom(0x400), GameCause.rom(0x401)]
    system = GameSystem(replay)
    assert len(system.undisturbed)  # It has no patches, so the memo would start afresh for it later.
    system.sweep(causes, np.ones((2, 256), bool), False, 1).run((), quiet)
    _, _, memo = scratch._idle[-1]
    assert 256 < memo["segment_count"][0] < 3 * 256  # Alone, each of 512 runs would play eleven.
