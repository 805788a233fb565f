"""Re-runs in batches must be what the console does when it is poked and stepped by hand."""

import threading
from itertools import product
from random import Random

import numpy as np
import pytest

from core.study.causes import UNSET
from core.support.errors import Cancelled, WorkbenchError
from core.support.threads import map_in_threads
from core.vcs.console.actions import Action
from core.vcs.console.console import Console
from core.vcs.hardware.machine import COLLISIONS, OBJECTS, PIXELS
from core.vcs.rerun import scratch
from core.vcs.rerun.batch import Replay, as_bytes
from core.vcs.rerun.sharing import MOST_PATCHES
from core.vcs.study.causes import REGISTERS, GameCause
from tests.conformance.cartridges import generate
from tests.support.assembler import assemble, cartridge

COUNTER = "INC $80 | LDA $80 | STA $81"


def replay_of(console, actions):
    return Replay(console.rom, console.save(), tuple(actions))


def one_run(console, settings, frames=3, **options):
    replay = replay_of(console, [0] * frames)
    [runs] = replay.run(list(settings), [list(settings.values())], lambda runs: runs, history=True, **options)
    return runs


@pytest.mark.parametrize(
    ("cause", "clamp", "counts"),
    [
        (GameCause.ram(0), False, [101, 102, 103]),
        (GameCause.ram(0), True, [100, 100, 100]),
        (GameCause.ram(0).at(1), False, [1, 101, 102]),
        (GameCause.ram(0).at(1), True, [1, 100, 100]),
    ],
)
def test_a_ram_cell(cause, clamp, counts):
    console = Console(cartridge(COUNTER))
    console.poke(0, 0)
    assert one_run(console, {cause: 100}, clamp=clamp).history[0, :, 1].tolist() == counts


def test_causes_in_any_order_of_frames_each_with_its_own_clamp():
    console = Console(cartridge(COUNTER + " | INC $82"))
    runs = one_run(
        console, {GameCause.ram(0).at(2): 50, GameCause.ram(2): 7, GameCause.ram(0): 10}, clamp=[0, 1, 0]
    )
    assert runs.history[0, :, 1:3].tolist() == [[11, 7], [12, 7], [51, 7]]


@pytest.mark.parametrize(("clamp", "seen"), [(False, [40, 41, 42]), (True, [40, 40, 40])])
def test_a_cpu_register(clamp, seen):
    runs = one_run(Console(cartridge("STY $80 | INY")), {GameCause.cpu("Y"): 40}, clamp=clamp)
    assert runs.history[0, :, 0].tolist() == seen


@pytest.mark.parametrize(("logic", "clamp", "colour"), [("", 0, 0x44), ("STA", 0, 0x1E), ("STA", 1, 0x44)])
def test_a_tia_register(logic, clamp, colour):
    console = Console(cartridge(logic and "LDA #$1E | STA COLUBK"))
    assert np.all(
        one_run(console, {GameCause.tia("COLUBK"): 0x44}, clamp=clamp, detail=PIXELS).screens == colour
    )


@pytest.mark.parametrize(("clamp", "seen"), [(False, [9, 1, 1]), (True, [9, 9, 9])])
def test_a_riot_register(clamp, seen):
    console = Console(cartridge("LDA SWACNT | STA $80 | LDA #1 | STA SWACNT"))
    assert one_run(console, {GameCause.riot("SWACNT"): 9}, clamp=clamp).history[0, :, 0].tolist() == seen


@pytest.mark.parametrize("clamp", [False, True])
def test_a_rom_byte_is_patched_for_one_run_only(clamp):
    console = Console(cartridge("LDA table | STA $80", data=".org $F800 | table: .byte 5"))
    [history] = replay_of(console, [0] * 3).run(
        [GameCause.rom(0x800).at(1)],
        [[77], [UNSET]],
        lambda r: r.history,
        clamp=clamp,
        history=True,
        threads=1,
    )
    assert history[:, :, 0].tolist() == [[5, 77, 77], [5, 5, 5]]


