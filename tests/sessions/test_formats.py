"""One file of each released format, which must open for ever. Never make one of them again."""

from dataclasses import dataclass, fields, is_dataclass, make_dataclass, replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import workbench as wb
from core.study.ledger import Cost
from core.vcs.console.rules import Tally
from core.vcs.debugger.play import Bookmark, BranchRecord, Play
from core.vcs.hardware.machine import STATE
from core.vcs.timeline.edits import Edit, EditKind
from oracle.protocols import score
from sessions import formats
from sessions.formats import CLASSES, FIELDS, VERSION, live_name, stored_names
from sessions.packs import PackedTask, load_truths, truths_file
from sessions.states import LIMITS
from workbench.batch.packs.scoring import score_pack

FORMATS = Path(__file__).with_name("formats")
SESSION, PACK = FORMATS / "1.h5", FORMATS / "packs" / "1.h5"
NEWEST, NEWEST_PACK = (each.with_stem(str(VERSION)) for each in (SESSION, PACK))
each_version = pytest.mark.parametrize("version", range(1, VERSION + 1))


def contents(path):
    """Every attribute and array of a file, by its place."""
    found = {}

    def note(place, item):
        found.update({f"{place}@{name}": np.asarray(value).tolist() for name, value in item.attrs.items()})
        found[place] = (
            (item.dtype, item.shape, item[()].tobytes()) if isinstance(item, h5py.Dataset) else None
        )

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def saved_again(folder):
    wb.save_session(wb.load_session(NEWEST), folder / "again.h5", embed_rom=True)
    return contents(folder / "again.h5")


@pytest.mark.parametrize("folder", [FORMATS, PACK.parent])
def test_every_format_has_its_file(folder):
    assert sorted(int(file.stem) for file in folder.glob("*.h5")) == list(range(1, VERSION + 1))


@each_version
def test_a_session_opens_whole(version):
    """Our own game, Rally, with its ROM embedded."""
    session = wb.load_session(FORMATS / f"{version}.h5")
    debugger, [study] = session.debugger(), session.studies
    assert (debugger.position, len(debugger.timeline.branches)) == (wb.Position(75), 2)
    assert debugger.ram[:12].tolist() == [64, 40, 77, 1, 1, 0, 3, 142, 168, 119, 85, 85]
    assert [mark.name for mark in debugger.bookmarks] == ["Before the clamp"]
    assert (debugger.names.notes, debugger.watched) == ({1: "größe <b>"}, [1])
    assert [point.condition for point in debugger.breakpoints] == ["value > 250"]
    assert debugger.search.steps == ["changed"]

    assert (study.task.output, study.task.y) == (wb.ObjectX("BL"), 43.5)
    assert [finding.explanation.method for finding in study.findings] == [
        "occlusion",
        "connectomics",
        "tuning",
    ]
    assert study.findings[2].explanation.extras
    assert study.effects[0].delta[1, 0] == wb.Oracle(study.task).effect(1, 0) != 0
    assert study.footprints.masks[1].any()
    for finding, truth in zip(study.findings, study.truths, strict=False):
        assert pytest.approx(score(finding.explanation, truth).F) == finding.score.F


@each_version
def test_a_pack_opens_whole_and_is_scored(version, tmp_path):
    """Of Rally, with a horizon of 2. The first state is a session's, whose task has a horizon of 3."""
    tasks = load_truths(pack := PACK.with_stem(str(version)))
    assert [(task.id, task.origin.horizon, task.truth.lag) for task in tasks] == [
        ("rally-0-position", 3, None),
        ("rally-0-graph", 3, 1),
        ("rally-1-position", None, None),
        ("rally-1-graph", None, 1),
    ]
    assert {task.provenance.protocol_digest for task in tasks} == {tasks[0].truth.protocol.digest}
    assert tasks[0].truth.values[1] == pytest.approx(27.4868)
    (tmp_path / "mine.csv").write_text("task,cause,weight\nrally-0-position,1,1\nrally-1-position,1,1")
    board = score_pack(pack, [tmp_path / "mine.csv"], tmp_path)
    assert next(row.F for row in board.methods if row.id == "mine") > 0.9
    assert {origin.horizon for origin in wb.load_leaderboard(tmp_path).tasks} == {3, None}


def test_what_is_written_is_the_newest_format(tmp_path):
    assert saved_again(tmp_path) == contents(NEWEST)
    (tmp_path / "truths.h5").write_bytes(truths_file(load_truths(PACK)))
    assert contents(tmp_path / "truths.h5") == contents(NEWEST_PACK)


def test_format_1_migrates_with_every_frame_of_every_branch(tmp_path):
    old = wb.load_session(SESSION)
    wb.save_session(replace(old, play=old.debugger().export()), tmp_path / "new.h5", embed_rom=True)
    new = wb.load_session(tmp_path / "new.h5")
    assert [[each.shared for each in session.play.branches] for session in (old, new)] == [
        [0, 0],
        [0, 70],
    ]
    with h5py.File(SESSION) as file:
        for stored, branch in zip(
            file["play/branches"].values(), new.debugger().timeline.branches, strict=True
        ):
            assert bytes(branch.actions) == stored["actions"][()].tobytes()
            assert np.array_equal(branch.ram(), stored["ram"])


