"""Exported sources go through the real dasm."""

import shutil
import subprocess
from random import Random

import pytest

import workbench as wb
from core.vcs.rom.schemes import BANK, KB, LAYOUTS
from tests.support.assembler import assemble, cartridge
from tests.support.project import Project

pytestmark = pytest.mark.skipif(not shutil.which("dasm"), reason="dasm is not installed")

LOOP = "start: LDA #2 | STA VSYNC | STA WSYNC | STA WSYNC | STA WSYNC | LDA #0 | STA VSYNC | JMP start"
ODD_TEXTS = [
    *(
        "a",
        "X",
        "lda",
        "end",
        "2nd life",
        "x+1",
        "é",
        "日本",
        "ram_81",
        "LF800",
        "a.b",
        ".c",
        "[d]",
        "e" * 200,
    ),
    *("/* open", 'say "hi', "f;g", "h\n org 0", "i\r .byte 1", "j\0k", "{1}", "\\", "\ud800", "<b>l</b>"),
]


@pytest.fixture
def rebuild(tmp_path):
    """Gives a debugger's source, after checking that it assembles to these bytes."""

    def check(debugger, expected):
        debugger.export_source(tmp_path / "game.asm")
        command = ["dasm", "game.asm", "-f3", "-oout.bin"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False)
        assert done.returncode == 0, done.stdout[-2000:]
        assert (tmp_path / "out.bin").read_bytes() == expected
        return [" ".join(line.split()) for line in (tmp_path / "game.asm").read_text("utf-8").splitlines()]

    return check


@pytest.mark.parametrize("game", wb.bundled_games())
def test_every_bundled_game_before_and_after_play(game, rebuild):
    debugger = wb.Debugger(game)
    original = debugger.rom.path.read_bytes()
    rebuild(debugger, original)
    debugger.autoplay = 0
    debugger.run(30)
    assert {"sta WSYNC", "stx WSYNC"} & set(rebuild(debugger, original))


@pytest.mark.parametrize(
    ("scheme", "size"),
    [(name, size) for name, layout in LAYOUTS.items() for size in {layout.size, max(layout.sizes)}]
    + [("DPC", 10_495), *(("2K", size) for size in (64, 256, KB, 4 * KB))],
)
def test_every_scheme_with_noise_for_code(scheme, size, rebuild):
    """Noise holds every opcode, and jumps and branches to anywhere."""
    rng, unit = Random(size), min(LAYOUTS[scheme].bank, size)
    tail = assemble(f".org $FFC0 | {LOOP}")[-64:]
    filled = [rng.randbytes(unit - 64) if n < 4 else bytes([n]) * (unit - 64) for n in range(size // unit)]
    data = b"".join(each + tail for each in filled).ljust(size, b"\x55")
    data = data[: 2 * KB] * 2 if (scheme, size) == ("2K", BANK) else data
    debugger = wb.Debugger(wb.load_rom(data, scheme))
    rebuild(debugger, data)
    for bank in range(min(len(debugger.rom.image) // LAYOUTS[scheme].bank, 4)):
        debugger.annotations.mark(0xF000, 0xF000 + LAYOUTS[scheme].bank - 1, "code", bank)
        debugger.annotations.label(0xF000 + rng.randrange(unit), f"bank{bank}", bank)
    assert "sta WSYNC" in rebuild(debugger, data)


@pytest.mark.parametrize("argument", [b"\0\0", b"\x80\0", b"\x02\0", b"\x81\x01", b"\x01\xf8", b"\xfe\x1f"])
def test_every_opcode(argument, rebuild):
    image = bytearray(cartridge())
    image[0x800:0xC00] = b"".join(bytes([opcode]) + argument + b"\xea" for opcode in range(256))
    debugger = wb.Debugger(bytes(image))
    for start in range(0xF800, 0xFC00, 4):
        debugger.annotations.mark(start, start + 2, "code")
    rebuild(debugger, image)


def test_it_reads_as_a_source(rebuild):
    image = cartridge(
        logic="LDA $F800 | STA GRP0 | JSR $F810 | JSR $F813 | LDA $F811",
        data=".org $F800 | .byte $3C | .org $F810 | LDA #1 | .byte $2C, $A9, 2, $8D, $85, 0, $EA, $60",
    )
    debugger = wb.Debugger(image)
    debugger.names.rename("$85", "lives"), debugger.names.annotate("lives", "0 is the last")
    debugger.annotations.label(0xF800, "Ship"), debugger.annotations.comment(0xF810, "One or two")
    debugger.patch_rom(0x814, 7)
    lines = rebuild(debugger, image[:0x814] + b"\7" + image[0x815:])
    for line in ("lives = $85 ; 0 is the last", "lda Ship", "sta GRP0", ".byte %00111100 ; | XXXX |"):
        assert line in lines
    assert lines[lines.index("LF810") :][1:10] == [
        *("LF811 = * + 1", "lda #$01 ; One or two", ".byte $2C ; bit $07A9", "", "LF813", "lda #$07"),
        *("sta.w lives", "nop", "rts"),
    ]


def test_no_text_breaks_it(rebuild):
    image = cartridge(logic=" | ".join(f"LDA {0xF800 + n} | ASL {0x80 + n}" for n in range(len(ODD_TEXTS))))
    for as_labels in (True, False):
        debugger = wb.Debugger(image)
        for n, text in enumerate(ODD_TEXTS):
            if as_labels:
                debugger.annotations.label(0xF801 + n, text)
            else:
                debugger.names.rename(2 + n, text)
            debugger.annotations.comment(0xF000 + n, text), debugger.names.annotate(n, text)
        debugger.annotations.comment(0xF800, "long" * 2000 + " 日本" * 900)
        assert any("_2nd_life" in line for line in rebuild(debugger, image))


def test_a_header_and_a_short_file_come_back(rebuild):
    for data in (b"\0\xf0" + cartridge(), cartridge()[:-2]):
        rebuild(wb.Debugger(data), data)


def test_the_rom_is_not_written_over(tmp_path):
    (tmp_path / "game.bin").write_bytes(cartridge())
    debugger = wb.Debugger(tmp_path / "game.bin")
    for export in (debugger.export_source, debugger.export_symbols):
        with pytest.raises(wb.WorkbenchError, match="original ROM"):
            export(tmp_path / "game.bin")


def test_the_authors_source_is_not_written_over(tmp_path):
    debugger = wb.Debugger((project := Project(tmp_path)).rom)
    with pytest.raises(wb.WorkbenchError, match="own source"):
        debugger.export_source(tmp_path / "game.asm")
    assert (tmp_path / "game.asm").read_text() == project.source
    for _ in range(2):
        debugger.export_source(tmp_path / "other.asm")