@pytest.mark.parametrize(("clamp", "seen"), [(False, [0xFF, 0xEF, 0xFF]), (True, [0xFF, 0xEF, 0xEF])])
def test_an_input(clamp, seen):
    runs = one_run(Console(cartridge("LDA SWCHA | STA $80")), {GameCause.input(1): Action.UP}, clamp=clamp)
    assert runs.history[0, :, 0].tolist() == seen


def test_the_states_own_clamps_hold_and_a_runs_clamps_end_with_it():
    console = Console(cartridge("INC $80 | INC $81"))
    console.clamp(0, 3)
    console.poke(1, 0)
    [ram] = replay_of(console, [0] * 2).run(
        [GameCause.ram(1)], [[9], [UNSET]], lambda r: r.ram, clamp=True, threads=1
    )
    assert ram[:, :2].tolist() == [[3, 9], [3, 2]]


@pytest.mark.parametrize("horizon", [1, 2, 5])
@pytest.mark.parametrize("name", ["pong", "journey_escape", "tia:1", "tia_pal:1", "tia_short:1", "tia_jam:1"])
def test_pictures_are_the_consoles_also_when_frames_are_short_unfinished_or_crashed(name, horizon):
    console, rng = Console(generate(name) if ":" in name else name), Random(horizon)
    console.track_objects = True
    causes = [GameCause.ram(0), GameCause.ram(1), GameCause.cpu("PCL"), GameCause.cpu("PCH")]
    for _ in range(6):
        start, actions = console.save(), rng.choices(range(18), k=horizon)
        table = [[rng.choice([UNSET, UNSET, rng.randrange(256)]) for _ in causes] for _ in range(8)]
        [runs] = replay_of(console, actions).run(causes, table, lambda runs: runs, detail=OBJECTS, threads=1)
        for index, row in enumerate(table):
            console.restore(start)
            console._machine["objects"] = 0  # It is no part of a state.
            for cause, value in zip(causes, row, strict=True):
                if value != UNSET:
                    console.set(cause, value)
            for action in actions:
                console.step(action)
            assert np.array_equal(runs.ram[index], console.ram)
            assert np.array_equal(runs.screens[index], console.screen)
            assert np.array_equal(runs.objects[index], console.objects)
        if rng.random() < 0.7:  # Otherwise go on from wherever that last run ended up.
            console.restore(start)
            console.step(rng.randrange(18))


@pytest.mark.parametrize("fault", ["JAM", "JMP *", "JMP $00F0", "BRK", "LAX $81"])
def test_a_run_that_leaves_the_rails_is_derailed(fault):
    replay = replay_of(Console(cartridge(f"LDA $80 | BEQ fine | {fault} | fine:")), [0] * 3)
    [derailed] = replay.run(
        [GameCause.ram(0)], [[0], [1], [0]], lambda r: r.derailed(replay.undisturbed()), threads=1
    )
    assert derailed.tolist() == [False, True, False]


def test_what_the_undisturbed_run_does_too_is_no_derailment():
    replay = replay_of(Console(cartridge("LAX $81")), [0])
    assert not replay.run([GameCause.ram(0)], [[1]], lambda runs: runs.derailed(replay.undisturbed()))[0]


def test_results_are_in_order_on_any_number_of_threads():
    replay, values = replay_of(Console(cartridge(COUNTER)), [0]), np.arange(255)[:, None]
    for threads in (1, 3):
        batches = replay.run([GameCause.ram(0)], values, lambda runs: runs.ram[:, 1], threads=threads)
        assert np.concatenate(batches).tolist() == list(range(1, 256))


@pytest.mark.parametrize(
    ("cause", "values", "message"),
    [
        (GameCause.ram(0), [[256]], "0 to 255, not 256"),
        (GameCause.ram(0), [[1.5]], "not 1.5"),
        (GameCause.ram(0), [[float("nan")]], "not nan"),
        (GameCause.ram(0), [1], "shape"),
        (GameCause.ram(0), [["1"]], "numbers"),
        (GameCause.ram(0), [[1], [1, 2]], "shape"),
        (GameCause.input(0), [[18]], "0 to 17"),
        (GameCause.input(2), [[1]], "beyond the horizon"),
        (GameCause.rom(4096), [[1]], "beyond the 4096 bytes"),
    ],
)
def test_bad_values_are_refused(cause, values, message):
    with pytest.raises(WorkbenchError, match=message):
        replay_of(Console(cartridge()), [0] * 2).run([cause], values, len)


