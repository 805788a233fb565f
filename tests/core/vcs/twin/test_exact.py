"""Small programs whose derivatives are known."""

import numpy as np
import pytest
import torch

from core.vcs.console.console import Console
from core.vcs.hardware.machine import OBJECTS
from core.vcs.study.causes import GameCause
from core.vcs.study.outputs import ChangedPixels, ObjectX, ObjectY, Pixel, RamByte
from core.vcs.study.task import GameTask
from core.vcs.twin.derivatives import Derivatives
from core.vcs.twin.kernel import trace_frames_slowly
from core.vcs.twin.module import Twin
from core.vcs.twin.run import View
from core.vcs.twin.tangents import FRAME_ROWS, GUIDED, MOST_TERMS, NODE, SECANT, TAPE_ROWS
from core.vcs.twin.tracer import TangentTracer
from resources.palettes import luminance
from tests.support.assembler import INSTRUCTIONS, cartridge
from tests.support.twin_programs import NAMES, PLACE, RESULT, SPRITE, P, Q, R, gradient, task_of


def slopes(logic, values, *rule, **more):
    return list(gradient(task_of(RamByte(RESULT), values, logic=logic, causes=[P, Q, R], **more), *rule))


@pytest.mark.parametrize(
    ("logic", "values", "expected"),
    [
        ("LDA p", [5, 6, 7], [1, 0, 0]),
        ("LDA p | ASL | ASL | CLC | ADC q | SEC | SBC r | SBC r", [9, 6, 7], [4, 1, -2]),
        ("LDA p | CLC | ADC q", [0, 255, 0], [1, 1, 0]),
        ("LDA p | CLC | ADC #1", [255, 0, 0], [1, 0, 0]),
        ("LDA p | CLC | ADC #2", [254, 0, 0], [1, 0, 0]),
        ("LDA p | EOR #$FF", [5, 0, 0], [-1, 0, 0]),
        ("LDA p | LSR | LSR", [8, 0, 0], [0.5, 0, 0]),
        ("LDA p | LSR | LSR | ASL | ASL | STA result | LDA p | AND #3 | ORA result", [8, 0, 0], [1, 0, 0]),
        ("LDA p | SEC | SBC p", [8, 0, 0], [0, 0, 0]),
        ("SED | LDA p | CLC | ADC #5 | CLD", [4, 0, 0], [4, 0, 0]),
        ("LDA p | PHA | LDA #0 | PLA", [4, 0, 0], [1, 0, 0]),
        ("LDA p | CMP q | PHP | PLA | AND #1", [4, 4, 0], [0.5, -0.5, 0]),
        ("LAX p | INX | TXA", [4, 0, 0], [1, 0, 0]),
        ("LDX #1 | LDA p,X", [4, 5, 6], [0, 1, 0]),
    ],
)
def test_straight_code(logic, values, expected):
    assert slopes(logic + "| STA result", values) == expected


def test_a_table_has_its_own_slope():
    program = {"logic": "LDX p | LDA squares,X | STA result", "data": "squares: .byte 0,1,4,9,16,25,36"}
    assert slopes(values=[4], **program) == [8, 0, 0]
    assert slopes(program["logic"], [4], "content", data=program["data"]) == [0, 0, 0]


@pytest.mark.parametrize(("p", "expected"), [(3, 0), (4, 10), (5, 10), (6, 0)])
def test_a_branch_has_a_slope_at_its_threshold(p, expected):
    logic = "LDX q | LDA p | CMP #5 | BCC low | TXA | CLC | ADC #20 | TAX | low: STX result"
    assert slopes(logic, [p, 30]) == [expected, 1, 0]
    assert slopes(logic, [p, 30], "content") == [0, 1, 0]


def test_a_mode_that_switches_long_logic_on_has_a_slope():
    logic = "LDA p | BEQ off | LDX #100 | again: INC result | DEX | BNE again | off:"
    assert slopes(logic, [0, 0, 0, 7]) == [100, 0, 0]


def test_a_jump_is_not_scaled_by_the_slope_of_another_cause():
    """p adds 40 to q, and the sum crosses a threshold just as one step of q does."""
    logic = """
        LDA q | LDX p | BEQ plain | CLC | ADC #40
        plain: LDX #0 | CMP #11 | BCC low | LDX #6 | low: STX result
    """
    assert slopes(logic, [0, 10]) == [6, 3, 0]


