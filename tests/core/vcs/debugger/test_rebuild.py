"""A new build takes over the play and the work."""

import numpy as np
import pytest

import workbench as wb
from tests.support.project import NEW_CELL, NEW_CODE, Project, needs_dasm

pytestmark = needs_dasm


@pytest.fixture(params=[True, False], ids=["listing", "symbols"])
def project(request, tmp_path):
    return Project(tmp_path, listing=request.param)


@pytest.fixture
def debugger(project):
    debugger = wb.Debugger(project.rom)
    debugger.run(20, wb.Action.LEFT)
    debugger.run(20, wb.Action.RIGHT)
    return debugger


def test_work_follows_its_symbols_to_the_same_frame(project, debugger):
    points, names = debugger.breakpoints, debugger.names
    debugger.seek(25)
    debugger.poke("ball_x", 100)
    debugger.run(5)
    debugger.bookmark("here")
    ram, screen = debugger.ram, debugger.screen
    debugger.step_instruction()
    points.break_at("MoveBall", condition="ball_y > 3")
    points.break_at("NewGame+6")  # sta lives
    points.watch("score")
    debugger.watch("ball_y")
    names.rename("ball_dx", "speed")
    names.annotate("lives", "three")
    project.build(NEW_CELL, NEW_CODE)
    rebuild = debugger.reload()

    points, names = debugger.breakpoints, debugger.names
    assert (rebuild.changed, rebuild.first_difference, rebuild.notices) == (True, None, ())
    assert (debugger.position, debugger.rom.image) == ((30, 0), project.rom.read_bytes())
    assert [each.frames for each in debugger.timeline.branches] == [40, 40]
    assert np.array_equal(debugger.ram[2:16], ram[:14])
    assert np.array_equal(debugger.screen, screen)
    assert (debugger.watched, names.own, names.notes) == ([4], {5: "speed"}, {8: "three"})
    assert [mark.name for mark in debugger.bookmarks] == ["here"]
    at_label, between, watch = points
    assert (at_label.address, at_label.resolved) == (names.address("MoveBall"), "[ 4 ] > 3")
    assert debugger.disassemble(between.address, None, 0, 0)[0].text == "STA lives"
    assert watch.address == 0x87
    assert debugger.run(1).breakpoint == at_label
    assert debugger.unsaved
    assert np.array_equal(wb.Debugger.from_play(rebuild.old_play, rebuild.old_rom).ram, ram)


def test_the_first_difference_is_that_of_two_consoles(project, debugger):
    old = wb.Console(project.rom)
    project.build(("adc #PADDLE_SPEED", "adc #PADDLE_SPEED+1"))
    new, frames = wb.Console(project.rom), []
    for frame, action in enumerate([wb.Action.LEFT] * 20 + [wb.Action.RIGHT] * 20, 1):
        old.step(action), new.step(action)
        frames += [frame] * (not np.array_equal(old.screen, new.screen))
    rebuild = debugger.reload()
    assert rebuild.differences == (frames[0], None, 21, "paddle_x")
    assert "RAM (paddle_x) at frame 21" in str(rebuild)
    project.build(("        jmp Loop", "        sta WSYNC\n        jmp Loop"))
    assert debugger.reload().differences.scanlines == 0


@pytest.mark.parametrize("fault", ["lda nothing", "bne 0", "empty", "gone"])
def test_a_failed_build_changes_nothing(project, debugger, fault):
    debugger.breakpoints.break_at("MoveBall")
    before = dict(vars(debugger))
    project.build(("MoveBall subroutine\n", f"MoveBall subroutine\n  {fault}\n"))
    if fault == "empty":
        project.rom.write_bytes(b"")
    elif fault == "gone":
        project.rom.unlink()
    with pytest.raises(wb.WorkbenchError):
        debugger.reload()
    assert vars(debugger) == before


def test_an_error_in_the_listing_or_cancelling_changes_nothing(tmp_path):
    def cancel(_):
        raise wb.Cancelled

    debugger = wb.Debugger((project := Project(tmp_path)).rom)
    before = dict(vars(debugger))
    project.build(NEW_CODE)
    with pytest.raises(wb.Cancelled):
        debugger.reload(progress=cancel)
    project.build(("  nop", "  oops"))
    with pytest.raises(wb.WorkbenchError, match=r"The build failed: game\.asm \(\d+\).*oops"):
        debugger.reload()
    assert vars(debugger) == before


@pytest.mark.parametrize("emptied", [False, True])
def test_symbols_that_come_late_still_move_the_work(tmp_path, emptied):
    debugger = wb.Debugger((project := Project(tmp_path, listing=False)).rom)
    debugger.breakpoints.break_at("NewGame+6")
    debugger.watch("lives")
    project.build(NEW_CELL, NEW_CODE, symbols=False)
    if emptied:
        (tmp_path / "game.sym").write_text("")
    assert "stay where they were" in str(debugger.reload())
    project.build()
    debugger.reload()
    [point] = debugger.breakpoints
    assert (debugger.watched, debugger.disassemble(point.address, None, 0, 0)[0].text) == ([8], "STA lives")