def check_against_no_memo(replay, causes, table, held, detail):
    """Runs share no work where one of them could clamp a register."""

    def read(runs):
        parts = as_bytes(runs.ends), runs.history, runs.screens, runs.objects
        return [[part[run : run + 1].tobytes() for part in parts] for run in range(len(runs))]

    def ends(causes, table, held):
        batches = replay.run(causes, table, read, clamp=held, detail=detail, history=True, threads=1)
        return [run for batch in batches for run in batch]

    alone = ends([*causes, GameCause.cpu("A")], np.c_[table, np.full(len(table), UNSET)], [*held, True])
    for _ in range(2):  # The second time, the memo has what the first played.
        assert ends(causes, table, held) == alone


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize("detail", [COLLISIONS, OBJECTS])
@pytest.mark.parametrize("name", ["seaquest", "qbert", "elevator_action", "tia_short:1", "tia_jam:1"])
def test_runs_that_share_their_work_end_as_they_do_alone(name, detail, clamp):
    console, rng = Console(generate(name) if ":" in name else name), np.random.default_rng(0)
    for action in rng.integers(18, size=100):
        console.step(action)
    replay = replay_of(console, rng.integers(18, size=6).tolist())
    causes = [
        *map(GameCause.ram, range(0, 128, 3)),
        GameCause.ram(127),
        GameCause.ram(1).at(2),
        GameCause.ram(2).at(5),
    ]
    causes += [GameCause.input(1), GameCause.input(5), GameCause.cpu("X"), GameCause.tia("POSP0").at(3)]
    held = [clamp and cause.kind in ("ram", "input") for cause in causes]
    choices = rng.integers([cause.size for cause in causes], size=(2, len(causes)))
    table = np.where(rng.random((40, len(causes))) < 0.06, choices[np.arange(40) % 2], UNSET)

    check_against_no_memo(replay, causes, table, held, detail)


@pytest.mark.parametrize("detail", [COLLISIONS, OBJECTS])
@pytest.mark.parametrize("others", [0, MOST_PATCHES])
def test_runs_with_several_patches_at_several_frames_end_as_they_do_alone(detail, others):
    logic = "LDA $F400 | ADC $80 | STA $80 | LDA $F401 | STA COLUBK | EOR $81 | STA $81"
    replay = replay_of(Console(cartridge(logic)), [0] * 4)
    causes = [GameCause.rom(offset).at(frame) for offset in (0x400, 0x401) for frame in (0, 2, 3)]
    causes += [GameCause.ram(0), *(GameCause.rom(0x500 + unread) for unread in range(others))]
    table = np.random.default_rng(0).choice([UNSET, UNSET, 0, 6], (40, len(causes)))
    check_against_no_memo(replay, causes, table, [False] * len(causes), detail)


@pytest.mark.parametrize("name", ["pong", "space_invaders", "air_raid", "tia:1", "tia:2", "tia_pal:1"])
def test_runs_that_differ_only_in_the_tias_registers_end_as_they_do_alone(name):
    console, rng = Console(generate(name) if ":" in name else name), np.random.default_rng(0)
    for action in rng.integers(18, size=100):
        console.step(action)
    causes = [GameCause("tia", index, frame) for index in REGISTERS["tia"] for frame in (0, 2)]
    values = rng.integers(256, size=(3, len(causes)))[np.arange(200) % 3]
    table = np.where(rng.random(values.shape) < 0.03, values, UNSET)
    check_against_no_memo(replay_of(console, [1, 3, 4]), causes, table, [False] * len(causes), OBJECTS)


