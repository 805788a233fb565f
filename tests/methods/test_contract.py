"""What every registered method promises."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

import workbench as wb
from core.study.subject import without_extras
from tests.support.formulas import INPUTS, LINEAR, formula

METHODS = wb.list_methods()
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.id)
BUDGET = 400
IDS = """
    connectomics lesions tuning correlations field_potentials granger dim_reduction whole_state
    saliency grad_x_input deeplift guided_backprop smoothgrad integrated_gradients expected_gradients
    occlusion extremal_perturbation rise lime kernel_shap counterfactual shapley_sampling
    activation_patching das attribution_patching path_patching acdc sparse_autoencoder dictionaries
    edge_attribution_patching causal_scrubbing linear_probe tuned_lens random uniform magnitude
"""


@cache
def mixed_task():
    others = [wb.Cause.tia("COLUBK"), wb.Cause.cpu("Y"), wb.Cause.rom(0xF00), wb.Cause.input(1)]
    return formula(LINEAR, (30, 25, 12), playing=True, horizon=2, causes=[LINEAR, *INPUTS, *others])


def global_randomness():
    return torch.get_rng_state().tolist(), repr(np.random.get_bit_generator().state)


def test_the_published_ids_are_all_there():
    assert {method.id for method in METHODS if method.tradition != "custom"} == set(IDS.split())


def test_listing_them_imports_no_heavy_library():
    script = "import sys, workbench; workbench.list_methods(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "methods.attribution.lime" in modules.split()
    assert not {"torch", "captum", "sklearn", "PySide6", "pydantic"}.intersection(modules.split())
    # numba imports scipy's bare top level, to check its version.
    assert not [name for name in modules.split() if re.match(r"scipy\.(?!_|version)", name)]


@every_method
def test_its_defaults_are_as_a_check_would_leave_them(method):
    assert repr(method.resolve(method.defaults)) == repr(method.defaults)


@every_method
def test_it_describes_itself(method):
    assert method.summary.endswith(".")
    _idea, equations, _limit = method.description.split("\n\n")
    assert all(line.startswith("    ") for line in equations.splitlines())
    assert re.search(r"^ +W_ij " if method.form == "graph" else r"^ +w(_i)? ", equations, re.MULTILINE)
    assert method.tradition == "control" or re.search(r"\d{4}", method.paper)
    for parameter in method.parameters:
        assert parameter.help.endswith(".")
        assert repr(parameter.check(parameter.default)) == repr(parameter.default)
        assert parameter.parse(parameter.format(parameter.default)) == parameter.default


@every_method
def test_it_explains_causes_of_every_kind_within_its_budget_and_the_same_on_any_thread(method):
    task, reports, before = mixed_task(), [], global_randomness()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(method.explain, task, seed=3, budget=BUDGET, threads=2)
        explanation = method.explain(task, seed=3, budget=BUDGET, threads=1, progress=reports.append)
    assert np.array_equal(explanation.values, other.result().values)
    assert global_randomness() == before

    assert (explanation.method, explanation.task, explanation.seed) == (method.id, task, 3)
    assert explanation.values.shape == (len(task.causes),) * (2 if isinstance(explanation, wb.Graph) else 1)
    assert json.loads(json.dumps(explanation.parameters)) == method.defaults
    assert explanation.cost.frames <= BUDGET
    assert (explanation.cost.frames > 0) == bool(method.access & ~wb.Access.OBSERVE)
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)
    for extra in explanation.extras.values():
        assert np.ndim(extra.values) == {"number": 0, "bars": 1}.get(extra.style, 2)


@every_method
def test_extras_change_neither_its_answer_nor_its_bill(method):
    full = method.explain(mixed_task(), budget=BUDGET)
    with without_extras():
        bare = method.explain(mixed_task(), budget=BUDGET)
    assert (bare.values.tolist(), bare.warnings) == (full.values.tolist(), full.warnings)
    assert replace(bare.cost, seconds=0) == replace(full.cost, seconds=0)


@pytest.mark.parametrize("method", [method.id for method in METHODS if method.access & ~wb.Access.OBSERVE])
def test_its_defaults_fit_a_budget_of_four_runs(method):
    """That is what the default budget comes to at the longest horizon."""
    assert 0 < wb.explain(method, mixed_task(), budget=8).cost.frames <= 8


@every_method
def test_it_can_be_cancelled_once_under_way(method):
    reports = []

    def cancel(done):
        reports.append(done)
        if len(reports) == 2:
            raise wb.Cancelled

    with pytest.raises(wb.Cancelled):
        method.explain(mixed_task(), budget=BUDGET, progress=cancel)
    assert len(reports) == 2
