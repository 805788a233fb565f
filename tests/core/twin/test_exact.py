"""Small programs whose derivatives are known."""

import numpy as np
import pytest
import torch

from core.console import Console
from core.study.causes import Cause
from core.study.outputs import ObjectX, ObjectY, Pixel, RamByte
from core.study.task import Task
from core.twin.module import Twin
from resources.palettes import luminance
from tests.support.assembler import cartridge

A, B, C, RESULT = range(4)
NAMES = "a = $80 | b = $81 | c = $82 | result = $83 |"
# The usual way to place a sprite: a delay loop for 15 pixels at a time, and HMOVE for the rest.
PLACE = """
    STA WSYNC | SEC
    wait: SBC #15 | BCS wait
    EOR #7 | ASL | ASL | ASL | ASL | STA HMP0 | STA RESP0 | STA WSYNC | STA HMOVE
"""
SPRITE = "LDA #$0E | STA COLUP0 | LDA #$F0 | STA GRP0"


def task_of(output, values, frames=1, causes=None, **program):
    console = Console(cartridge(**program | {"setup": NAMES + program.get("setup", "")}))
    for cell, value in enumerate(values):
        console.poke(cell, value)
    return Task(console, [0] * frames, output, causes)


def gradient(task, *rule):
    twin = Twin(task, *rule)
    x = twin.values.requires_grad_()
    return torch.autograd.grad(twin(x).sum(), x)[0][0].numpy()


def slopes(logic, values, *rule, **more):
    return list(gradient(task_of(RamByte(RESULT), values, logic=logic, causes=[A, B, C], **more), *rule))


@pytest.mark.parametrize(
    ("logic", "values", "expected"),
    [
        ("LDA a", [5, 6, 7], [1, 0, 0]),
        ("LDA a | ASL | ASL | CLC | ADC b | SEC | SBC c | SBC c", [9, 6, 7], [4, 1, -2]),
        ("LDA a | CLC | ADC b", [0, 255, 0], [1, 1, 0]),
        ("LDA a | CLC | ADC #1", [255, 0, 0], [-255, 0, 0]),
        ("LDA a | CLC | ADC #2", [254, 0, 0], [1, 0, 0]),
        ("LDA a | EOR #$FF", [5, 0, 0], [-1, 0, 0]),
        ("LDA a | LSR | LSR", [8, 0, 0], [0.5, 0, 0]),
        ("LDA a | LSR | LSR | ASL | ASL | STA result | LDA a | AND #3 | ORA result", [8, 0, 0], [1, 0, 0]),
        ("LDA a | SEC | SBC a", [8, 0, 0], [0, 0, 0]),
        ("SED | LDA a | CLC | ADC #5 | CLD", [4, 0, 0], [4, 0, 0]),
        ("LDA a | PHA | LDA #0 | PLA", [4, 0, 0], [1, 0, 0]),
        ("LDA a | CMP b | PHP | PLA | AND #1", [4, 4, 0], [0.5, -0.5, 0]),
        ("LAX a | INX | TXA", [4, 0, 0], [1, 0, 0]),
        ("LDX #1 | LDA a,X", [4, 5, 6], [0, 1, 0]),
    ],
)
def test_straight_code(logic, values, expected):
    assert slopes(logic + "| STA result", values) == expected


def test_a_table_has_its_own_slope():
    program = {"logic": "LDX a | LDA squares,X | STA result", "data": "squares: .byte 0,1,4,9,16,25,36"}
    assert slopes(values=[4], **program) == [8, 0, 0]
    assert slopes(program["logic"], [4], "content", data=program["data"]) == [0, 0, 0]


@pytest.mark.parametrize(("a", "expected"), [(3, 0), (4, 10), (5, 10), (6, 0)])
def test_a_branch_has_a_slope_at_its_threshold(a, expected):
    logic = "LDX b | LDA a | CMP #5 | BCC low | TXA | ADC #19 | TAX | low: STX result"
    assert slopes(logic, [a, 30]) == [expected, 1, 0]
    assert slopes(logic, [a, 30], "content") == [0, 1, 0]


def test_a_loop_multiplies():
    assert slopes("LDX a | LDA #0 | again: CLC | ADC b | DEX | BNE again | STA result", [6, 7]) == [7, 6, 0]


def test_sixty_frames_of_motion():
    assert slopes("LDA a | CLC | ADC b | STA a | STA result", [10, 2], frames=60) == [1, 60, 0]


def test_a_byte_that_feeds_on_itself_stays_bounded():
    logic = "LDA a | CLC | ADC b | STA a | CLC | ADC b | STA b | STA result"
    assert 1 < max(np.abs(slopes(logic, [10, 2], frames=600))) <= 256


