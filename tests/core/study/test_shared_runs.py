from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from core.study.task import SharedRuns
from core.vcs.rerun import batch


@pytest.fixture(scope="module")
def tasks():
    console = wb.Console("pong")
    for _ in range(90):
        console.step(3)
    task = wb.Task(console, [0] * 3, causes=range(44, 60))
    return [task.replace(output=output) for output in (wb.RamByte(49), wb.ObjectX("BL"), wb.ChangedPixels())]


@pytest.fixture
def emulated(monkeypatch, tasks):
    """The number of runs in each batch that reaches the console."""
    assert all(np.isfinite(task.y) for task in tasks)
    counts, rerun = [], batch.rerun
    monkeypatch.setattr(
        batch, "rerun", lambda *arguments: counts.append(len(arguments[5])) or rerun(*arguments)
    )
    return counts


def test_outputs_of_one_state_share_their_runs_and_nothing_else_changes(tasks, emulated):
    options = {"baseline": "zero", "samples": 60}
    apart = [wb.explain("rise", task, **options) for task in tasks]
    runs_apart = sum(emulated)
    emulated.clear()
    together = wb.explain_each("rise", tasks, **options)
    assert 3 * sum(emulated) == runs_apart > 0
    assert apart[1].cost.vanished > 0
    for one, other in zip(apart, together, strict=True):
        assert one.values.any()
        assert np.array_equal(one.values, other.values)
        assert replace(one.cost, seconds=0) == replace(other.cost, seconds=0)


def test_a_poke_is_not_mistaken_for_a_clamp_or_for_another_cause(tasks):
    task, shared = tasks[0], SharedRuns(tasks)
    questions = [(49, False), (49, True), (50, False)]
    found = [shared.rerun(task, [[100]], [wb.Cause.ram(cell)], clamp=clamp).y[0] for cell, clamp in questions]
    assert found == [task.rerun([[100]], [cell], clamp=clamp).y[0] for cell, clamp in questions]
    assert len(set(found)) == 3


def test_tasks_may_ask_in_any_order(tasks):
    shared, causes, rows = SharedRuns(tasks), [wb.Cause.ram(49)], [[100], [0], [100]]
    for task in (tasks[2], tasks[1], tasks[2], tasks[0], tasks[1]):
        assert np.array_equal(shared.rerun(task, rows, causes), task.rerun(rows, causes))


def test_tasks_with_other_actions_do_not_share(tasks):
    other = tasks[0].replace(actions=[0] * 5)
    with pytest.raises(wb.WorkbenchError, match="same state and actions"):
        SharedRuns([tasks[0], other])
    with pytest.raises(wb.WorkbenchError, match="not among those"):
        wb.explain("occlusion", other, baseline="zero", shared=SharedRuns(tasks))
    explanations = wb.explain_each("occlusion", [tasks[0], other], baseline="zero")
    assert np.array_equal(explanations[1].values, wb.explain("occlusion", other, baseline="zero").values)