def test_a_cause_that_meets_itself_by_two_ways_acts_once():
    logic = "LDA p | CLC | ADC q | STA $90 | LDA p | CLC | ADC r | AND $90 | STA result"
    assert slopes(logic, [4, 4, 4]) == [1, 4, 4]


@pytest.mark.parametrize("jump", ["JMP (p)", "LDA q | PHA | LDX p | DEX | TXA | PHA | RTS"])
def test_a_computed_jump_has_a_slope(jump):
    logic = f"LDY #20 | {jump} | back: STY result"
    setup, data = "LDA #$12 | STA p | LDA #$F8 | STA q", ".org $F811 | INY | INY | INY | JMP back"
    assert slopes(logic, [], setup=setup, data=data)[P] == -1


def test_the_address_of_a_write_has_a_slope():
    logic = "LDA #0 | STA result | LDX p | LDA #50 | STA $80,X"
    assert slopes(logic, [4]) == [-25, 0, 0]


def test_a_step_that_jams_the_console_leaves_the_others_their_slopes():
    assert slopes("LDA q | BEQ fine | JAM | fine: LDA p | ADC q | STA result", [5, 0]) == [1, 0, 0]


def test_a_byte_that_too_many_causes_meet_in_merges_them():
    count = 2 * MOST_TERMS
    logic = f"LDA #0 | LDX #{count} | again: CLC | ADC $8F,X | DEX | BNE again | STA result"
    task = task_of(RamByte(RESULT), [0] * 16 + [2] * count, logic=logic)
    assert len(TangentTracer(task, SECANT, None).causes(task.values, np.array([0]), View()).rows)
    assert list(gradient(task)) == [0] * 16 + [1] * count + [0] * (112 - count)


def test_no_slope_is_steeper_than_the_outputs_range_allows():
    """Under "guided" p and q merge, and the jump that one step makes is scaled by q's slope of 8."""
    logic = "LDA q | ASL | ASL | ASL | CLC | ADC p | LDX #0 | CMP #21 | BCC low | LDX #200 | low: STX result"
    assert slopes(logic, [4, 2]) == [100, 100, 0]
    assert slopes(logic, [4, 2], "guided") == [100, 127.5, 0]


def test_a_loop_multiplies():
    assert slopes("LDX p | LDA #0 | again: CLC | ADC q | DEX | BNE again | STA result", [6, 7]) == [7, 6, 0]


def test_sixty_frames_of_motion():
    assert slopes("LDA p | CLC | ADC q | STA p | STA result", [10, 2], frames=60) == [1, 60, 0]


def test_a_run_goes_on_when_the_kernels_tape_has_been_emptied():
    merges = "LDX #100 | again: LDA q | CLC | ADC r | DEX | BNE again |"
    frames = 2 * (TAPE_ROWS - FRAME_ROWS) // 200
    logic = merges + "LDA p | CLC | ADC q | STA p | STA result"
    task = task_of(RamByte(RESULT), [10, 2, 3], frames=frames, logic=logic, causes=[P, Q, R])
    tape = TangentTracer(task, GUIDED, None).causes(task.values, np.array(task.actions), View())
    assert len(tape.rows) > 2 * (TAPE_ROWS - FRAME_ROWS)
    assert np.bincount(tape.rows[:, NODE].astype(int))[4:].tolist() == [2] * (101 * frames)


def test_a_byte_that_feeds_on_itself_stays_bounded():
    logic = "LDA p | CLC | ADC q | STA p | CLC | ADC q | STA q | STA result"
    assert 1 < max(np.abs(slopes(logic, [10, 2], frames=600))) <= 256
    task = task_of(RamByte(RESULT), [10, 2], frames=600, logic=logic)
    assert 1 < abs(Derivatives(task, "guided").ram_jacobian()).max() <= 256


def test_a_clamped_cell_keeps_its_slope():
    console = Console(cartridge(logic="LDA #9 | STA $80 | LDA $80 | STA $83"))
    assert gradient(GameTask(console, [0], RamByte(RESULT)))[P] == 0
    console.clamp(P, 4)
    assert gradient(GameTask(console, [0], RamByte(RESULT)))[P] == 1


def test_rom_bytes_as_immediates_tables_and_addresses():
    data = ".org $F800 | sum: LDA #10 | ASL | CLC | ADC table | STA result | RTS |"
    data += ".byte 14 | table: .byte 20,26"
    causes = [GameCause.rom(0x801), GameCause.rom(0x80B), GameCause.rom(0x80C), GameCause.rom(0x805)]
    task = task_of(RamByte(RESULT), [], causes=causes, logic="JSR sum", data=data)
    assert list(gradient(task)) == [2, 1, 0, 6]


