"""Cartridges that compute known functions of a few RAM cells, for testing attribution methods."""

from functools import cache

import workbench as wb
from tests.support.assembler import cartridge

INPUTS = range(6)
"""The cells a to f. No formula reads f."""

LINEAR, EITHER, COALITION, SQUARE, STEP, CANCELLED = range(16, 22)
COALITION_VALUES = (10, 20, 14, 30, 16, 28, 18, 40)

_FORMULAS = """
    ; LINEAR = 100 + a + 2b - c
    LDA $81 | ASL | CLC | ADC $80 | CLC | ADC #100 | SEC | SBC $82 | STA $90
    ; EITHER = 50 unless both a and b are 0
    LDA $80 | ORA $81 | BEQ neither | LDA #50 | neither: STA $91
    ; COALITION = the table's entry for the bits a, b and c
    LDA $82 | ASL | ORA $81 | ASL | ORA $80 | AND #7 | TAX | LDA coalitions,X | STA $92
    ; SQUARE = d * d
    LDA $83 | AND #15 | TAX | LDA squares,X | STA $93
    ; STEP = 80 if e is 100 or more
    LDA #0 | LDX $84 | CPX #100 | BCC low | LDA #80 | low: STA $94
    ; CANCELLED = 100 + 2a - (a + b)
    LDA $80 | CLC | ADC $81 | STA $96 | LDA $80 | ASL | CLC | ADC #100 | SEC | SBC $96 | STA $95
"""
_TABLES = f"""
    coalitions: .byte {",".join(map(str, COALITION_VALUES))}
    squares:    .byte {",".join(str(d * d) for d in range(16))}
"""
_PLAY = """
    ; a takes 10 and 12 in turn, b is 20, and f counts frames
    INC $85 | LDA $85 | AND #1 | ASL | ADC #10 | STA $80 | LDA #20 | STA $81
"""


@cache
def _cartridge(playing):
    return wb.load_rom(cartridge(logic=_FORMULAS + _PLAY * playing, data=_TABLES))


def formula(output, values=(), *, playing=False, horizon=1, causes=INPUTS):
    """The task of explaining one formula at these inputs. In play they are all 0, unless `playing`."""
    console = wb.Console(_cartridge(playing))
    for cell, value in enumerate(values):
        console.poke(cell, value)
    return wb.Task(console, [0] * horizon, wb.RamByte(output), causes)
