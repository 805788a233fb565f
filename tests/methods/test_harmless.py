"""What a method may not do to its user: spoil their console, or pass off a thin sample as an answer."""

import pytest

import workbench as wb
from tests.support.formulas import LINEAR, formula


@pytest.mark.parametrize("ending", [wb.Cancelled, ZeroDivisionError])
def test_a_method_that_is_cancelled_or_fails_leaves_the_state_and_the_clamps_alone(ending):
    console = wb.Console("pong")
    console.clamp(49, 100)
    state, task = console.save(), wb.Task(console, [0] * 2)
    undisturbed = wb.explain("lesions", task).values

    def stop(done):
        if done > 0:
            raise ending

    with pytest.raises((ending, wb.WorkbenchError)):
        wb.explain("lesions", task, progress=stop)
    assert (console.save(), console.clamps, task.state) == (state, {49: 100}, state)
    assert wb.explain("lesions", task).values.tolist() == undisturbed.tolist()


def test_lime_warns_of_25_samples_for_128_cells_and_not_of_its_default():
    task = formula(LINEAR, [1] * 128, causes=range(128))
    assert wb.explain("lime", task, baseline="zero", samples=25).warnings[0].startswith("Too few")
    assert not wb.explain("lime", task, baseline="zero").warnings
