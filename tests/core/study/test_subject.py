import subprocess
import sys

import numpy as np
import pytest
import torch

import workbench as wb
from tests.support.assembler import cartridge
from tests.support.formulas import LINEAR, formula
from workbench import Access, Subject

POINT = (30, 20, 12, 0, 0, 0)
USES = {
    Access.OBSERVE: lambda subject: subject.donors(1),
    Access.GRADIENT: lambda subject: subject.twin(),
    Access.INTERVENE: lambda subject: subject.rerun([POINT]),
}


@pytest.mark.parametrize("needed", USES)
def test_each_kind_of_access_must_be_declared(needed):
    USES[needed](Subject(formula(LINEAR), needed))
    with pytest.raises(wb.WorkbenchError, match=f"did not declare the access '{needed.name.lower()}'"):
        USES[needed](Subject(formula(LINEAR), ~needed))


def test_the_twin_does_not_lead_to_the_task():
    subject = Subject(formula(LINEAR), Access.GRADIENT)
    twin = subject.twin()
    offered = {name for name in dir(twin) if name[0] != "_"}
    assert offered == {"gradient", "value_and_gradient", "ram_gradients", "rollout"}
    assert not any(isinstance(getattr(subject, name), wb.Task) for name in dir(subject) if name[0] != "_")


@pytest.mark.parametrize("cells", [[0], [1, 0]])
def test_causes_may_come_as_an_array(cells):
    subject, values = Subject(formula(LINEAR, POINT), Access.INTERVENE), [[7] * len(cells)]
    for rerun in (subject.rerun, subject.rerun_ram):
        assert np.array_equal(rerun(values, np.array(cells)), rerun(values, cells))


def test_reruns_and_gradients_draw_on_one_budget():
    subject = Subject(formula(LINEAR, POINT, horizon=3), Access.GRADIENT | Access.INTERVENE, budget=20)
    assert subject.rerun([POINT, [0] * 6]).tolist() == [158, 100]
    assert subject.twin().gradient([POINT] * 3).tolist() == [[1, 2, -1, 0, 0, 0]] * 3
    assert (subject.cost.frames, subject.cost.runs, subject.runs_left()) == (15, 5, 1)
    for overdraw in (subject.rerun, subject.twin().gradient):
        with pytest.raises(wb.WorkbenchError, match="asked for 21 frames, over its budget of 20"):
            overdraw([POINT] * 2)


def test_a_second_backward_pass_is_billed():
    subject = Subject(formula(LINEAR, POINT), Access.GRADIENT)
    x = torch.tensor([POINT], dtype=float, requires_grad=True)
    ram, _ = subject.twin().rollout(x)
    slopes = [torch.autograd.grad(ram[0, cell], x, retain_graph=True)[0][0, 1] for cell in (LINEAR, 1, 2)]
    assert slopes == [2, 1, 0]
    assert subject.cost.frames == 3


def test_a_row_with_no_batch_is_refused_for_its_shape_and_costs_nothing():
    subject = Subject(formula(LINEAR, POINT), Access.GRADIENT, budget=2)
    row = torch.tensor(POINT, dtype=float, requires_grad=True)
    for use in (subject.twin(), subject.twin().gradient, subject.twin().rollout):
        with pytest.raises(wb.WorkbenchError, match=r"shape \(batch, causes\), not \(6,\)"):
            use(row)
    assert subject.twin().gradient(row[None]).tolist() == [[1, 2, -1, 0, 0, 0]]
    assert subject.cost.runs == 1


def test_the_twins_derailed_runs_are_counted():
    console = wb.Console(cartridge(logic="LDA $80 | BEQ fine | JAM | fine:"))
    subject = Subject(wb.Task(console, [0], wb.RamByte(1), [0]), Access.GRADIENT)
    subject.twin().gradient([[0], [5], [9]])
    assert (subject.cost.runs, subject.cost.derailed) == (3, 2)


def test_a_backward_pass_can_be_cancelled():
    def cancel_halfway(done):
        if done > 0.5:
            raise wb.Cancelled

    task = formula(LINEAR, POINT, horizon=30)
    subject = Subject(task, Access.GRADIENT, budget=240, threads=1, progress=cancel_halfway)
    y = subject.twin()(torch.tensor(np.tile(POINT, (8, 1)), dtype=float, requires_grad=True))
    with pytest.raises(wb.Cancelled):
        y.sum().backward()


@pytest.mark.parametrize("rule", ["secant", "exact", "guided"])
def test_the_gradient_at_the_values_is_the_twins_and_costs_the_same(rule):
    direct, by_twin = (Subject(formula(LINEAR, POINT, horizon=3), Access.GRADIENT) for _ in range(2))
    assert direct.gradient(rule).tolist() == by_twin.twin(rule).gradient([POINT])[0].tolist()
    assert direct.cost == by_twin.cost
    with pytest.raises(wb.WorkbenchError, match="did not declare the access 'gradient'"):
        Subject(formula(LINEAR), Access.INTERVENE).gradient(rule)


def test_the_first_methods_do_not_wait_for_torch():
    code = (
        "import sys, workbench as wb; from workbench.comparison.fairness import FIRST_METHODS\n"
        "task = wb.Task(wb.Console('rally'), [0] * 2)\n"
        "[wb.explain(method, task) for method in FIRST_METHODS]; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
