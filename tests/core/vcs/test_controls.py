"""The other players and controllers, on the console, on the timeline and as causes."""

import pickle
from dataclasses import replace

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.console.controls import KEYS
from resources.games import Game
from tests.support.assembler import assemble

A = wb.Action
FRAME = "LDA #2 | STA VSYNC | STA WSYNC | STA WSYNC | STA WSYNC | LDA #0 | STA VSYNC | JMP start"
WAIT = "LDX #250 | wait: STA WSYNC | DEX | BNE wait"
LINES = "LDA $280 | STA $80 | LDA $0C | AND #$80 | STA $81 | LDA $0D | AND #$80 | STA $82"
# Counts the steps of the left wheel in $84, as a game does: by the last code and this one.
WHEEL = f"""{LINES} | LDA $83 | ASL | ASL | AND #12 | STA $83 | LDA $80 | LSR | LSR | LSR | LSR | AND #3
    | ORA $83 | STA $83 | TAX | LDA steps,X | CLC | ADC $84 | STA $84"""
STEPS = "steps: .byte 0, 255, 1, 0, 1, 0, 0, 255, 255, 0, 0, 1, 0, 1, 255, 0"


def scan(port):
    """Drives each row low in turn, and leaves in $80 + port the number of the key that is down."""
    lines = [f"LDA #0 | STA {0x80 + port}"]
    for row in range(4):
        lines.append(f"LDA #{0xFF ^ (1 << (row + 4 - 4 * port))} | STA $280 | STA WSYNC")
        for column, register in enumerate((8 + 2 * port, 9 + 2 * port, 12 + port)):
            key = 3 * row + column + 1
            lines.append(
                f"BIT {register} | BMI up{port}x{key} | LDA #{key} | STA {0x80 + port} | up{port}x{key}: NOP"
            )
    return " | ".join(lines)


def console_for(program, left, right, data=""):
    image = assemble(f".org $F000 | start: CLD | {program} | {WAIT} | {FRAME} | {data}")
    game = Game(tv_format="NTSC", controllers=(left, right))
    return wb.Console(replace(wb.load_rom(image), game=game))


def keypads(left="keypad", directions=0xFF):
    return console_for(f"LDA #{directions} | STA $281 | {scan(0)} | {scan(1)}", left, "keypad")


def wheel():
    console = console_for(WHEEL, "driving", "driving", STEPS)
    console.poke(4, 100)
    return console


def test_each_joystick_has_its_own_lines():
    console = console_for(LINES, "joystick", "joystick")
    console.step(A.UP, A.RIGHTFIRE)
    assert console.ram[:3].tolist() == [0b1110_0111, 0x80, 0]
    console.step(A.FIRE)
    assert console.ram[:3].tolist() == [0xFF, 0, 0x80]


@pytest.mark.parametrize(("game", "order"), [("warlords", [0, 1, 2, 3]), ("pong", [1, 0, 3, 2])])
def test_four_paddles_are_placed_turned_and_fired(game, order):
    console = wb.Console(game)
    for player, paddle in enumerate(order):
        before = [0] * player
        console.step(wb.Controls(*before, A.LEFTFIRE, knobs=[None] * player + [128]))
        assert console.save().chips["controllers"]["paddles"][0, paddle] == 408_823 + 23_000
        assert console.peek(0x280) == 0xFF ^ (0x80, 0x40, 0x08, 0x04)[paddle]
    console.step(wb.Controls(knobs=[1, 255]))
    assert console.save().chips["controllers"]["paddles"][0, order[:2]].tolist() == [790_196, 27_450]


def test_a_wheel_steps_through_its_code_and_stays():
    console, codes = wheel(), []
    for action in [A.RIGHT] * 5 + [A.FIRE, A.LEFT, A.LEFT]:
        console.step(action, A.LEFT)
        codes.append(divmod(int(console.ram[0]), 16))
    assert [left - 12 for left, _ in codes] == [1, 0, 2, 3, 1, 1, 3, 2]
    assert [right - 12 for _, right in codes] == [2, 0, 1, 3] * 2
    assert console.ram[4] == 103


