"""Two sessions with all that format 2 added, which must open for ever. Never make one of them again.

`2-rally.h5` is our own game from power-on, with its agent, the claims' truths and work on a chip.
`2-banked.h5` has three banks, and in each frame copies the last byte of its own RAM to `copy`.
"""

import shutil

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.study.own import OWN_CODE
from sessions.formats import FIELDS
from tests.sessions.test_formats import FORMATS, contents

RALLY, BANKED = FORMATS / "parts" / "2-rally.h5", FORMATS / "parts" / "2-banked.h5"


@pytest.fixture(scope="module")
def rally():
    return wb.load_session(RALLY)


@pytest.fixture(scope="module")
def banked():
    return wb.load_session(BANKED)


def test_every_type_that_format_2_added_is_in_a_file():
    files = RALLY, FORMATS / "claims-packs" / "2.h5"
    stored = {value for file in files for place, value in contents(file).items() if place.endswith("@type")}
    assert FIELDS[2].keys() - FIELDS[1].keys() <= stored


@pytest.mark.parametrize("file", [RALLY, BANKED], ids=lambda file: file.stem)
def test_saving_again_loses_nothing_even_without_the_plugin(file, tmp_path, monkeypatch):
    monkeypatch.delitem(OWN_CODE, ("output", "gap"), raising=False)
    copy = shutil.copy(file, tmp_path)
    wb.save_session(wb.load_session(copy), copy, embed_rom=True)
    assert contents(copy).items() >= contents(file).items()
    with h5py.File(file) as stored:
        assert stored.attrs["version"] == 2


def test_the_play_replays_from_power_on_with_its_patch(rally):
    debugger = rally.debugger()
    branches = [(each.name, each.shared, len(each.actions)) for each in rally.play.branches]
    assert branches == [("Original", 0, 300), ("Escape 1", 60, 140), ("Patch 1", 100, 245)]
    assert (debugger.power_on, debugger.position) == (True, wb.Position(244, 23))
    assert debugger.ram[:12].tolist() == [26, 41, 21, 255, 1, 1, 2, 244, 160, 114, 86, 82]
    assert debugger.rom.patch == ((0x112, b"\xea\xea"),)
    assert [list(entry.values.items()) for entry in debugger.breakpoints.log()] == [
        [("value", 44 - frame), ("ball_y", 17 + frame)] for frame in range(4)
    ]
    assert (debugger.timing.mark, debugger.timing.registers) == (wb.Position(240), ("COLUBK",))


def test_annotations_and_coverage(rally):
    notes, coverage = rally.play.rom_notes, rally.play.coverage
    assert (notes.labels, notes.comments) == ({0xC3: ("AddSpeed", 0xF8C3)}, {0xC1: "größe <b>"})
    assert notes.marks == ((0x1F1, 0x1F9, wb.ByteKind.GRAPHICS),)
    assert (len(coverage.sightings), coverage.traced_frames) == (713, (300, 140, 240))


def test_the_report_on_an_event(rally):
    [report] = rally.play.event_reports
    assert (report.event.kind, report.event.frame) == ("life", 80)
    assert str(report.escape) == "RIGHT for 12 frames from frame 60"
    assert (report.names[report.avoiding.sum(axis=1).argmax()], report.avoiding.sum()) == ("ball_x", 3)
    assert report.screens.shape == (2, 8, 210, 160)
    assert (report.screens[0] != report.screens[1]).any()


def test_the_agents_turns_and_memory(rally):
    debugger, record = rally.debugger(), rally.play.agent
    assert (record.name, record.seed, record.actions, record.playing) == ("rally", 0, (0, 1, 3, 4), True)
    values, probabilities, _ = debugger.agent_outputs(99, 101)
    assert np.isnan(values[0])  # It took over at frame 100.
    assert [values[1], *probabilities[1]] == pytest.approx([2.581, 0.558, 0.010, 0.144, 0.287], abs=1e-3)
    turns = rally.play.branches[2].turns
    memories = {frame: turn.memory for frame, turn in enumerate(turns) if turn and turn.memory}
    assert list(memories) == [100, 128, 160, 192, 224]
    memory = memories[160].unpacked()
    assert (memory.draws, memory.action, memory.frame, memory.lives) == (16, wb.Action.LEFT, 159, 2)
    assert (sum(memory.stack_bytes), len(memory.screen_bytes)) == (1007846, 210 * 160)


