"""The product's assembler, against dasm and against the disassembler."""

import shutil
import subprocess

import pytest

from core.support.errors import WorkbenchError
from core.vcs.debugger.disassembly import decode
from core.vcs.debugger.names import Names
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.rom.assembler import assemble

SYMBOLS = {"Score": 0x90, "Table": 0xF1FE, "LIVES": 3}
SOURCE = """
Top: lda #LIVES*2+1 ; a comment
 ldx #<Table
 ldy #>[Table+2]
 lda #>Table+2
 sta Score+1,x
 sta Score,y
 ldx Score,y
 lda.w Score
 lda (Score),y
 lda (Score,x)
 jmp (Table)
 asl
 and #%1010|1<<4
 cmp #010
 adc #-1
 eor #'a
 lax Score
 nop 0
 bne Top
 beq End
 bcc *+4
 .byte 1, $FF, Table/256&$F
 .word Table, End
 hex 0a0B
End: jsr Top
"""


@pytest.mark.skipif(not shutil.which("dasm"), reason="needs dasm")
def test_it_gives_the_bytes_that_dasm_gives(tmp_path):
    head = [" processor 6502", *(f"{name} = {value}" for name, value in SYMBOLS.items()), " org $F000"]
    (tmp_path / "a.asm").write_text("\n".join(head) + SOURCE)
    subprocess.run(["dasm", "a.asm", "-f3", "-oa.bin"], cwd=tmp_path, check=True)
    assert assemble(SOURCE, 0xF000, SYMBOLS.__getitem__).code == (tmp_path / "a.bin").read_bytes()


def test_every_disassembled_instruction_assembles_to_itself():
    for opcode in range(256):
        line = decode(0xF100, bytes([opcode, 0x90, 0xF2]), Names())
        code = assemble(line.text, 0xF100, SYMBOLS.__getitem__).code
        assert decode(0xF100, code, Names()).text == line.text
        assert code == line.data or op.UNDOCUMENTED[opcode]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("ldz #1", "no instruction called 'ldz'"),
        ("#1", "no instruction"),
        ("lda", "needs an operand"),
        ("sta #1", "cannot take the operand '#1'"),
        ("lda #256", "does not fit in a byte"),
        ("stx Table,y", "does not fit in a byte"),
        ("bne Table", "too far"),
        *((f"lda #{text}", "not an expression") for text in ("", "1 2", "[1", "1/0", "$G", "-" * 5000 + "1")),
        ("hex 0g", "not bytes in hex"),
    ],
)
def test_a_fault_is_named(source, words):
    with pytest.raises(WorkbenchError, match=words):
        assemble(source, 0xF000, SYMBOLS.__getitem__)