def fields_of(kind):
    return {each.name for each in fields(kind)} if is_dataclass(kind) else set(kind._fields)


def test_every_field_of_every_class_is_stored():
    """A result's task is its study's."""
    of_a_task = wb.Explanation | wb.Effects | wb.Footprints | wb.Coalitions | CLASSES["Truth"]
    implied = {name: {"task"} for name, kind in CLASSES.items() if issubclass(kind, of_a_task)}
    for name, kind in CLASSES.items():
        stored = {live_name(name, each) for each in stored_names(name)}
        assert fields_of(kind) == stored | implied.get(name, set()), name


def test_every_public_output_is_stored():
    classes = (each for name in wb.__all__ if isinstance(each := getattr(wb, name), type))
    outputs = {each for each in classes if issubclass(each, wb.Output)}
    assert outputs == {wb.Output, *formats.OUTPUT_CLASSES.values()}


def test_every_field_of_the_state_is_stored():
    def stored(kind):
        return {
            live_name(kind, name): stored(name) if name in FIELDS[VERSION] else {}
            for name in stored_names(kind)
        }

    def live(record):
        return {name: live(record[name]) for name in record.names or ()}

    def names(tree):
        return set(tree).union(*map(names, tree.values()))

    assert live(STATE) == stored("chips")
    assert set(LIMITS) <= names(live(STATE))


def test_what_is_laid_out_by_hand_has_gained_no_field():
    """If this fails, store the new field in `sessions/`, under a new version."""
    stored = {
        wb.Session: "rom studies notices play chips",
        wb.Study: "task findings truths effects footprints stored_screen marked stored_y",
        wb.Cause: "kind index frame",
        wb.State: "rom_md5 tv_format frame score tally random_draws chip_bytes buffer_bytes "
        "mode difficulty jitter_draws patch",
        Tally: "reward lives game_over memory",
        Play: "event_reports start branches branch position autoplay bookmarks names notes symbols watched "
        "breakpoints search power_on listing cycle_mark drawn_registers rom_notes coverage agent",
        BranchRecord: "name parent fork reached actions edits ram shared turns",
        Bookmark: "position name",
        Edit: "position kind cell value register patch",
        PackedTask: "id origin provenance causes truth",
    }
    assert {kind: fields_of(kind) for kind in stored} == {
        kind: set(each.split()) for kind, each in stored.items()
    }
    edits = "poke cartpoke clamp release register switches reset power patch"
    assert set(EditKind) == set(edits.split())


@pytest.fixture
def wider_state(monkeypatch):
    """The RIOT gains a first field, which moves all that follows it."""
    riot = np.dtype(
        [("latch", "i8"), *((name, STATE["riot"][name]) for name in STATE["riot"].names)], align=True
    )
    wider = np.dtype([(name, riot if name == "riot" else STATE[name]) for name in STATE.names], align=True)
    for module in ("sessions.states", "core.vcs.console.state"):
        monkeypatch.setattr(f"{module}.STATE", wider)


def test_a_new_field_in_the_state_breaks_no_file(wider_state, tmp_path):
    session = wb.load_session(NEWEST)
    session.studies.clear()  # Saving them runs the kernels, which were compiled for the real record.
    riot = session.play.start.chips["riot"]
    with h5py.File(SESSION) as file:
        old = dict(file["play/start/chips/riot"].attrs)
    assert {name: riot[name][0] for name in riot.dtype.names} == old | {"latch": 0}
    wb.save_session(session, tmp_path / "again.h5", embed_rom=True)
    assert contents(tmp_path / "again.h5").items() <= contents(NEWEST).items()


def test_a_later_format_reads_the_first_through_a_migration(wider_state, monkeypatch):
    monkeypatch.setitem(FIELDS, VERSION + 1, FIELDS[VERSION] | {"riot": ["latch", *FIELDS[1]["riot"]]})
    monkeypatch.setattr(formats, "VERSION", VERSION + 1)
    monkeypatch.setitem(formats.MIGRATIONS, (VERSION, "riot"), lambda old: old | {"latch": old["timer"] + 1})
    riot = wb.load_session(SESSION).play.start.chips["riot"]
    assert riot["latch"] == riot["timer"] + 1


def test_a_new_setting_breaks_no_file_and_changes_no_digest(monkeypatch, tmp_path):
    @dataclass(frozen=True)
    class Wider(wb.Protocol):
        repeats: int = 1

    digest = load_truths(PACK)[0].provenance.protocol_digest
    monkeypatch.setitem(CLASSES, "Protocol", Wider)
    protocol = load_truths(PACK)[0].truth.protocol
    assert (protocol.repeats, protocol.digest) == (1, digest)
    assert replace(protocol, repeats=2).digest != digest
    assert saved_again(tmp_path) == contents(NEWEST)


def test_a_class_and_a_field_may_be_renamed(monkeypatch, tmp_path):
    frames = wb.load_session(SESSION).studies[0].findings[0].explanation.cost.frames
    price = make_dataclass("Price", [("steps", int, 0)], bases=(Cost,), frozen=True)
    monkeypatch.setitem(CLASSES, "Cost", price)
    monkeypatch.setitem(formats.RENAMED, ("Cost", "frames"), "steps")
    assert wb.load_session(SESSION).studies[0].findings[0].explanation.cost.steps == frames > 0
    assert saved_again(tmp_path) == contents(NEWEST)
