"""A cartridge of small circuits with known wiring, fed with noise so that play varies."""

from functools import cache

import numpy as np

import workbench as wb
from tests.support.assembler import cartridge

A, B, IDLE = 0, 1, 2
"""Random numbers below 64, drawn anew every 32 frames."""
BYSTANDER = 3
"""Drawn with A and equal to it, but never read."""
RELAY, MIRROR, DEAD_END = 4, 5, 6
"""A, 63 - A and IDLE, a frame later."""
END, SUM, CANCELLED, BOTH = 7, 8, 9, 10
"""RELAY; A + B; RELAY + MIRROR + B; and 50 if A and B are both 32 or more."""
SCRATCH, VIA_SCRATCH = 11, 12
"""B is copied through SCRATCH, which is then cleared."""
EITHER = 13
"""32 if A or B is 32 or more."""
WHITE, ECHO, SECOND_ECHO, OTHER_WHITE, FOLDED = range(16, 21)
"""A random byte in every frame; it one and two frames later; another; and |WHITE - 128| a frame later."""
SPARSE = 24, 25
"""Mostly (128, 128), and otherwise some way from there in one of the DIRECTIONS."""
WAVE, WAVE_COPY = 40, 60
"""A square wave with a period of 8 frames."""
STILL = 70, 71

DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians([10, 130, 250])])
_points = np.full((256, 2), 128)
_points[:120] += np.rint(DIRECTIONS[:, None] * np.arange(60, 100)[:, None]).astype(int).reshape(-1, 2)
_TABLES = {
    "shuffled": np.random.default_rng(0).permutation(256),
    "folded": abs(np.arange(256) - 128),
    "across": _points[:, 0],
    "down": _points[:, 1],
}

_LOGIC = """
    LDA $84 | STA $87 | CLC | ADC $85 | CLC | ADC $81 | STA $89
    LDA $80 | STA $84 | EOR #63 | STA $85 | LDA $82 | STA $86
    LDA $80 | CLC | ADC $81 | STA $88
    LDX #0 | LDA $80 | CMP #32 | BCC no | LDA $81 | CMP #32 | BCC no | LDX #50 | no: STX $8A
    LDA $80 | ORA $81 | AND #32 | STA $8D
    LDA $81 | STA $8B | LDA $8B | STA $8C | LDA #0 | STA $8B
    LDA $91 | STA $92 | LDX $90 | STX $91 | LDA folded,X | STA $94
    JSR draw | STA $90 | JSR draw | STA $93
    JSR draw | TAX | LDA across,X | STA $98 | LDA down,X | STA $99
    LDA $A8 | STA $BC | INC $F2 | LDA $F2 | AND #4 | STA $A8
    LDA $F2 | AND #31 | BNE held
    JSR draw | AND #63 | STA $80 | STA $83 | JSR draw | AND #63 | STA $81 | JSR draw | AND #63 | STA $82
    held:
"""
_DRAW = """
    draw: LDA $F0 | EOR SWCHA | TAX | LDA shuffled,X | CLC | ADC $F1 | CLC | ADC $F2 | TAX | LDA shuffled,X
          LDX $F0 | STX $F1 | STA $F0 | RTS
"""


@cache
def _settled():
    """A console in which A = 40 and B = 50 have spread, and will stay for 20 frames."""
    tables = "\n".join(f"{name}: .byte {','.join(map(str, table))}" for name, table in _TABLES.items())
    console = wb.Console(cartridge(logic=_LOGIC, data=_DRAW + tables))
    for cell, value in {A: 40, BYSTANDER: 40, B: 50, 0x72: 0}.items():
        console.poke(cell, value)
    for _ in range(3):
        console.step()
    return console


def circuit(output, causes, horizon=1):
    return wb.Task(_settled(), [0] * horizon, wb.RamByte(output), causes)


def weights(explanation):
    """By cell."""
    return dict(zip((cause.index for cause in explanation.task.causes), explanation.values, strict=True))


def edges(graph):
    """By (source, target), leaving out loops."""
    return {(i, j): weight for i, j, weight in graph.to_networkx().edges(data="weight") if i != j}
