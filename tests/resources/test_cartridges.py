import shutil
import subprocess

import numpy as np
import pytest

import workbench as wb
from core.vcs.debugger.symbols.symbols import read_symbols
from core.vcs.rom import rom
from resources.cartridges import FOLDER, cartridge_file, cartridge_ids
from resources.games import own_games, playable_games

PADDLE_X, BALL_X, BALL_Y, SCORE, LIVES = 0, 1, 2, 5, 6


@pytest.mark.skipif(shutil.which("dasm") is None, reason="dasm is not installed")
@pytest.mark.parametrize("id", cartridge_ids())
def test_binary_and_symbols_match_the_source(id, tmp_path):
    binary, symbols = tmp_path / "made.bin", tmp_path / "made.sym"
    subprocess.run(["dasm", f"{id}.asm", "-f3", f"-o{binary}", f"-s{symbols}"], cwd=FOLDER, check=True)
    assert binary.read_bytes() == cartridge_file(id).read_bytes()
    assert read_symbols(symbols) == read_symbols(cartridge_file(id, ".sym"))


def test_every_source_has_a_binary_of_its_own():
    assert sorted(path.stem for path in FOLDER.glob("*.asm")) == cartridge_ids()
    assert sorted(game.id for game in own_games().values()) == cartridge_ids()


def test_rally_is_offered_but_is_not_one_of_ale_pys_games():
    assert {game.id for game in playable_games().values()} - set(wb.bundled_games()) == {"rally"}


def test_rally_needs_no_ale_py(monkeypatch):
    assert rom.has_bundled_games()
    monkeypatch.setattr(rom, "find_spec", lambda name: None)
    assert not rom.has_bundled_games()
    rally = wb.load_rom("Rally")
    assert rom.find_rom(rally.md5) == rally
    assert wb.Console(rally).lives == 3


def test_following_the_ball_scores_and_loses_no_life():
    console, rewards = wb.Console("rally"), 0
    for _ in range(1500):
        gap = int(console.ram[BALL_X]) - int(console.ram[PADDLE_X]) - 14
        rewards += console.step(wb.Action.RIGHT if gap > 2 else wb.Action.LEFT if gap < -2 else 0)
    assert rewards == 10  # The first return comes after about 70 frames, and another every 144.
    assert (console.ram[SCORE], console.lives) == (0x10, 3)


def test_three_misses_end_the_game_and_fire_starts_another():
    console = wb.Console("rally")
    for _ in range(1000):
        console.step(wb.Action.LEFT)
    assert (console.game_over, console.lives) == (True, 0)
    console.step(wb.Action.FIRE)
    assert console.ram[LIVES] == 3


@pytest.mark.parametrize(("name", "cell", "width"), [("P0", PADDLE_X, 32), ("BL", BALL_X, 4)])
def test_objects_are_drawn_where_their_cells_say(name, cell, width):
    task = wb.Task(wb.Console("rally"), [0], wb.ObjectX(name), [cell])
    columns = np.arange(6, 154 - width)[:, None]
    drawn, held = task.rerun(columns).y, task.replace(output=wb.RamByte(cell)).rerun(columns).y
    assert np.array_equal(drawn, held + (width - 1) / 2)


def test_the_balls_speed_decides_where_it_will_be():
    task = wb.Task(wb.Console("rally"), [0] * 15, wb.ObjectX("BL"))
    slopes = wb.explain("saliency", task).values
    assert wb.Debugger("rally").names.of_cell(int(abs(slopes).argmax())) == "ball_dx"


def test_the_debugger_has_the_symbols_from_the_start():
    debugger = wb.Debugger("rally")
    names = debugger.names
    assert [names.of_cell(cell) for cell in (PADDLE_X, BALL_X, BALL_Y)] == ["paddle_x", "ball_x", "ball_y"]
    assert names.of_address(names.address("MoveBall")) == "MoveBall"
    assert not debugger.unsaved
    assert wb.Debugger("unit_coalition").names.of_cell(16) == "output"


@pytest.mark.parametrize("id", cartridge_ids())
def test_no_constant_passes_for_the_name_of_a_cell(id):
    symbols = read_symbols(cartridge_file(id, ".sym"))
    assert [name for name, at in symbols.items() if name.isupper() and 0x80 <= at <= 0xFF] == []
