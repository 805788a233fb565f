"""The matrix that the window opens on. If it is stale, `make units` makes it again."""

import numpy as np
import pytest

import workbench as wb
from core.reporting.unit_matrix import SHIPPED_UNITS, load_units
from core.vcs.console.state import REVISION
from oracle.units.catalogue import UNITS
from workbench.batch.units import facts, formula_of

MATRIX = load_units(SHIPPED_UNITS)


def test_it_is_of_todays_methods_units_and_console():
    built_in = [each for each in wb.list_methods() if each.function.__module__.startswith("methods.")]
    assert MATRIX.versions == {each.id: each.version for each in built_in}
    assert MATRIX.units == tuple(map(facts, UNITS))
    assert (MATRIX.emulator_revision, MATRIX.command) == (REVISION, "vcs-workbench units")
    assert len(MATRIX.results) == len(UNITS) * len(built_in)
    assert "error" not in {each.grade for each in MATRIX.results}


# KernelSHAP fits its regression in 32-bit floats, whose last digits depend on the processor.
@pytest.mark.parametrize(("method", "roundings"), [("occlusion", 0), ("kernel_shap", 16)])
def test_a_corner_of_it_comes_out_again(method, roundings):
    [result] = wb.run_units(["backup"], [method]).results
    shipped = MATRIX.result(method, "backup")
    within = roundings * float(np.spacing(np.float32(max(shipped.values))))
    assert (shipped.grade, shipped.values) == (result.grade, pytest.approx(result.values, abs=within))


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.id)
def test_a_formulas_text_stands_alone_and_gives_the_output(unit):
    for values in (unit.values, unit.baseline):
        assert eval(formula_of(unit), dict(zip(unit.inputs, values, strict=True))) == unit.formula(*values)