@pytest.mark.parametrize("x", [29, 30, 31, 44, 45, 60, 77, 120])
def test_a_sprite_moves_one_pixel_a_unit_across_coarse_steps(x):
    task = task_of(ObjectX("P0"), [x], logic="LDA p |" + PLACE, setup=SPRITE)
    assert list(gradient(task)) == [1] + [0] * 127
    assert not gradient(task, "content").any()


def test_the_screen_derivative_is_the_difference_image():
    twin = Twin(task_of(ObjectX("P0"), [45], logic="LDA p |" + PLACE, setup=SPRITE))
    below, above = twin.rollout(twin.values + torch.eye(128)[[P]] * torch.tensor([[-1], [1]]))[1].numpy()
    assert (above != below).any()
    assert (twin.screen_derivative(P) == (above - below) / 2).all()


@pytest.mark.parametrize(
    "kernel",
    [
        "LDY #0 | line: STA WSYNC | LDA #0 | CPY p | BNE dark | LDA #2 | dark: STA ENABL | INY | BPL line",
        "LDX #ENABL | TXS | LDY #0 | line: STA WSYNC | CPY p | PHP | PLA | INY | BPL line | LDX #255 | TXS",
        "LDY p | line: STA WSYNC | DEY | BNE line | LDA #2 | STA ENABL | STA WSYNC | STY ENABL",
    ],
    ids=["branch", "pushed flags", "counted lines"],
)
def test_vertical_position(kernel):
    assert gradient(task_of(ObjectY("BL"), [50], kernel=kernel, setup="STA WSYNC | STA RESBL"))[P] == 1


@pytest.mark.parametrize("rule", ["secant", "content"])
def test_colour_is_content(rule):
    levels = luminance("NTSC")
    task = task_of(Pixel(80, 100), [0x46], logic="LDA p | STA COLUBK")
    assert gradient(task, rule)[P] == (levels[0x46] - levels[0x44]) / 2 > 0


def test_a_register_as_a_cause():
    levels = luminance("NTSC")
    task = task_of(Pixel(80, 100), [], causes=[GameCause.tia("COLUBK")], setup="LDA #$46 | STA COLUBK")
    assert gradient(task)[0] == (levels[0x46] - levels[0x44]) / 2


def test_guided_stops_what_lowers_the_output_at_a_merge():
    logic = "LDA q | CLC | ADC r | STA result | LDA p | SEC | SBC result | STA result"
    assert slopes(logic, [90, 5, 6]) == [1, -1, -1]
    assert slopes(logic, [90, 5, 6], "guided") == [1, 0, 0]


@pytest.mark.parametrize(
    ("logic", "values", "baseline", "contributions"),
    [
        ("LDA p | ASL | SEC | SBC q", [100, 5, 7], [10, 15, 0], [180, 10, 0]),
        ("LDA p | CMP #50 | BCC low | LDA #50 | low:", [200, 0, 0], [10, 0, 0], [40, 0, 0]),
        ("LDA p | AND q", [8, 8, 0], [0, 0, 0], [4, 4, 0]),
        ("LDA p | ORA q", [8, 8, 0], [0, 0, 0], [4, 4, 0]),
    ],
    ids=["linear", "saturated", "and", "or"],
)
def test_deeplift_shares_out_the_change_from_the_baseline(logic, values, baseline, contributions):
    multipliers = slopes(logic + "| STA result", values, "deeplift", baseline)
    assert np.multiply(multipliers, np.subtract(values, baseline)) == pytest.approx(contributions)


def test_gradients_in_the_ram_before_each_frame():
    logic = "LDA r | ASL | STA result | LDA q | STA r | LDA p | STA q"
    gradients = Twin(task_of(RamByte(RESULT), [5, 6, 7], frames=3, logic=logic)).ram_gradients()
    assert gradients.shape == (3, 128)
    assert (gradients == 2 * np.eye(3, 128)).all()


def test_ram_gradients_do_not_fade_over_a_long_horizon():
    gradients = Twin(task_of(RamByte(RESULT), [5], frames=300, logic="LDA p | STA result")).ram_gradients()
    assert (gradients[:, P] == 1).all()