def test_work_on_symbols_that_have_gone_is_kept_and_told_of(project, debugger):
    debugger.breakpoints.break_at("MoveBall")
    debugger.breakpoints.break_when("ball_dy == 1")
    debugger.names.annotate("ball_dy", "down")
    project.source = project.source.replace("MoveBall", "Fly").replace("ball_dy", "fall")
    project.build()
    report = str(debugger.reload())
    assert [point.enabled for point in debugger.breakpoints] == [False, False]
    assert debugger.names.notes == {4: "down"}
    assert report.count("is switched off") == 2
    assert "ball_dy has gone" in report


def test_patches_stay_only_where_the_build_has_not_changed(project, debugger):
    debugger.patch_rom(0x700, b"abc")
    debugger.assemble("MoveBall", "rts")
    assert not debugger.reload().changed
    assert debugger.timeline.undo_title.startswith("Patch")
    project.build(NEW_CODE)
    with pytest.raises(wb.WorkbenchError, match="1 patch"):
        debugger.reload(drop_patches=False)
    kept, dropped = debugger.reload().notices
    assert kept.endswith("61 62 63' is kept.")
    assert "to 60 EA' was dropped" in dropped
    assert debugger.rom.patch == ((0x700, b"abc"),)
    debugger.save_rom(project.rom, overwrite=True)
    assert "part of the build now" in str(debugger.reload(drop_patches=False))


def test_a_session_from_before_the_build_is_reloaded_at_power_on(project, tmp_path):
    debugger = wb.Debugger(project.rom, power_on=True, like="rally", controller="paddle")
    debugger.watch("lives")
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "s.h5")
    project.build(NEW_CELL)
    debugger = wb.load_session(tmp_path / "s.h5").debugger()
    debugger.reload()
    expected = wb.Debugger(project.rom, power_on=True, like="rally", controller="paddle")
    assert (debugger.console.save(), debugger.rom.game) == (expected.console.save(), expected.rom.game)
    assert (debugger.watched, debugger.power_on) == ([8], True)


def test_a_rom_from_no_file_needs_a_path(project):
    debugger = wb.Debugger(project.rom.read_bytes())
    with pytest.raises(wb.WorkbenchError, match="came from no file"):
        debugger.reload()
    debugger.reload(project.rom)
    assert debugger.names.cell("lives") == 6


def test_a_frame_of_263_lines_is_found_mended_and_met_again(tmp_path):
    slip = "        lda ball_y\n        cmp #70\n        bne .go\n        sta WSYNC\n.go     jmp Loop"
    debugger = wb.Debugger((project := Project(tmp_path, ("        jmp Loop", slip))).rom)
    debugger.breakpoints.break_on_scanlines("scanlines == 263")
    assert debugger.run(200).breakpoint
    frame, line = debugger.position.frame, project.source.splitlines().index("        dec lives") + 1
    debugger.breakpoints.break_at(f"game.asm:{line}", log="lives")
    project.build((slip, "        jmp Loop"), NEW_CELL)
    debugger.annotations.references("lives")
    rebuild = debugger.reload()
    assert rebuild.differences.scanlines == frame
    assert str(rebuild).endswith("Coverage starts again, from the replay.")
    assert len(repr(rebuild)) < 500
    assert debugger.position == (frame, 0)
    assert debugger.run(100) is None
    _, on_line = debugger.breakpoints
    assert (on_line.line, debugger.disassemble(on_line.address, None, 0, 0)[0].text) == (
        line - 3,
        "DEC lives",
    )
    assert [entry.values for entry in debugger.breakpoints.log()][:1] == [{"lives": 3}]


def test_a_breakpoint_follows_its_label_into_another_bank(tmp_path):
    def build(home):
        banks = [
            f" org ${bank}000\n rorg $F000\nStart{bank} jmp Start{bank}\n{'Far rts' * (bank == home)}\n"
            f" rend\n org ${bank}FFC\n .word Start{bank}, Start{bank}\n"
            for bank in (0, 1)
        ]
        project.source = " processor 6502\n" + "".join(banks)
        project.build()

    project = Project(tmp_path)
    build(0)
    debugger = wb.Debugger(project.rom, scheme="F8")
    assert debugger.breakpoints.break_at("Far").bank == 0
    build(1)
    debugger.reload()
    assert [(point.address, point.bank) for point in debugger.breakpoints] == [(0xF003, 1)]


def test_annotations_follow_their_code_and_coverage_starts_again(project, debugger, tmp_path):
    notes = debugger.annotations
    notes.label("NewGame+6", "GiveLives")
    notes.comment("NewGame+6", "Three of them")
    notes.comment("Serve", "Renamed")
    notes.mark("MovePaddle", "MovePaddle+1", "data")
    debugger.breakpoints.break_at("GiveLives")
    notes.coverage()
    project.source = project.source.replace("Serve", "Toss")
    project.build(NEW_CODE)
    [notice] = debugger.reload().notices
    assert notice.startswith("The comment 'Renamed' stays")
    wb.save_session(wb.Session(debugger.rom, play=debugger.export()), tmp_path / "s.h5")
    for each in (debugger, wb.load_session(tmp_path / "s.h5").debugger()):
        line = each.disassemble("GiveLives", None, 0, 0)[0]
        assert (line.text, line.comment) == ("STA lives", "Three of them")
        assert [point.address for point in each.breakpoints] == [line.address]
        start = each.offset_of("MovePaddle")
        assert [mark[:2] for mark in each.annotations.marks] == [(start, start + 2)]
        assert each.disassemble("MoveBall", None, 0, 0)[0].executed
