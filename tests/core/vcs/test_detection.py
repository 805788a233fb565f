import random

import pytest

import workbench as wb
from core.vcs.rom.detection import detect_scheme
from core.vcs.rom.schemes import CANDIDATES
from tests.support.assembler import assemble, cartridge
from tests.support.banked import banked

FIRST_HOT_SPOTS = {"F8": 0x1FF8, "F6": 0x1FF6, "F4": 0x1FF4}
BANKS = {"F8": 2, "F6": 4, "F4": 8}
# What other emulators go by, anywhere in an image.
SIGNS = bytes.fromhex(
    "853F853F 853EA900 8D4002 AD2002 ADF3BF 8DE01F ADE9FF 2000D0C6C5 9DFFF3 9900F4 ADE5FF 8DE71F"
    "AD0008AD0008 AD4008 8D05F0 AD85F0"
)
CHANCE_BYTES = SIGNS + b"DPC DPC CD BU"
# A jump whose target is worked out, so that the code after it is not seen.
HIDING = "LDA #<main-1 | CLC | ADC #1 | STA $F0 | LDA #>main | STA $F1 | JMP ($F0)"
PORTS = "LDA #77 | STA $F005 | LDA $F085 | STA $90"
NOISE = random.Random(0).randbytes(256)


def reads(first, count):
    return [f"LDA {first + bank}" for bank in range(count)]


def ordinary(scheme, **parts):
    return banked(reads(FIRST_HOT_SPOTS[scheme], BANKS[scheme]), **parts)


def ram_after(image):
    console = wb.Console(image)
    for _ in range(10):
        console.step()
    return console.ram


def refusal(image):
    with pytest.raises(wb.WorkbenchError) as caught:
        wb.load_rom(image)
    return str(caught.value)


@pytest.mark.parametrize("name", wb.bundled_games())
def test_the_code_of_a_bundled_game_tells_its_scheme_beyond_doubt(name):
    rom = wb.load_rom(name)
    assert detect_scheme(rom.path.read_bytes()) == (rom.scheme, ())


@pytest.mark.parametrize("scheme", BANKS)
def test_chance_bytes_in_data_do_nothing(scheme):
    image = ordinary(scheme, data=CHANCE_BYTES)
    assert detect_scheme(image) == (scheme, ())
    assert list(ram_after(image)[: BANKS[scheme]]) == list(range(1, BANKS[scheme] + 1))


def test_chance_bytes_do_nothing_to_one_bank():
    image = cartridge(logic="LDA $F3FF,X", data=".byte " + ",".join(map(str, CHANCE_BYTES)))
    assert detect_scheme(image) == ("4K", ())
    assert detect_scheme(cartridge(logic="STA $3F") * 2) == ("4K", ())
    assert detect_scheme(image[:2044] + image[-4:]) == ("2K", ())


@pytest.mark.parametrize(
    "work",
    [
        "STA $3F",
        "LDA $FFE3 | LDA $FFE4 | LDA $FFE0,Y",
        "JSR $D000+$600",
        "LDA #0 | BEQ on | .byte $8D, $40, $02, $85, $3F | on: NOP",
        "STA $F005",
    ],
)
def test_code_that_happens_to_touch_what_other_schemes_use_does_nothing(work):
    assert detect_scheme(ordinary("F8", work=work, data=b"\x60")) == ("F8", ())


@pytest.mark.parametrize(
    "switch",
    [
        "LDX #{bank} | LDA $1FF8,X",
        "LDA #{bank}+1 | STA $F2 | LDY $F2 | CMP $FFF7,Y",
        "LDA #$F8+{bank} | STA $F2 | LDA #$1F | STA $F3 | LDY #0 | LDA ($F2),Y",
        "JSR far | JMP main | far: BIT $1FF8+{bank} | RTS",
    ],
)
def test_hot_spots_are_found_however_they_are_touched(switch):
    image = banked([switch.format(bank=bank) for bank in range(2)], work="STA $3F", data=CHANCE_BYTES)
    assert detect_scheme(image) == ("F8", ())
    assert list(ram_after(image)[:2]) == [1, 2]