@pytest.mark.parametrize("name", ["joystick", "paddle", "driving", "keypad"])
@pytest.mark.parametrize("reading", ["$280", "$08", "$0C"])
def test_runs_that_differ_only_in_their_controls_end_as_they_do_alone(name, reading):
    """The rows of a keypad are driven in one segment, and read in a later one."""
    drive = "LDA #$FF | STA $281 | LDA $81 | STA $280 | LDA #$80 | STA VBLANK | ASL | STA VBLANK"
    count = f"LDX #200 | on: STA WSYNC | LDA {reading} | ASL | ADC $80 | STA $80 | DEX | BNE on"
    console = Console(cartridge(drive, count), controller=name)
    control = {"paddle": GameCause.knob, "keypad": GameCause.key}.get(name, GameCause.input)
    causes = [*map(control, range(3)), GameCause.ram(1)]
    table = np.random.default_rng(0).integers([cause.size for cause in causes], size=(60, 4))
    check_against_no_memo(replay_of(console, [0] * 4), causes, table, [False] * 4, COLLISIONS)


def test_runs_that_hear_the_dpcs_music_at_other_times_end_as_they_do_alone():
    listen = "LDA $80 | BEQ deaf | LDA $F005 | deaf: LDA #0 | STA $80"
    frame = "LDA #2 | STA VSYNC | STA WSYNC | STA WSYNC | LDA #0 | STA VSYNC"
    bank = assemble(
        f".org $F100 | start: {listen} | LDX #250 | on: STA WSYNC | DEX | BNE on | {frame} | JMP start"
    )
    console = Console(2 * bank + bytes(2048), scheme="DPC")
    causes = [GameCause.ram(0).at(frame) for frame in range(4)]
    table = np.array(list(product((0, 1), repeat=4)))
    check_against_no_memo(replay_of(console, [0] * 5), causes, table, [False] * 4, COLLISIONS)


def segments_kept():
    return scratch._idle[-1][2]["segment_count"].item()


def test_frames_share_the_segments_that_read_nothing_new():
    replay = replay_of(Console(cartridge(COUNTER + "| LDA #0")), [0, 1, 2, 3, 4] * 8)
    scratch.forget_segments()
    replay.run((), [[]], len, threads=1)
    assert 40 < segments_kept() < 2 * 40  # Alone, each of 40 frames would play eleven.


def test_a_memo_that_fills_up_starts_afresh():
    """Few frames have a segment in common, so the eight that read both cells are played anew."""
    console = Console(cartridge("INC $82", "LDX #200 | on: STA WSYNC | LDA $82 | LDY $83 | DEX | BNE on"))
    table = np.c_[np.arange(256), np.arange(256)]
    causes = [GameCause.ram(2), GameCause.ram(3)]
    check_against_no_memo(replay_of(console, [0] * 18), causes, table, [False] * 2, OBJECTS)
    assert segments_kept() < 8 * 256 * 18


def test_a_memo_serves_no_other_game():
    for value in (1, 2):
        assert one_run(Console(cartridge(f"LDA #{value} | STA $80 | LDA #0")), {}).ram[0, 0] == value


def test_a_huge_list_of_clamps_is_refused():
    with pytest.raises(WorkbenchError, match="at most"):
        replay_of(Console(cartridge()), [0]).run([GameCause.ram(0)], [[1]], len, clamp=range(10**12))


def test_a_patch_may_change_an_opcode_or_the_register_of_a_store():
    console = Console(cartridge("LDA #7 | STA GRP0 | INC $81"))
    console.poke(1, 0)
    store = console.rom.image.index(bytes([0x85, 0x1B, 0xE6, 0x81]))
    runs = one_run(
        console, {GameCause.rom(store + 1): 0x80, GameCause.rom(store + 2): 0xC6}
    )  # STA $80 | DEC $81
    assert runs.ram[0, :2].tolist() == [7, 253]


def test_cancelling_stops_the_threads():
    def cancel(_done):
        raise Cancelled

    done, threads = [], threading.active_count()
    with pytest.raises(Cancelled):
        map_in_threads(done.append, range(1000), 2, cancel)
    assert len(done) < 100
    assert threading.active_count() == threads