def test_each_form_of_answer_with_its_truth(rally):
    marked = rally.studies[0].marked
    answers = [each.finding.explanation for each in marked]
    assert [(type(each), each.claim) for each in answers] == [
        (wb.Attribution, "slope"),
        (wb.Attribution, "contribution"),
        (wb.CauseSet, "minimal_set"),
        (wb.Circuit, "circuit"),
        (wb.EdgeCircuit, "circuit"),
        (wb.Subspace, "variable"),
        (wb.Graph, "wiring"),
    ]
    marks = [each.finding.score.value for each in marked]
    assert marks == pytest.approx([1, 1, 1, 0.561, 0.689, 0.387, 0.823], abs=1e-3)
    slope, shares, flipping, nodes, edges, subspace, _ = answers
    assert slope.values[:4].tolist() == marked[0].truth.values[:4].tolist() == [0, 1, 0, 4]
    assert marked[1].table.values[[0, -1]].tolist() == [64.5, 117.5]
    assert shares.values == pytest.approx(marked[1].table.shapley)
    assert (flipping.goal, flipping.values.nonzero()[0].tolist()) == ("flip", [2])
    assert (nodes.cuts, nodes.nodes.shape, edges.edges.shape) == ((0, 1, 2, 3), (4, 12), (3, 12, 12))
    assert marked[3].best == pytest.approx(0.724, abs=1e-3)
    assert (len(subspace.basis), subspace.cost.interventions, subspace.cost.gradients) == (12, 216, 344)


def test_the_new_outputs_and_a_policy(rally):
    own, loudness, pitch = (study.task for study in rally.studies[1:])
    assert (own.output.name, own.system.policy.name) == ("gap", "still")
    assert (loudness.output, pitch.output) == (wb.Loudness(1), wb.Pitch(0))


def test_the_work_on_a_chip(rally):
    [work] = rally.chips
    [trial], [found] = work.trials, work.maps
    assert (work.netlist, work.lesions, work.watched) == ("counter", ((3, "off"),), ("q", "clk0"))
    assert (trial.first_difference, trial.pins) == (3, ("q0", "q1", "q2", "q3"))
    assert np.argwhere(trial.healthy != trial.lesioned)[0, 0] == 2
    assert (found.output, found.horizon, found.truth.argmax()) == ("q", 4, 9)
    assert pytest.approx(0.991, abs=1e-3) == found.finding.score.F


def test_settings_controls_and_cartridge_ram(banked):
    rom, debugger, [study] = banked.rom, banked.debugger(), banked.studies
    assert rom.settings == wb.RomSettings("FA", tv_format="NTSC", controller="paddle", score="[$80]")
    assert (len(rom.image), len(rom.dump), banked.play.start.jitter_draws) == (12288, 12290, 5)
    [branch] = banked.play.branches
    first = wb.Controls.from_word(branch.actions[0])
    assert first == wb.Controls(wb.Action.FIRE, wb.Action.LEFT, knobs=[60, 90])
    assert {edit.position.frame: edit.kind.value for edit in branch.edits} == {2: "cartpoke", 4: "power"}
    assert (debugger.ram[debugger.names.cell("copy")], debugger.console.score) == (77, 3)
    assert study.task.causes == (wb.Cause.cartridge_ram(255), wb.Cause.knob(0, player=2))
    assert (study.task.values[0], study.task.y) == (77, 77)


def test_symbols_and_a_breakpoint_on_a_source_line(banked):
    play, debugger = banked.play, banked.debugger()
    symbols = play.symbols
    assert (symbols["Far"], symbols.banks["Far"], symbols.banks["Boot"]) == (0xF200, 1, 2)
    assert (symbols.constants, symbols.sizes, symbols.unplaced) == ({"LIMIT": 0x82}, {"count": 2}, ("Lost",))
    assert (play.listing, play.breakpoints[1].kind) == ("other.txt", "scanlines")
    assert debugger.step_frame().message == "At game.asm:38 (with no listing, so at $F203 as before)"
