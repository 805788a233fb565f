import numpy as np
import pytest

from core.study.results import Attribution, Extra, Graph
from oracle.units.catalogue import UNITS, find_unit
from oracle.units.judging import judge
from oracle.units.robustness import infidelity, max_sensitivity

SUM, CHAIN = find_unit("weighted_sum"), find_unit("delay_chain")


def said(values, kind="contribution", **more):
    return Attribution(np.array(values, float), kind=kind, parameters={"baseline": [16] * 4}, **more)


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.id)
@pytest.mark.parametrize("kind", ["contribution", "importance"])
def test_the_answer_passes_and_silence_fails(unit, kind):
    right, silent = (judge(unit, said(unit.expected(kind).values * factor, kind)) for factor in (1, 0))
    assert (right.grade, right.squared_error) == ("pass", pytest.approx(0))
    assert (silent.grade, silent.squared_error) == ("fail", 1)


def test_slopes_are_judged_against_slopes():
    assert judge(SUM, said([3, 2, -1, 0], "slope")).grade == "pass"
    assert judge(SUM, said([3, 2, -1, 0])).grade == "fail"
    assert judge(SUM, said([36, 24, -12, 0], "slope")).grade == "fail"


def test_only_proportions_count_without_the_units_baseline():
    assert judge(SUM, Attribution(np.array([0.3, 0.2, -0.1, 0]), kind="contribution")).grade == "pass"
    assert judge(SUM, said([3, 2, 1, 0], "importance")).grade == "pass"


def test_the_errors_have_their_values():
    result = judge(SUM, said([3, 2, -1, 2], "slope"))
    assert (result.squared_error, result.mask_error) == pytest.approx((4 / 14, 4 / 18))


def test_a_slope_that_is_rightly_zero_is_not_a_pass():
    either = find_unit("boolean_or")
    assert judge(either, said([0, 0, 0], "slope")).grade == "flat"
    assert judge(either, said([50, 50, 0], "slope")).grade == "fail"


def test_graphs_are_judged_at_their_lag_and_only_where_there_is_one():
    links = np.eye(4, k=1)
    assert judge(CHAIN, Graph(7 * links + np.eye(4))).grade == "pass"
    assert judge(CHAIN, Graph(links.T)).grade == "fail"
    assert judge(CHAIN, Graph(links, lag=2)).grade == "fail"
    assert judge(SUM, Graph(links)).grade == "n/a"


@pytest.mark.parametrize(("atoms", "error"), [([[2, 0, 1], [0, 3, 1]], 0), ([[1, 0], [0, 1]], 0.5)])
def test_a_dictionary_must_find_every_feature(atoms, error):
    result = judge(
        find_unit("superposition"), said([24, 8], extras={"components": Extra("matrix", np.array(atoms))})
    )
    assert result.feature_error == pytest.approx(error)
    assert result.grade == ("fail" if error else "pass")


def test_infidelity_is_the_mean_squared_miss():
    assert infidelity(SUM, said([36, 24, -12, 0])) == 0
    assert infidelity(SUM, said([36, 24, -12, 4])) == 16 / 2  # Half of all subsets hold the last input.
    assert infidelity(SUM, said([3, 2, -1, 0], "slope")) == 0
    assert infidelity(SUM, said([3, 2, -1, 4], "slope")) == 16 / 4


def test_max_sensitivity_is_the_largest_relative_change():
    values = np.array(SUM.values, float)
    assert max_sensitivity(SUM, values, lambda row: values) == 0
    assert max_sensitivity(SUM, values, lambda row: np.maximum(row, values)) == pytest.approx(1 / 28)
    assert max_sensitivity(find_unit("coalition"), np.ones(3), lambda row: row) is None