def test_a_clamped_cell_keeps_its_slope():
    console = Console(cartridge(logic="LDA #9 | STA $80 | LDA $80 | STA $83"))
    assert gradient(Task(console, [0], RamByte(RESULT)))[A] == 0
    console.clamp(A, 4)
    assert gradient(Task(console, [0], RamByte(RESULT)))[A] == 1


def test_rom_bytes_as_immediates_tables_and_addresses():
    data = ".org $F800 | sum: LDA #10 | ASL | CLC | ADC table | STA result | RTS | table: .byte 20,26,32"
    causes = [Cause.rom(0x801), Cause.rom(0x80A), Cause.rom(0x80B), Cause.rom(0x805)]
    task = task_of(RamByte(RESULT), [], causes=causes, logic="JSR sum", data=data)
    assert list(gradient(task)) == [2, 1, 0, (26 - 0x60) / 2]


@pytest.mark.parametrize("x", [29, 30, 31, 44, 45, 60, 77, 120])
def test_a_sprite_moves_one_pixel_a_unit_across_coarse_steps(x):
    task = task_of(ObjectX("P0"), [x], logic="LDA a |" + PLACE, setup=SPRITE)
    assert list(gradient(task)) == [1] + [0] * 127
    assert not gradient(task, "content").any()


def test_the_screen_derivative_is_the_difference_image():
    twin = Twin(task_of(ObjectX("P0"), [45], logic="LDA a |" + PLACE, setup=SPRITE))
    below, above = twin.rollout(twin.values + torch.eye(128)[[A]] * torch.tensor([[-1], [1]]))[1].numpy()
    assert (above != below).any()
    assert (twin.screen_derivative(A) == (above - below) / 2).all()


@pytest.mark.parametrize(
    "kernel",
    [
        "LDY #0 | line: STA WSYNC | LDA #0 | CPY a | BNE dark | LDA #2 | dark: STA ENABL | INY | BPL line",
        "LDX #ENABL | TXS | LDY #0 | line: STA WSYNC | CPY a | PHP | PLA | INY | BPL line | LDX #255 | TXS",
        "LDY a | line: STA WSYNC | DEY | BNE line | LDA #2 | STA ENABL | STA WSYNC | STY ENABL",
    ],
    ids=["branch", "pushed flags", "counted lines"],
)
def test_vertical_position(kernel):
    assert gradient(task_of(ObjectY("BL"), [50], kernel=kernel, setup="STA WSYNC | STA RESBL"))[A] == 1


@pytest.mark.parametrize("rule", ["secant", "content"])
def test_colour_is_content(rule):
    levels = luminance("NTSC")
    task = task_of(Pixel(80, 100), [0x46], logic="LDA a | STA COLUBK")
    assert gradient(task, rule)[A] == (levels[0x46] - levels[0x44]) / 2 > 0


def test_a_register_as_a_cause():
    levels = luminance("NTSC")
    task = task_of(Pixel(80, 100), [], causes=[Cause.tia("COLUBK")], setup="LDA #$46 | STA COLUBK")
    assert gradient(task)[0] == (levels[0x46] - levels[0x44]) / 2


def test_guided_stops_what_lowers_the_output_at_a_merge():
    logic = "LDA b | CLC | ADC c | STA result | LDA a | SEC | SBC result | STA result"
    assert slopes(logic, [90, 5, 6]) == [1, -1, -1]
    assert slopes(logic, [90, 5, 6], "guided") == [1, 0, 0]


@pytest.mark.parametrize(
    ("logic", "values", "baseline", "contributions"),
    [
        ("LDA a | ASL | SEC | SBC b", [100, 5, 7], [10, 15, 0], [180, 10, 0]),
        ("LDA a | CMP #50 | BCC low | LDA #50 | low:", [200, 0, 0], [10, 0, 0], [40, 0, 0]),
        ("LDA a | AND b", [8, 8, 0], [0, 0, 0], [4, 4, 0]),
        ("LDA a | ORA b", [8, 8, 0], [0, 0, 0], [4, 4, 0]),
    ],
    ids=["linear", "saturated", "and", "or"],
)
def test_deeplift_shares_out_the_change_from_the_baseline(logic, values, baseline, contributions):
    multipliers = slopes(logic + "| STA result", values, "deeplift", baseline)
    assert np.multiply(multipliers, np.subtract(values, baseline)) == pytest.approx(contributions)


def test_gradients_in_the_ram_before_each_frame():
    logic = "LDA c | ASL | STA result | LDA b | STA c | LDA a | STA b"
    gradients = Twin(task_of(RamByte(RESULT), [5, 6, 7], frames=3, logic=logic)).ram_gradients()
    assert gradients.shape == (3, 128)
    assert (gradients == 2 * np.eye(3, 128)).all()