@pytest.mark.parametrize(
    "entry",
    [
        "LDA #>main-1 | PHA | LDA #<main-1 | PHA | RTS",
        "LDA t,X | STA $F0 | LDA t+1,X | STA $F1 | JMP ($F0) | t: .word start, main",
        "LDA h,X | PHA | LDA l,X | PHA | RTS | l: .byte <start-1, <main-1 | h: .byte >start, >main",
        "JMP (t) | t: .word main",
    ],
)
def test_code_is_followed_through_tables_and_pushed_addresses(entry):
    assert detect_scheme(banked(reads(0x1FF8, 2), entry=entry, work=PORTS, head=NOISE)) == ("F8SC", ())
    assert detect_scheme(banked(["BIT $0800", "BIT $0840"], entry=entry)) == ("0840", ())


def test_code_that_is_not_seen_gives_doubt_and_no_refusal():
    hidden_f8 = ordinary("F8", entry=f"STA $3F | {HIDING}")
    assert detect_scheme(hidden_f8) == ("F8", ("3F",))
    assert list(ram_after(hidden_f8)[:2]) == [1, 2]
    assert detect_scheme(ordinary("F8", entry=HIDING, work=PORTS, head=NOISE)) == ("F8", ("F8SC",))
    assert detect_scheme(banked(["STA $3F"] * 2, entry=HIDING)) == ("F8", ("3F",))

    hidden_0840 = banked(["BIT $0800", "BIT $0840"], entry=HIDING)
    (notice,) = wb.load_rom(hidden_0840).notices
    assert "run as F8, but its code leaves room for 0840; --scheme" in notice
    assert wb.load_rom(hidden_0840, "F8").notices == ()


@pytest.mark.parametrize("scheme", BANKS)
@pytest.mark.parametrize("head", [bytes(256), bytes(range(128)) * 2, NOISE], ids=["filler", "dump", "noise"])
def test_a_superchip_is_known_by_its_use_whatever_lies_under_its_ports(scheme, head):
    image = ordinary(scheme, work=PORTS, head=head)
    assert detect_scheme(image) == (f"{scheme}SC", ())
    assert ram_after(image)[0x10] == 77


@pytest.mark.parametrize(
    "work",
    ["LDA $F085", "LDY #$85 | LDA $F000,Y", "LDA #$F0 | STA $F1 | ORA #0 | STA $F0 | LDY #0 | LDA ($F0),Y"],
)
def test_filler_that_is_only_read_is_not_taken_for_ram(work):
    image = ordinary("F8", work=f"{work} | STA $90", head=b"\x2a" * 256)
    assert (wb.load_rom(image).notices, ram_after(image)[0x10]) == ((), 0x2A)


def test_filler_does_not_keep_writes_from_switching_banks():
    image = banked([f"STA {0x1FF4 + bank}" for bank in range(8)], head=bytes(256))
    assert list(ram_after(image)[:8]) == list(range(1, 9))


def fixed_end(kilobytes, code):
    """The code is in the last kilobyte, which E0, E7 and 3F keep in place. The rest is subroutines."""
    last = assemble(f".org $FC00 | start: {code} | JSR $F000 | JMP start")[-1024:]
    slices = (bytes([0xA9, n % 256, 0x60]).ljust(1024, b"\xff") for n in range(kilobytes - 1))
    return b"".join(slices) + last


