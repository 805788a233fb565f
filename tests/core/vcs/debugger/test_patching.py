"""Patches of the ROM: on the timeline, in tasks, in sessions and in files."""

import copy
import hashlib
import pickle
import shutil

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from resources.cartridges import cartridge_file
from tests.support.assembler import cartridge

COUNTER = cartridge(logic="INC $80 | LDA $80 | STA $81", kernel="LDA $80 | STA COLUBK")
INC = COUNTER.index(b"\xe6\x80")
NOPS = b"\xea\xea"


@pytest.fixture
def patched():
    """The counter stops at frame 40, which is 5 frames ago."""
    debugger = wb.Debugger(COUNTER)
    debugger.run(40)
    debugger.patch_rom(INC, NOPS)
    debugger.run(5)
    return debugger


def test_a_patch_makes_a_branch_that_is_compared_undone_and_redone(patched):
    assert [branch.name for branch in patched.timeline.branches] == ["Original", "Patch 1"]
    comparison = patched.compare()
    assert comparison.original_ram[0] - comparison.edited_ram[0] == 5
    assert comparison.changed_pixels.any()
    patched.undo()
    assert (patched.rom.image, len(patched.timeline.branches)) == (COUNTER, 1)
    patched.redo()
    assert patched.rom.patch == ((INC, NOPS),)


def test_a_second_patch_is_compared_with_the_original_and_may_amend(patched):
    patched.patch_rom(0xF00, 1)
    patched.patch_rom(0xF01, [2], amend=True)
    assert (len(patched.timeline.branches), patched.compare().original_name) == (3, "Original")
    patched.undo()
    assert patched.rom.patch == ((INC, NOPS), (0xF00, b"\x01"))


def test_each_position_sees_its_own_bytes(patched):
    patched.run(40)
    for frame, text in ((39, "INC $80"), (70, "NOP"), (3, "INC $80"), (40, "NOP")):
        patched.seek(frame)
        for bank in (None, 0):
            line = patched.disassemble(0xF000 + INC, bank, 0, 0)[0]
            assert (line.text, patched.is_patched(line)) == (text, text == "NOP")
        assert patched.console.get(wb.Cause.rom(INC)) == patched.rom.image[INC] == line.data[0]
    patched.breakpoints.watch(0)
    assert patched.run(3) is None
    patched.seek(38)
    assert patched.run(1)


@pytest.mark.parametrize(("steps", "counted"), [(0, 0), (1, 1)])
def test_a_patch_within_a_frame_takes_effect_at_its_instruction(steps, counted):
    debugger = wb.Debugger(COUNTER)
    debugger.run_to(0xF000 + INC)
    before = debugger.ram[0]
    for _ in range(steps):
        debugger.step_instruction()
    debugger.patch_rom(INC, NOPS)
    debugger.run(3)
    assert debugger.ram[0] == before + counted


def test_tasks_truths_and_copies_run_the_patched_rom(patched):
    def ask():
        task = wb.Task(patched.console, [0] * 3, wb.RamByte(1), [0])
        return task, wb.Oracle(task).effects().delta[0, 255] + task.y  # The output if the count were 255.

    stopped, from_255 = ask()
    assert from_255 == 255
    assert stopped.y == patched.ram[0]
    twin = wb.Twin(stopped)
    assert twin(twin.values).item() == stopped.y
    for console in (copy.copy(patched.console), pickle.loads(pickle.dumps(patched.console))):
        console.step()
        assert console.ram[0] == patched.ram[0]
    patched.patch_rom(INC, b"\xe6\x80")
    running, from_255 = ask()
    assert from_255 == 2
    assert (running.y, running.rom.md5) == (stopped.y + 3, wb.load_rom(COUNTER).md5)
    assert running != stopped


