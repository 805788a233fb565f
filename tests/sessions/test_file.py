from dataclasses import replace

import h5py
import numpy as np
import pytest

import workbench as wb
from oracle.scoring import score
from tests.support.assembler import cartridge
from workbench.marking import run_and_mark

ECHO = cartridge(logic="LDA $80 | STA $81 | INC $80", kernel="LDA $81 | STA COLUBK")
AWKWARD = "a/b <i>\0 \udcff ü"


@pytest.fixture(scope="module")
def session():
    console = wb.Console(ECHO)
    console.clamp(9, 99)
    study = wb.Study(wb.Task(console, [0, 3], wb.Region(0, 0, 8, 8), [0, 1, 2, wb.Cause.tia("COLUPF")]))
    oracle = wb.Oracle(study.task)
    study.findings += [run_and_mark(study, "occlusion", wb.load_protocol(), oracle)]
    extras = {AWKWARD: wb.Extra("lines", np.eye(2), names=(AWKWARD, ""))}
    study.findings += [wb.Finding(wb.Graph(np.eye(4), lag=2, extras=extras, method=AWKWARD))]
    study.effects, study.footprints = [oracle.effects("zero")], oracle.footprints()
    return wb.Session(console.rom, studies=[study])


@pytest.fixture
def path(session, tmp_path):
    wb.save_session(session, tmp_path / "séance.h5")
    return tmp_path / "séance.h5"


def test_everything_comes_back(session, path):
    [saved], [opened] = session.studies, wb.load_session(path, wb.load_rom(ECHO)).studies
    assert opened.task == saved.task
    assert opened.task.state.clamps == {9: 99}
    for old, new in zip(saved.findings, opened.findings, strict=True):
        assert (repr(new), new.score, new.explanation.task) == (repr(old), old.score, opened.task)
    assert opened.findings[1].explanation.extras[AWKWARD].names == (AWKWARD, "")
    assert np.array_equal(opened.effects[0].delta, saved.effects[0].delta, equal_nan=True)
    assert np.array_equal(opened.footprints.masks, saved.footprints.masks)


def test_results_are_viewed_marked_and_saved_again_with_no_rom(session, path):
    wb.save_session(wb.load_session(path), path)
    opened = wb.load_session(path)
    [study], finding = opened.studies, session.studies[0].findings[0]
    assert "was not found" in opened.notices[0]
    assert np.array_equal(study.screen, session.studies[0].screen)
    assert score(study.findings[0].explanation, study.truth(wb.load_protocol())) == finding.score
    with pytest.raises(wb.WorkbenchError, match="needs the ROM"):
        wb.Oracle(study.task).effect(0, 0)


def test_the_rom_goes_in_only_when_asked_for(session, path):
    with h5py.File(path) as file:
        assert "image" not in file["rom"]
    wb.save_session(session, path, embed_rom=True)
    assert wb.load_session(path).rom == session.rom


def test_the_rom_is_found_beside_the_session_and_a_wrong_one_is_refused(path):
    (path.parent / "cartridge.A26").write_bytes(ECHO)
    assert wb.load_session(path).rom.image == ECHO
    with pytest.raises(wb.WorkbenchError, match="not with this ROM"):
        wb.load_session(path, "pong")


@pytest.mark.parametrize("game", ["pong", "pitfall2", "klax", "miniature_golf"])
def test_a_stored_state_is_the_same_state(game, tmp_path):
    session = wb.record(game, frames=50)
    wb.save_session(session, tmp_path / "game.h5")
    assert [s.task for s in wb.load_session(tmp_path / "game.h5").studies] == [
        s.task for s in session.studies
    ]


def test_it_opens_and_is_replaced_while_another_program_holds_it(session, path):
    with h5py.File(path, "r+"):
        assert len(wb.load_session(path).studies) == 1
        wb.save_session(replace(session, studies=[]), path)
    assert wb.load_session(path).studies == []


def put(file, name, value):
    del file[name]
    file[name] = value


@pytest.mark.parametrize(
    ("doctor", "message"),
    [
        (lambda file: file.attrs.modify("version", 99), "needs a newer"),
        (lambda file: file.attrs.pop("format"), "not a VCS Workbench session"),
        (lambda file: file.pop("studies"), "damaged"),
        (
            lambda file: put(file, "studies/0/screen", h5py.ExternalLink("other.h5", "/")),
            "points somewhere else",
        ),
        (lambda file: put(file, "studies/0/screen", np.zeros(3)), r"shape \(3,\)"),
        (lambda file: put(file, "studies/0/actions", [77]), "action"),
        (lambda file: file.create_dataset("huge", (1 << 40,), "u1", chunks=(1024,)), "over the limit"),
        (lambda file: file["studies/0/state/chips/cpu"].attrs.modify("left", 10**12), "left is out of range"),
        (lambda file: file["studies/0/state/chips"].attrs.create("ram", [1, 2]), "ram has the shape"),
        (lambda file: file["studies/0/output"].attrs.modify("type", "os.system"), "unknown type"),
    ],
)
def test_a_doctored_file_is_refused_with_its_cause(path, doctor, message):
    with h5py.File(path, "r+") as file:
        doctor(file)
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_session(path)


@pytest.mark.parametrize(("kept", "message"), [(0, "not an HDF5 file"), (5000, "cut short")])
def test_a_cut_file_is_refused(path, kept, message):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_session(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(wb.WorkbenchError, match=r"gone\.h5.*no such file"):
        wb.load_session(tmp_path / "gone.h5")
