import numpy as np
import pytest

import workbench as wb
from core.support.spare_memory import release_spare_memory
from core.vcs.hardware.machine import COLLISIONS, OBJECTS
from core.vcs.rerun import batch
from core.vcs.study import known_runs

OUTPUTS = wb.ObjectX("BL"), wb.Region(0, 40, 80, 100), wb.RamByte(49)
CELLS = [wb.Cause.ram(cell) for cell in (49, 54, 127)]
ROWS = [[100, -1, -1], [100, 90, -1], [0, 0, 0], [100, -1, -1]]


@pytest.fixture(scope="module")
def plain():
    console = wb.Console("pong")
    for _ in range(90):
        console.step(3)
    return wb.Task(console, [0] * 3).system


@pytest.fixture
def system(plain):
    remembering = plain.remembering(OUTPUTS)
    assert remembering == plain
    assert len(remembering.undisturbed)
    return remembering


@pytest.fixture
def emulated(monkeypatch, system):
    """The runs and the detail of each batch that reaches the console."""
    batches, play = [], batch.play

    def note(origin, starts, *others):
        batches.append((len(starts), origin["detail"].item()))
        return play(origin, starts, *others)

    monkeypatch.setattr(batch, "play", note)
    return batches


def test_whatever_came_before_a_run_gives_what_it_would_alone(plain, system):
    own, later = plain.values(CELLS).tolist(), [cell.at(1) for cell in CELLS]
    questions = [
        (CELLS, ROWS, {}),
        (CELLS, ROWS, {"history": True}),
        (CELLS, ROWS, {"clamp": True}),
        (CELLS, ROWS, {"last": np.full((len(ROWS), 128), 7)}),
        (CELLS[::-1], ROWS, {}),
        (CELLS, [[-1] * 3, own], {}),
        (later, [*ROWS, own], {}),
        ([CELLS[0]] * 2, [[100, own[0]]], {}),
        ([wb.Cause.rom(49)], [[100]], {}),
        (CELLS, np.zeros((0, 3)), {}),
    ]
    for outputs in ([], OUTPUTS[2:], OUTPUTS[1:2], OUTPUTS[::-1], OUTPUTS[1:], [wb.RamByte(54)]):
        for causes, rows, options in questions:
            found, wanted = (each.rerun(causes, rows, outputs, **options) for each in (system, plain))
            for one, other in zip(found, wanted, strict=True):
                np.testing.assert_array_equal(one, other, strict=True)
                one[...] = 0


def test_a_run_is_made_once_for_all_outputs_however_it_is_spelt(plain, system, emulated):
    for output in OUTPUTS:
        system.rerun(CELLS, ROWS, [output], threads=1)
    system.rerun(CELLS[:1], [[100]], OUTPUTS)
    system.rerun(CELLS, [[100, *plain.values(CELLS[1:])]], OUTPUTS)
    assert emulated == [(3, OBJECTS)]


def test_nothing_is_drawn_for_the_outputs_that_have_had_their_turn(system, emulated):
    system.rerun(CELLS, ROWS, OUTPUTS[2:], threads=1)
    assert emulated == [(3, COLLISIONS)]


def test_an_output_of_the_users_fails_in_its_own_task_alone(plain):
    system = plain.remembering([wb.RamByte(49), wb.output("faulty")(lambda ram: 1 // 0)])
    assert system.rerun(CELLS, ROWS, [wb.RamByte(49)]).y.shape == (4, 1)


def test_the_oldest_runs_go_when_there_are_too_many(system, emulated, monkeypatch):
    monkeypatch.setattr(known_runs, "MOST_BYTES", 20_000)
    for value in (*range(100, 140), 139):
        system.rerun(CELLS[:1], [[value]], OUTPUTS)
    assert len(emulated) == 40
    assert 0 < len(known_runs._kept) < 20


def test_runs_are_kept_as_spare_memory(system):
    system.rerun(CELLS, ROWS, OUTPUTS)
    assert known_runs._kept
    release_spare_memory()
    assert not known_runs._kept
