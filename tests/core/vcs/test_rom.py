import hashlib
import io
import random
import subprocess
import sys
import tracemalloc
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from core.support.errors import WorkbenchError
from core.vcs.rom.rom import bundled_games, find_rom, load_rom
from tests.support.assembler import assemble

PONG = load_rom("pong")
PNG = b"\x89PNG\r\n\x1a\n".ljust(4096, b"\xf0")


def cartridge(size, code=b""):
    """An image whose banks differ and all start at $F000."""
    bank_size = min(size, 4096)
    banks = [b"\x78\xa9" + bytes([bank]) + code for bank in range(size // bank_size)]
    return b"".join(bank.ljust(bank_size - 4, b"\xea") + b"\x00\xf0" * 2 for bank in banks)


def with_superchip(image):
    return b"".join(bytes(256) + image[at + 256 : at + 4096] for at in range(0, len(image), 4096))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def refusal(source, **options):
    with pytest.raises(WorkbenchError) as caught:
        load_rom(source, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_every_bundled_game_loads_with_its_scheme():
    loaded = [load_rom(name) for name in bundled_games()]
    assert [rom.name for rom in loaded] == bundled_games()
    assert [find_rom(rom.md5) for rom in loaded] == loaded
    assert not any(rom.notices for rom in loaded)
    assert Counter(rom.scheme for rom in loaded) == {
        "2K": 20, "4K": 52, "F8": 24, "F6": 4, "F8SC": 1, "F6SC": 2, "E0": 3, "FE": 1, "DPC": 1,
    }  # fmt: skip
    assert find_rom("0" * 32) is None


def test_loading_does_not_import_ale():
    script = "import sys, core.vcs.rom.rom as rom; rom.load_rom('pong'); sys.exit('ale_py' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


@pytest.mark.parametrize("name", ["MsPacman", "ms-pacman", " MS PACMAN ", "Ms. Pac-Man"])
def test_ids_are_forgiving(name):
    assert load_rom(name).name == "ms_pacman"


def test_a_misspelt_id_gets_a_suggestion():
    assert "did you mean 'breakout'" in refusal("brekout")


@pytest.mark.parametrize("name", ["PONG.BIN", "a.a26", "ポン é.rom", "bare", "not really.zip"])
def test_the_file_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(PONG.image)
    assert load_rom(tmp_path / name) == load_rom(str(tmp_path / name)) == load_rom(PONG) == PONG


def test_an_unknown_rom_is_named_after_its_file_and_gets_no_rules(tmp_path):
    (tmp_path / "pong.bin").write_bytes(cartridge(4096))
    rom = load_rom(tmp_path / "pong.bin")
    assert (rom.name, rom.game.id, rom.game.rules) == ("pong", "", ())
    assert load_rom(cartridge(4096)).name == "cartridge"


@pytest.mark.parametrize(
    ("image", "scheme", "size"),
    [
        (cartridge(128), "2K", 2048),
        (cartridge(1024), "2K", 2048),
        (cartridge(2048) * 2, "2K", 2048),
        (cartridge(4096) * 2, "4K", 4096),
        (cartridge(16384), "F6", 16384),
        (cartridge(32768), "F4", 32768),
        (with_superchip(cartridge(32768)), "F4SC", 32768),
        (cartridge(8192) + bytes(2304), "DPC", 10240),
        (cartridge(4096)[:4] + random.Random(0).randbytes(4088) + b"\x00\xf0" * 2, "4K", 4096),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else value,
)
def test_images_take_the_size_of_their_scheme(image, scheme, size):
    rom = load_rom(image)
    assert (rom.scheme, rom.image, rom.notices) == (scheme, (image * 16)[:size], ())


def test_an_unsupported_scheme_is_named_in_a_zip_too_and_can_be_overruled():
    archive = zipped({"a.bin": cartridge(32768, b"\x60" + b"DPC+" * 2), "b.txt": "b"})
    assert "the DPC+ scheme" in refusal(archive)
    assert "--scheme" in refusal(archive)
    assert load_rom(archive, scheme="f4").scheme == "F4"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scheme": "F6"}, "has 8,192 bytes, but the F6 scheme takes 16,384; choose from F8, F8SC, E0, FE,"),
        ({"scheme": "4K"}, "the 4K scheme takes 4,096"),
        ({"scheme": "CDF"}, "'CDF' is not supported"),
        ({"scheme": ""}, "'' is not supported"),
        ({"scheme": 8}, "8 is not supported"),
        ({"like": "brekout"}, "did you mean 'breakout'"),
        ({"like": 3}, "no game called '3'"),
    ],
)
def test_a_scheme_or_a_game_that_cannot_be_is_refused(options, cause):
    for source in (cartridge(8192), load_rom(cartridge(8192))):
        assert cause in refusal(source, **options)


def test_a_repeated_image_can_have_the_scheme_of_the_whole_or_of_the_part():
    doubled = cartridge(4096) * 2
    assert load_rom(doubled, "F8").image == doubled
    assert load_rom(doubled, "4K").image == cartridge(4096)


def patched(name, *offsets):
    image = bytearray(load_rom(name).image)
    for offset in offsets:
        image[offset] ^= 64
    return bytes(image)


@pytest.mark.parametrize("name", ["pong", "rally", "ms_pacman", "pitfall2", "unit_backup"])
def test_a_patched_game_says_so_and_can_be_run_like_the_original(name):
    original, image = load_rom(name), patched(name, 0x65E, 0x65F)
    rom = load_rom(image)
    assert (rom.resembles, rom.game.id, rom.scheme) == (name, "", original.scheme)
    assert f"{original.game.title} in 2 bytes; --like {name}" in rom.notices[-1]
    for alike in (load_rom(image, like=original.game.title), load_rom(rom, like=name)):
        assert (alike.game, alike.game_md5, alike.md5) == (original.game, original.md5, rom.md5)
        assert (alike.notices, alike.resembles) == ((), "")


def test_sharing_filler_with_a_known_game_is_no_resemblance():
    for filler in (b"\0", b"\xff"):
        assert not load_rom(assemble("SEI | JMP start | start: JMP start", filler * 4096)).resembles
    assert not load_rom(patched("pong", *range(0x300, 0x500))).resembles


@pytest.mark.parametrize(("before", "after"), [(b"", b"\r\n"), (b"\0\xf8", b""), (b"h" * 16, b"")])
def test_surplus_bytes_are_trimmed_with_a_notice(before, after):
    data = before + PONG.image + after
    rom = load_rom(data)
    assert (rom.image, rom.game, rom.md5) == (PONG.image, PONG.game, hashlib.md5(data).hexdigest())
    assert "trimmed" in rom.notices[0]


def test_an_assembler_header_is_dropped():
    assert load_rom(b"\x00\xf0" + cartridge(4096)).image == cartridge(4096)


def test_a_short_image_is_padded_with_a_notice():
    rom = load_rom(cartridge(4096)[:-2])
    assert rom.image == cartridge(4096)[:-2] + bytes(2)
    assert "4,094 bytes and was padded" in rom.notices[0]


NOT_ROMS = {
    "empty": b"",
    "PNG": PNG,
    "text": ("pQ é\r\n" * 1000).encode()[:4096],
    "the same": b"\xff" * 4096,
    "random": random.Random(0).randbytes(4092) + b"\x21\x53\x99\x07",
    "reset vector": cartridge(4096)[:-4] + bytes(4),
    "3,000 bytes": cartridge(3000),
    "4,090 bytes": cartridge(4096)[:-6],
    "too large": cartridge(1 << 20),
    "no Atari 2600 ROM": zipped({}),
    "damaged": zipped({"pong.bin": PONG.image})[:-40],
    "unusual method": zipped({"pong.bin": PONG.image}, zipfile.ZIP_BZIP2),
    "('a.bin', 'b.bin')": zipped({"a.bin": PONG.image, "b.bin": cartridge(4096)}),
}


@pytest.mark.parametrize("cause", NOT_ROMS)
def test_refusals_name_their_cause(cause):
    assert cause in refusal(NOT_ROMS[cause])


def test_paths_that_lead_to_no_rom(tmp_path):
    with (tmp_path / "huge.bin").open("wb") as file:
        file.truncate(1 << 30)
    assert "too large" in refusal(tmp_path / "huge.bin")
    assert "folder" in refusal(tmp_path)
    assert "does not exist" in refusal(str(tmp_path / "gone.bin"))
    assert "cannot be read" in refusal(tmp_path / "huge.bin" / "inside")
    assert "not int" in refusal(3)


def test_strays_and_copies_in_a_zip_are_ignored():
    strays = {"readme.txt": "p" * 4095 + "\n", "box.png": PNG, "__MACOSX/._a": cartridge(4096)}
    assert load_rom(zipped(strays | {"é/P.A26": PONG.image, "copy": PONG.image})) == PONG


def test_an_encrypted_zip_is_refused():
    data = bytearray(zipped({"pong.bin": PONG.image}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    assert "encrypted" in refusal(data)


def test_a_zip_bomb_is_refused_in_little_memory():
    bomb = zipped({"bomb.bin": bytes(20_000_000)})
    tracemalloc.start()
    message = refusal(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "too large" in message
    assert peak < 2_000_000


def test_a_zip_with_any_byte_damaged_is_refused_or_gives_the_same_image():
    intact = zipped({"é.bin": cartridge(2048)})
    for at in range(len(intact)):
        damaged = bytearray(intact)
        damaged[at] ^= 0xFF
        try:
            rom = load_rom(damaged)
        except WorkbenchError:
            continue
        assert rom.image == cartridge(2048)


def test_a_choice_that_the_code_speaks_against_gets_a_notice():
    patched = load_rom("montezuma_revenge").image[:-1] + b"\x01"
    assert load_rom(patched, "E0", "montezuma_revenge").notices == ()
    assert "its code looks like E0" in load_rom(patched, "F8", "montezuma_revenge").notices[0]
    for source in (patched, "montezuma_revenge"):
        [notice] = load_rom(source, like="seaquest").notices
        assert "like Seaquest, as asked, but it is a version of Montezuma" in notice


@pytest.mark.parametrize(
    ("extension", "scheme"), [("e0", "E0"), ("F8S", "F8SC"), ("084", "0840"), ("3e", "3E")]
)
def test_an_extension_forces_a_scheme_unless_one_is_given(tmp_path, extension, scheme):
    (file := tmp_path / f"game.{extension}").write_bytes(cartridge(8192))
    for source in (file, zipped({file.name: cartridge(8192), "notes.txt": "b"})):
        assert (load_rom(source).scheme, load_rom(source, "FE").scheme) == (scheme, "FE")


@pytest.mark.parametrize(
    ("extension", "cause"),
    [
        ("dpcp", "an ARM cartridge of the DPC+ scheme"),
        ("AR", "the Supercharger scheme"),
        ("F6", "takes 16,384"),
    ],
)
def test_an_extension_that_cannot_be_obeyed_is_refused(tmp_path, extension, cause):
    (file := tmp_path / f"game.{extension}").write_bytes(cartridge(8192))
    assert cause in refusal(file)
    assert cause in refusal(zipped({file.name: cartridge(8192), "notes.txt": "b"}))