def test_a_program_finds_every_key_of_both_keypads():
    console = keypads()
    for number, key in enumerate((None, *KEYS)):
        console.step(wb.Controls(keys=[key, KEYS[-number]]))
        assert console.ram[:2].tolist() == [number, -number % 12 + 1]


def test_only_rows_that_are_outputs_are_driven():
    console = keypads(directions=0x0F)
    console.step(wb.Controls(keys=["5", "5"]))
    assert console.ram[:2].tolist() == [0, 5]
    assert console.peek(0x280) == 0xF7


def test_a_write_to_swcha_does_not_reach_a_joystick():
    console = keypads("joystick")
    console.step(wb.Controls(A.DOWN, keys=["1", "#"]))
    assert (console.peek(0x280), console.ram[1]) == (0xD7, 12)


def test_controls_are_numbers_that_say_what_they_hold():
    controls = wb.Controls(A.FIRE, 0, 3, knobs=[None, 7], keys=[None, "#"])
    assert repr(controls) == "wb.Controls(1, 0, 3, knobs=[None, 7], keys=[None, '#'])"
    assert pickle.loads(pickle.dumps(controls)).keys == (None, "#")
    assert wb.Controls(A.LEFT) == A.LEFT


@pytest.mark.parametrize(
    "bad",
    [
        lambda it: it.step(99),
        lambda it: it.step(0, 18),
        lambda it: it.step(0, None),
        lambda it: it.step(1 << 62),
        lambda it: it.step(1 << 70),
        lambda it: it.step(wb.Controls(0, 1) + 31),
        lambda _: wb.Controls(0, 0, 0, 0, 0),
        lambda _: wb.Controls(knobs=[0]),
        lambda _: wb.Controls(knobs=5),
        lambda _: wb.Controls(keys=["12"]),
        lambda _: wb.Cause.input(0, player=0),
        lambda _: wb.Cause.key(0, "middle"),
        lambda it: wb.Task(it, causes=[wb.Cause.knob()]),
        lambda it: wb.Task(it, causes=[wb.Cause.input(0, 3)]),
    ],
)
def test_bad_controls_are_refused(bad):
    with pytest.raises(wb.WorkbenchError):
        bad(wb.Console("rally"))


@pytest.fixture
def duel():
    """Ten frames of one player, and then twenty of two."""
    debugger = wb.Debugger(
        console_for(f"{LINES} | LDA $80 | CLC | ADC $85 | STA $85", "joystick", "joystick")
    )
    debugger.run(10, A.UP)
    debugger.run(20, A.UP, A.LEFT)
    return debugger


def test_the_second_player_is_rewound_branched_compared_and_undone(duel):
    end = duel.console.save()
    duel.seek(5)
    duel.run(25)
    assert duel.console.save() == end
    duel.seek(20)
    duel.step_frame(second=A.DOWN)
    assert [branch.frames for branch in duel.timeline.branches] == [30, 21]
    assert (duel.ram[0], duel.compare().original_ram[0]) == (0xED, 0xEB)
    duel.undo()
    assert duel.next_actions(2) == [wb.Controls(A.UP, A.LEFT)] * 2


def test_a_session_keeps_the_controls_of_its_play_and_tasks(tmp_path):
    debugger = wb.Debugger("warlords")
    debugger.run(5, A.LEFT)
    debugger.run(20, wb.Controls(0, A.RIGHT, knobs=[40, None, 200]))
    debugger.seek(15)
    task = wb.Task(debugger.console, debugger.next_actions(10), causes=[wb.Cause.knob(2, 3), 5])
    debugger.run(3, 0, A.FIRE)
    path = tmp_path / "four.h5"
    wb.save_session(wb.Session(debugger.rom, [wb.Study(task)], play=debugger.export()), path)
    session = wb.load_session(path)
    again, kept = session.debugger(), session.studies[0].task
    assert again.console.save() == debugger.console.save()
    assert (kept.actions, kept.causes, kept.values[0]) == (task.actions, task.causes, 200)
    again.seek(25, again.timeline.branches[0])
    assert np.array_equal(again.ram, task.undisturbed.ram[0])
    with h5py.File(path, "r+") as file:
        file["play/branches/0/actions"][7] = 1 << 40
    with pytest.raises(wb.WorkbenchError, match="actions of branch 0"):
        wb.load_session(path)


