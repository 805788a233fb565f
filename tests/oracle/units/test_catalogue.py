"""Each unit's answers, confirmed by enumeration on the console."""

from itertools import permutations, product

import numpy as np
import pytest

import workbench as wb
from core.vcs.debugger.symbols.symbols import read_symbols
from oracle.units.catalogue import UNITS, find_unit
from resources.cartridges import cartridge_file, cartridge_ids

every_unit = pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.id)


def outputs(unit, rows):
    outcomes = unit.task().rerun(rows, threads=1)
    assert not (outcomes.derailed | outcomes.vanished).any()
    return outcomes.y


def play(unit, frames=800):
    console, seen = wb.Console(unit.cartridge), []
    for _ in range(frames):
        console.step()
        seen.append(console.ram[: len(unit.values)].astype(int))
    return np.array(seen)


def test_every_unit_cartridge_is_in_the_catalogue():
    assert sorted(unit.cartridge for unit in UNITS) == [id for id in cartridge_ids() if id != "rally"]


@every_unit
def test_inputs_are_the_programs_first_cells(unit):
    symbols = read_symbols(cartridge_file(unit.cartridge, ".sym"))
    assert [symbols[name] - 0x80 for name in unit.inputs] == list(range(symbols["INPUTS"]))
    assert unit.task().values.tolist() == list(unit.values)
    assert np.not_equal(unit.values, unit.baseline).all()


@every_unit
def test_the_console_computes_the_formula(unit):
    levels = [sorted({0, *chosen}) for chosen in zip(unit.values, unit.baseline, unit.highest, strict=True)]
    swept = [
        (*unit.values[:at], value, *unit.values[at + 1 :])
        for at, highest in enumerate(unit.highest)
        for value in range(highest + 1)
    ]
    rows = [*product(*levels), *swept]
    assert outputs(unit, rows).tolist() == [unit.formula(*row) for row in rows]


@every_unit
def test_contributions_are_the_mean_gain_over_every_order(unit):
    count = len(unit.values)
    ranks = np.array(list(permutations(range(count))))
    rows = np.where(ranks[:, None] < np.arange(count + 1)[:, None], unit.values, unit.baseline)
    gains = np.diff(outputs(unit, rows.reshape(-1, count)).reshape(len(ranks), -1))
    assert unit.contributions() == pytest.approx(np.take_along_axis(gains, ranks, 1).mean(axis=0))


@every_unit
def test_slopes_are_the_consoles_differences(unit):
    steps = np.eye(len(unit.values), dtype=int)
    rise = outputs(unit, unit.values + steps) - outputs(unit, (unit.values - steps).clip(0))
    assert unit.slopes() == pytest.approx(rise / np.where(unit.values, 2, 1))


@every_unit
def test_every_input_varies_in_play_within_its_range(unit):
    seen = play(unit)
    assert (np.ptp(seen, axis=0) >= np.array(unit.highest) * 0.75).all()
    assert (seen <= unit.highest).all()


def test_coalition_has_the_stated_game():
    unit = find_unit("coalition")
    rows = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 1, 1)]
    assert outputs(unit, rows).tolist() == [10, 20, 14, 16, 30, 28, 18, 40]
    assert unit.contributions() == pytest.approx([46 / 3, 22 / 3, 22 / 3])


@pytest.mark.parametrize("lag", [1, 2])
def test_the_delay_chain_has_its_edges(lag):
    unit = find_unit("delay_chain")
    subject = wb.Subject(unit.task(), wb.Access.INTERVENE)
    changed = subject.layer(subject.alone(unit.baseline), lag) != subject.layer([unit.values], lag)
    assert np.array_equal(changed, unit.graph(lag))


def test_superposition_plays_its_features_and_no_others():
    unit = find_unit("superposition")
    directions = {tuple(row / row.max()) for row in play(unit) if row.any()}
    assert directions == set(unit.features)


def test_the_bystander_always_equals_the_cause():
    _, cause, bystander = play(find_unit("bystander")).T
    assert np.array_equal(cause, bystander)
