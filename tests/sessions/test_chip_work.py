"""Lesions and results on a chip, from Python and in a session."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

import workbench as wb
from tests.support.netlists import FOLDER, needs_6502
from workbench.recording import check_replaceable


def counter():
    return wb.Simulator(wb.demo_netlist("counter"))


@pytest.fixture(scope="module")
def work():
    trial, found = wb.try_lesions(counter(), {3: "off"}), wb.map_chip("occlusion", counter(), "q", 4)
    return wb.ChipWork("counter", ((3, "off"),), ("q", "clk0"), (trial,), (found,))


@pytest.fixture
def saved(work, tmp_path):
    wb.save_session(wb.Session(wb.Console("rally").rom, chips=(work,)), tmp_path / "chip.h5")
    return tmp_path / "chip.h5"


def test_a_trial_equals_two_plain_runs(work):
    (trial,), broken = work.trials, counter()
    broken.lesion(3, "off")
    assert np.array_equal(trial.lesioned, broken.run(32, trial.pins))
    assert np.array_equal(trial.healthy, counter().run(32, trial.pins))
    assert trial.first_difference == 1 + np.argwhere(trial.healthy != trial.lesioned)[0, 0]
    assert "Nothing differs" in str(wb.try_lesions(counter(), {}))


@needs_6502
def test_a_trial_on_a_game_finds_the_first_half_cycle_that_differs():
    debugger = wb.Debugger("rally")
    chip = wb.ConsoleChip(debugger, FOLDER)
    number = int(np.flatnonzero(chip.netlist.gates == chip.netlist.names["pcl1"])[0])
    trial, broken = wb.try_lesions(chip, {number: "on"}, 1), chip.fork()
    broken.lesion(number, "on")
    pins = chip.netlist.bits("ab")[:13]
    differs = (chip.run(200, pins) != broken.run(200, pins)).any(axis=1)
    assert trial.first_difference == 1 + 2 * differs[::2].argmax()  # The console looks as the clock rises.
    debugger.run(1)
    assert np.array_equal(trial.healthy, debugger.console.screen)
    assert (trial.healthy != trial.lesioned).any()


@needs_6502
@pytest.mark.parametrize(
    "lesion", [{1002: "on"}, {1000: "off"}, {9: "on"}], ids=["ends early", "hangs", "rings"]
)
def test_a_dead_game_does_not_show_an_old_picture(lesion, tmp_path):
    console = wb.Console("pitfall")
    trial = wb.try_lesions(wb.ConsoleChip(console, FOLDER), lesion, 1)
    assert trial.healthy.any()
    assert not trial.lesioned.any()
    wb.save_session(wb.Session(console.rom, chips=(wb.ChipWork("6502", trials=(trial,)),)), tmp_path / "a.h5")
    assert "Drawing stops at row 0." in str(*wb.load_session(tmp_path / "a.h5").chips[0].trials)


def test_a_map_has_the_oracles_truth_and_score(work):
    (found,), task = work.maps, wb.chip_task(counter(), "q", 4)
    assert np.array_equal(found.truth, wb.Oracle(task).truth().values)
    assert found.finding.score == wb.Oracle(task).score(wb.explain("occlusion", task))
    with pytest.raises(wb.WorkbenchError, match="a graph, not a map"):
        wb.map_chip("connectomics", counter(), "q", 1)


def test_the_work_reopens(work, saved):
    (again,) = wb.load_session(saved).chips
    assert (again.netlist, again.lesions, again.watched) == ("counter", ((3, "off"),), ("q", "clk0"))
    assert str(again.trials[0]) == str(work.trials[0])
    assert np.array_equal(again.trials[0].lesioned, work.trials[0].lesioned)
    assert again.maps[0].finding.score == work.maps[0].finding.score
    assert np.array_equal(again.maps[0].truth, work.maps[0].truth)


def test_recording_does_not_replace_the_work(work, tmp_path):
    wb.save_session(replace(wb.record("rally", frames=60), chips=(work,)), tmp_path / "chip.h5")
    with pytest.raises(wb.WorkbenchError, match="would be lost"):
        check_replaceable(tmp_path / "chip.h5")


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("lesions.json", '[[3, "half"]]'),
        ("lesions.json", '[[-1, "off"]]'),
        ("lesions.json", '[[3, "off"], [3, "on"]]'),
        ("trials/0/tv_format", "SECAM"),
        ("trials/0/lesioned", np.zeros((2, 2), np.uint8)),
        ("trials/0/healthy", np.zeros((32, 4))),
        ("maps/0/truth", np.zeros(2)),
        ("maps/0/nodes", np.full(33, -1)),
    ],
)
def test_a_damaged_value_is_told(saved, place, value):
    folder, _, name = f"chips/0/{place}".rpartition("/")
    with h5py.File(saved, "r+") as file:
        fields = file[folder] if isinstance(value, np.ndarray) else file[folder].attrs
        del fields[name]
        fields[name] = value
    with pytest.raises(wb.WorkbenchError, match=r"is damaged: .*/chips"):
        wb.load_session(saved)