def test_a_session_keeps_patches_and_their_tasks(patched, tmp_path):
    task = wb.Task(patched.console, [0] * 3, wb.RamByte(1))
    wb.save_session(wb.Session(patched.rom, [wb.Study(task)], play=patched.export()), tmp_path / "s.h5")
    session = wb.load_session(tmp_path / "s.h5")
    again = session.debugger()
    assert (session.rom.image, again.rom.image) == (COUNTER, patched.rom.image)
    assert again.console.save() == patched.console.save()
    assert (session.studies[0].task.y, session.studies[0].task.rom.md5) == (task.y, task.rom.md5)
    again.seek(10)
    assert again.rom.image == COUNTER
    wb.save_session(wb.Session(patched.rom), tmp_path / "bare.h5")
    assert wb.load_session(tmp_path / "bare.h5").debugger().rom.image == patched.rom.image


@pytest.mark.parametrize("stored", ["[]", '[[[4095, "eaea"]]]', '[[[1, "xy"]]]', "[[[1, 2]]]", "[3]"])
def test_a_damaged_patch_in_a_session_is_refused(patched, tmp_path, stored):
    wb.save_session(wb.Session(patched.rom, play=patched.export()), path := tmp_path / "s.h5")
    with h5py.File(path, "r+") as file:
        file["play/branches/1"].attrs["patches.json"] = stored
    with pytest.raises(wb.WorkbenchError, match="damaged"):
        wb.load_session(path)


@pytest.mark.parametrize(
    ("offset", "data"), [(-1, b"a"), (4096, b"a"), (4095, b"ab"), (0, b""), (0, "EA"), (0, [256]), (0, None)]
)
def test_a_bad_patch_changes_nothing(offset, data):
    debugger = wb.Debugger(COUNTER)
    with pytest.raises(wb.WorkbenchError):
        debugger.patch_rom(offset, data)
    assert not debugger.unsaved


def test_assembling_says_how_the_code_fits():
    debugger, at = wb.Debugger(COUNTER), 0xF000 + INC
    debugger.names.rename(0, "count")
    assert str(debugger.assemble(at, "dec count")) == "The new code is as long as INC count."
    assert str(debugger.assemble(at, "inx")).endswith(
        "1 byte shorter than DEC count, so 1 NOP fills the gap."
    )
    debugger.undo()
    with pytest.raises(
        wb.WorkbenchError, match="1 byte longer than DEC count, and would overwrite LDA count"
    ):
        debugger.assemble(at, "inc.w count+1")
    assert debugger.assemble(at, "inc.w count+1", overwrite=True).data == b"\xee\x81\x00\xea"
    for address, source, words in (
        ("$80", "nop", "not in the ROM"),
        (at, "lda #ff", "no symbol called 'ff'"),
        (at, " ; nothing", "nothing to assemble"),
        (0xFFFF, "lda #1", "bank ends"),
    ):
        with pytest.raises(wb.WorkbenchError, match=words):
            debugger.assemble(address, source)


def test_code_is_assembled_in_its_bank():
    debugger = wb.Debugger("asteroids")
    assert [debugger.assemble(0xF100, "hex 42", bank).offset for bank in (0, 1)] == [0x100, 0x1100]
    assert debugger.rom.image[0x100] == debugger.rom.image[0x1100] == 0x42


@pytest.mark.parametrize("game", ["breakout", "pitfall2", "rally"])
def test_a_saved_rom_has_the_size_of_its_file_and_opens_as_its_game(game, tmp_path):
    debugger, path = wb.Debugger(game), tmp_path / "hack.bin"
    expected = bytearray(debugger.rom.path.read_bytes())
    expected[0x7E0] ^= 1
    debugger.patch_rom(0x7E0, expected[0x7E0])
    debugger.names.rename(100, "mine")
    debugger.save_rom(path)
    assert path.read_bytes() == expected
    again = wb.load_rom(path)
    assert (again.game, again.md5, again.notices) == (debugger.rom.game, debugger.rom.md5, ())
    assert wb.known_labels(path) == wb.known_labels(game)
    names = wb.Debugger(path).names
    assert (names.cell("mine"), names.look_up("MoveBall")) == (100, debugger.names.look_up("MoveBall"))
    path.write_bytes(COUNTER)
    assert not wb.load_rom(path).game.id
    assert "other bytes" in wb.load_rom(path).notices[0]