def test_a_missile_let_go_from_its_player_follows_it():
    logic = "LDA p |" + PLACE + "LDA #2 | STA RESMP0 | STA ENAM0 | LDA #0 | STA RESMP0"
    assert gradient(task_of(ObjectX("M0"), [50], logic=logic))[P] == 1


def test_a_pointer_and_an_index_share_a_table():
    program = {"logic": "LDY r | LDA (p),Y | STA result", "data": ".org $F800 | .byte 0,1,4,9,16,25,36"}
    task = task_of(RamByte(RESULT), [1, 0xF8, 2], causes=[P, R], **program)
    assert list(gradient(task)) == [6, 6]


def test_changed_pixels_gives_the_size_of_the_derivative_only_at_its_minimum():
    twin = Twin(task_of(ChangedPixels(), [50], logic="LDA p |" + PLACE, setup=SPRITE))
    x = (twin.values + torch.eye(128)[[P]] * torch.tensor([[-2], [0], [1], [2], [9]])).requires_grad_()
    y = twin(x)
    y.sum().backward()
    step = y[2].item()
    assert step > 0
    assert x.grad[:, P].tolist() == [-step, step, step, step, 0]
    assert not x.grad[:, 1:].any()


def test_every_opcode_has_the_consoles_own_secant():
    """One cause feeds an operand, a register or the carry. All that comes out is then kept in RAM."""
    rng = np.random.default_rng(0)
    operands = {
        "": "",
        "im": "#$35",
        "zp": "$90",
        "ab": "$F000",
        "zx": "$90,X",
        "zy": "$90,Y",
        "ax": "$F000,X",
    }
    operands |= {"ay": "$F000,Y", "iy": "($94),Y"}
    skipped = {
        "BRK",
        "JAM",
        "JMP",
        "JSR",
        "RTI",
        "RTS",
        "PLP",
        "SED",
        "SEI",
        "CLI",
        "SHA",
        "SHS",
        "SHX",
        "SHY",
    }
    forms = sorted({form for form in INSTRUCTIONS if form[0] not in skipped and form[1] in operands})
    forms = [
        (name, mode) for name, mode in forms if mode in ("", "im", "zp") or name in ("LDA", "LDX", "ADC")
    ]
    data = "".join(
        f".org {0xF400 + 8 * n} | {name} {operands[mode]} | JMP keep |"
        for n, (name, mode) in enumerate(forms)
    )
    logic = """
        LDX #$E0 | TXS | LDA $93 | LSR | CLV | LDA p | LDX q | LDY r | JMP ($96)
        keep: STA $A0 | STX $A1 | STY $A2 | TSX | STX $A3 | LDX #$FF | TXS
        LDA #0 | ROL | STA $A4
    """
    console = Console(cartridge(setup=NAMES + "LDA #$F4 | STA $97 | STA $95", logic=logic, data=data))
    for n, form in enumerate(forms):
        for cell, value in zip((0, 1, 2, 0x10, 0x13), rng.integers(20, 60, 5), strict=True):
            console.poke(cell, value)
        console.poke(0x16, 8 * n % 256), console.poke(0x17, 0xF4 + 8 * n // 256)
        for cause in (P, Q, R, 0x10, 0x13):
            twin = Derivatives(GameTask(console, [0], causes=[cause]), threads=1)
            below, above = twin.rollouts(twin.points(twin.task.values + np.array([[-1], [1]])))[0].astype(int)
            assert ((2 * twin.ram_jacobian()[0] - (above - below))[:0x61] % 256 == 0).all(), (form, cause)


@pytest.mark.parametrize("game", ["pong", "breakout", "seaquest", "space_invaders", "pitfall", "rally"])
@pytest.mark.parametrize("rule", [SECANT, GUIDED])
def test_the_kernel_that_stands_in_at_first_leaves_the_same_tape(game, rule, monkeypatch):
    console = Console(game)
    for _ in range(150):
        console.step(1)
    task = GameTask(console, [2, 3, 1, 4, 0, 0])

    def traced():
        view = View(OBJECTS, range(len(console.screen)))
        tape = TangentTracer(task, rule, None).causes(task.values, np.array(task.actions), view)
        return [each.tobytes() for each in (tape.rows, tape.cells, tape.terms, tape.diffs, tape.run.ends)]

    expected = traced()
    monkeypatch.setattr("core.vcs.twin.run._trace_frames", trace_frames_slowly)
    assert traced() == expected
    assert any(expected[1])