def test_the_oracle_and_the_twin_follow_the_second_player(duel):
    duel.seek(10)
    causes = [wb.Cause.input(1, 2), wb.Cause.input(1), wb.Cause.input(0, 2), 5]
    task = wb.Task(duel.console, duel.next_actions(2), wb.RamByte(0), causes)
    assert (task.values[:3].tolist(), task.y) == ([A.LEFT, A.UP, A.LEFT], 0xEB)
    oracle = wb.Oracle(task)
    assert oracle.effects().delta[0, [A.NOOP, A.UP, A.RIGHT]].tolist() == [4, 3, -4]
    assert not oracle.effects().delta[2, :18].any()
    assert wb.explain("occlusion", task).values.astype(bool).tolist() == [True, True, False, False]
    for rule in ("secant", "exact"):
        twin = wb.Twin(task, rule)
        twin(values := twin.values.requires_grad_()).backward()
        assert values.grad[0].tolist() == oracle.slopes().tolist()
    twin = wb.Twin(task.replace(causes=[5]))
    assert twin.actions(twin.buttons) == list(task.actions)


def test_a_key_is_a_cause_and_its_row_carries_data():
    causes = [wb.Cause.key(1, "right"), wb.Cause.key(0, "right"), 1]
    task = wb.Task(keypads(), [wb.Controls(keys=[None, "4"])] * 2, wb.RamByte(1), causes)
    assert wb.Oracle(task).effects().delta[0, :13].tolist() == list(range(-4, 9))
    assert task.system.dataflow(task, 2).values[:, 2].tolist() == [1, 0, 0]
    console = console_for("LDA #$F0 | STA $281 | LDA $85 | STA $280 | LDA 8 | STA $86", "keypad", "joystick")
    task = wb.Task(console, [0], wb.RamByte(6), [5, 6])
    assert task.system.dataflow(task, 1).values[0, 1]


def test_a_turn_of_the_wheel_lasts_for_data_flow_and_the_twin():
    task = wb.Task(wheel(), [0] * 3, wb.RamByte(0), [wb.Cause.input(0), 0])
    assert task.system.dataflow(task, 3).values[0, 1]
    twin = wb.Twin(task.replace(causes=[0]))
    twin(twin.values, buttons := twin.buttons.requires_grad_()).backward()
    assert buttons.grad[0, 0].tolist() == [0, 0, -16, -32, 0]


def test_a_knob_has_the_slope_that_moves_the_paddle():
    console = wb.Console("pong")
    for _ in range(60):
        console.step(wb.Controls(knobs=[128]))
    causes = [wb.Cause.knob(frame) for frame in range(6)]
    task = wb.Task(console, [wb.Controls(knobs=[128])] * 6, wb.RamByte(51), causes)
    slopes = wb.Oracle(task).slopes()
    assert slopes.any()
    assert np.array_equal(wb.explain("saliency", task).values != 0, slopes != 0)


def test_recordings_play_the_controls_that_are_causes():
    causes = [wb.Cause.key(0, "right"), 1]
    task = wb.Task(keypads(), [0], wb.RamByte(1), causes)
    played = task.system.recordings(task.causes, "methods").of(task.causes)
    assert np.unique(played[..., 0]).tolist() == list(range(13))
    assert np.array_equal(played[:, :-1, 0], played[:, 1:, 1])  # The program finds the key of the last frame.