def with_driver(kilobytes, mark):
    image = assemble("SEI | JMP $F000") * (kilobytes // 4 + 1)
    return (image[:0x20] + mark + image[0x20 + len(mark) :])[: kilobytes * 1024]


def test_e0_and_fe_are_known_by_their_use():
    assert detect_scheme(fixed_end(8, "LDA $1FE1 | JSR $F000 | LDA $1FEA | STA $3F")) == ("E0", ())
    assert detect_scheme(assemble("JSR $D000 | JMP $F000") + assemble("INC $80 | RTS")) == ("FE", ())


TO_3F, TO_3E = "LDA #1 | STA $3F | STA $42", "LDA #1 | STA $3F | STA $3E"
COMMAVID = assemble(".org $F800 | start: STA $F400,Y | LDA $F000,Y | JMP start")
RARER = [
    ("0840", banked(["LDA $0800", "LDA $0840"])),
    ("0840", banked(["NOP $0800", "NOP $0FFF"])),
    ("UA", banked(["STA $0220", "STA $0240"])),
    ("UA", banked(["BIT $02A0", "BIT $02C0"])),
    ("UA", banked(["LDA $021F,X"] * 2)),
    *(("E7", fixed_end(size, "LDA $1FE5 | JSR $F000 | LDA $1FE9 | STA $F800")) for size in (8, 12, 16)),
    ("E7", fixed_end(16, "LDA $FFE2")),
    *(("3F", fixed_end(size, TO_3F)) for size in (8, 16, 32, 64, 128, 256, 512)),
    *(("3E", fixed_end(size, TO_3E)) for size in (8, 32, 128, 512)),
    ("FA", banked(reads(0x1FF8, 3))),
    ("EF", banked(reads(0x1FE0, 16))),
    ("EF", banked(["LDA $1FE0,X"] * 16)),
    ("EFSC", banked(reads(0x1FE0, 16), work=PORTS, head=bytes(256))),
    ("EFSC", banked(["NOP"] * 16)[:-8] + b"EFSC\0\xf1\0\xf1"),
    ("F0", banked(["LDA $1FF0"] * 16, data=CHANCE_BYTES)),
    *(("SB", banked(reads(0x800, banks), data=CHANCE_BYTES)) for banks in (32, 64)),
    ("CV", COMMAVID),
    ("CV", COMMAVID[2048:]),
]
UNSUPPORTED = [
    ("4KSC", banked(["NOP"], work=PORTS, head=bytes(256))),
    *(("DPC+", with_driver(size, b"DPC+....DPC+")) for size in (29, 32)),
    *(("CDF", with_driver(size, b"CDFJ" * 3)) for size in (32, 64, 128, 256, 512)),
    ("CDF", with_driver(64, b"PLUSCDFJ")),
    ("BUS", with_driver(32, b"BUS\0BUS\0")),
    *(("Supercharger", (banked(["NOP"] * 9))[:size]) for size in (6144, 8448, 4 * 8448)),
]


@pytest.mark.parametrize(("scheme", "image"), RARER, ids=[f"{s}-{len(i)}" for s, i in RARER])
def test_the_rarer_schemes_are_known_by_their_use(scheme, image):
    rom = wb.load_rom(image)
    assert (rom.scheme, rom.image) == (scheme, image)


@pytest.mark.parametrize(("scheme", "image"), UNSUPPORTED, ids=[f"{s}-{len(i)}" for s, i in UNSUPPORTED])
def test_other_schemes_are_refused_by_name(scheme, image):
    assert f"the {scheme} scheme" in refusal(image)
    assert ("an ARM cartridge" in refusal(image)) == (scheme in ("DPC+", "CDF", "BUS"))


def test_the_name_of_a_driver_does_not_outweigh_code_that_switches_banks():
    assert detect_scheme(ordinary("F4", data=b"DPC+ and DPC+")) == ("F4", ("DPC+",))


def test_any_bytes_of_any_size_get_an_answer():
    rng = random.Random(0)
    flow = bytes.fromhex("00 20 40 48 4C 60 68 6C 85 3F A9 B1 BD D0 E0 F0 F8 FF 1F")
    for size in [size for size in CANDIDATES if size <= 65536] * 3:
        assert detect_scheme(bytes(rng.choices(flow, k=size - 4)) + b"\0\xf0\x20\xf0").scheme
