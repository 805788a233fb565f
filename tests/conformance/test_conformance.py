"""A short run of the comparison with ale-py. `make conformance` runs the long one."""

import os
from contextlib import closing

import pytest

from core.vcs.console.console import Console
from tests.conformance.cartridges import cartridge_names
from tests.conformance.check import Isolated, check_cartridge, check_game
from tests.conformance.lockstep import Phase, first_difference
from tests.conformance.reference import UNLOADABLE, Reference, loadable_games
from tests.support.assembler import cartridge


def test_the_check_covers_every_game_that_ale_py_loads():
    assert len(loadable_games()) == 104


@pytest.mark.parametrize("game", loadable_games())
def test_game_matches_ale_py(game):
    assert check_game(game, frames=150) is None


@pytest.fixture(scope="module")
def isolated():
    with closing(Isolated()) as process:
        yield process


def test_a_crash_of_ale_py_is_a_difference_like_any_other(isolated):
    assert "the process ended" in isolated.run(os._exit, 1)


@pytest.mark.parametrize("name", cartridge_names(64))
def test_generated_cartridge_matches_ale_py(isolated, name):
    assert isolated.run(check_cartridge, name, 150) is None


@pytest.mark.parametrize("game", sorted(UNLOADABLE))
def test_a_game_that_ale_py_has_no_rules_for_matches_it_under_another_name(game):
    console = Console(game)
    phases = [Phase("played", frames=300, resets=1)]
    assert first_difference(console, Reference(console.rom.image), phases, game, rules=False) is None


def test_a_program_that_has_crashed_into_the_tia_reads_a_poke_off_the_bus():
    image = cartridge(logic="LDA $90 | BEQ sound | JMP 0 | sound: NOP")[:-2] + bytes(2)  # BRK leads to 0 too.
    machines = Console(image), Reference(image)
    for machine in machines:
        machine.poke(0x10, 1)
    phases = [Phase("poked", frames=60, resets=0, pokes=30)]
    assert first_difference(*machines, phases, "bus", rules=False) is None