@pytest.mark.parametrize(
    "layout",
    [lambda rom: b"\0\xf0" + rom, lambda rom: rom + b"tail", lambda rom: rom[:-1], lambda rom: rom * 2],
    ids=["header", "tail", "short", "twice"],
)
def test_odd_files_keep_their_layout_through_sessions_and_ips(layout, tmp_path):
    debugger = wb.Debugger(layout(COUNTER), scheme="4K")
    debugger.patch_rom(INC, NOPS)
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "s.h5")
    debugger = wb.load_session(tmp_path / "s.h5").debugger()
    debugger.save_rom(tmp_path / "hack.bin")
    assert (tmp_path / "hack.bin").read_bytes() == layout(COUNTER.replace(b"\xe6\x80", NOPS))
    debugger.save_ips(tmp_path / "hack.ips")
    other = wb.Debugger(layout(COUNTER), scheme="4K")
    assert other.load_ips(tmp_path / "hack.ips") == 2
    assert other.rom.md5 == hashlib.md5((tmp_path / "hack.bin").read_bytes()).hexdigest()
    with pytest.raises(wb.WorkbenchError, match="changes nothing"):
        other.load_ips(tmp_path / "hack.ips")


def test_a_small_rom_is_patched_in_each_mirror():
    small = COUNTER[:0x3FC] + COUNTER[-4:]
    debugger = wb.Debugger(small)
    debugger.patch_rom(0x400 + INC, NOPS)
    assert debugger.rom.image == 2 * debugger.rom.file_bytes == 2 * small.replace(b"\xe6\x80", NOPS)


def test_the_original_is_not_overwritten_unasked(tmp_path):
    shutil.copy(cartridge_file("rally"), path := tmp_path / "mine.bin")
    (link := tmp_path / "link.bin").hardlink_to(path)
    debugger = wb.Debugger(path)
    debugger.patch_rom(0, b"\xea")
    for save in (debugger.save_rom, debugger.save_ips):
        with pytest.raises(wb.WorkbenchError, match="is the original ROM"):
            save(link)
    debugger.save_rom(path, overwrite=True)
    assert path.read_bytes()[0] == 0xEA


@settings(max_examples=60, deadline=None)
@given(*[st.lists(st.tuples(st.binary(max_size=2), st.integers(1, 20)), max_size=5)] * 2)
def test_ips_turns_any_file_into_any_other(old, new):
    old, new = (b"".join(part * count for part, count in each) for each in (old, new))
    assert wb.apply_ips(old, wb.make_ips(old, new)) == new


def test_ips_has_repeats_truncation_and_records_of_at_most_65535_bytes():
    assert wb.make_ips(bytes(40), b"\0" + b"x" * 20) == b"PATCH\0\0\1\0\0\0\x14xEOF\0\0\x15"
    assert wb.apply_ips(b"a", b"PATCH\0\0\2\0\0\0\2zEOF") == b"a\0zz"
    long = np.random.default_rng(0).integers(1, 256, 70_000, np.uint8).tobytes()
    assert wb.apply_ips(bytes(70_000), wb.make_ips(bytes(70_000), long)) == long


def test_damaged_or_resizing_ips_files_are_refused(tmp_path):
    debugger, whole, path = wb.Debugger(COUNTER), b"PATCH\0\0\1\0\2abEOF", tmp_path / "bad.ips"
    others = [whole + b"x", whole + b"\0\x08\0", b"PATCH\xff\xff\xff\0\1aEOF", b"PATCH\0\x10\0\0\1aEOF"]
    for data in [whole[:length] for length in range(len(whole))] + others:
        path.write_bytes(data)
        with pytest.raises(wb.WorkbenchError, match=r"bad\.ips"):
            debugger.load_ips(path)
    assert not debugger.unsaved


def test_files_have_the_patches_that_lie_ahead_on_the_branch(tmp_path):
    debugger = wb.Debugger("pong")
    debugger.run(10)
    debugger.patch_rom(0x700, b"\x01\x02")
    debugger.seek(5)
    debugger.save_ips(tmp_path / "early.ips")
    debugger.patch_rom(0x701, b"\x03\x04")
    debugger.save_rom(tmp_path / "hack.bin")
    assert (tmp_path / "hack.bin").read_bytes()[0x700:0x703] == b"\x01\x02\x04"
    assert wb.Debugger("pong").load_ips(tmp_path / "early.ips") == 2
