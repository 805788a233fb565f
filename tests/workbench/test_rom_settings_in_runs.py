"""A ROM's settings in commands, protocols and leaderboards."""

import shlex
from dataclasses import fields, replace
from pathlib import Path

import h5py
import pytest

import workbench as wb
from resources.cartridges import cartridge_file
from workbench.batch.sources import find_sources
from workbench.cli import main, with_command
from workbench.cli.rom_options import FLAGS

STANDARD = replace(wb.load_protocol(), states=1)
QUICK = 'states = 1\nhorizon = 2\noutputs = ["ram"]\nswaps = 8\nbeside = []\n'


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    image = bytearray(cartridge_file("rally").read_bytes())
    image[-6] ^= 1
    Path("homebrew.bin").write_bytes(image)
    Path("quick.toml").write_text(QUICK)


@pytest.mark.parametrize(
    "command", ["open", "record", "explain", "score", "pack", "dataset", "crosscheck", "labels"]
)
def test_every_setting_is_an_option_of_every_command_that_takes_a_rom(command, capsys):
    assert main([command, "--help"]) == 0
    shown = capsys.readouterr().out.partition("How the ROM is run")[2]
    assert all(f"--{each.name.replace('_', '-')} " in shown for each in fields(wb.RomSettings))


def test_any_of_them_may_come_first_with_no_command():
    assert all(with_command([flag, "pong"])[0] == "open" for flag in FLAGS)


def test_a_game_s_variations_are_listed(capsys):
    assert main(["games", "bowling"]) == 0
    assert capsys.readouterr().out == "Modes: 0 2 4\nDifficulties: 0 1\n"
    assert main(["games", "combat"]) == 0
    assert capsys.readouterr().out.startswith("Modes: 0 (use SELECT for any other)\n")


def test_a_command_takes_remembered_settings_only_on_request(capsys):
    wb.remember_settings(wb.load_rom("homebrew.bin", height=200, lives="[6]"))
    record = ["record", "homebrew.bin", "--frames", "2", "--out"]
    assert main([*record, "plain.h5"]) == 0
    assert "only with --remembered" in capsys.readouterr().err
    assert main([*record, "kept.h5", "--remembered", "--height", "220"]) == 0
    assert not wb.load_session("plain.h5").rom.settings
    assert str(wb.load_session("kept.h5").rom.settings) == 'height=220, lives="[$86]"'
    assert main(["explain", "kept.h5", "--mode", "0"]) == 2
    assert "--mode needs a game or a ROM file" in capsys.readouterr().err


@pytest.mark.parametrize("stored", ["mode=", "mode=3", 'score="open(1)"', "height=[1]", "colour=1", 7])
def test_damaged_settings_in_a_session_are_refused(stored):
    wb.save_session(wb.Session(wb.load_rom("breakout", mode=4)), "game.h5")
    with h5py.File("game.h5", "r+") as file:
        assert file["rom"].attrs["settings"] == "mode=4"
        file["rom"].attrs["settings"] = stored
    with pytest.raises(wb.WorkbenchError, match=r"game\.h5"):
        wb.load_session("game.h5")


def test_a_leaderboard_says_what_it_used_and_can_be_made_again(capsys):
    options = ["--games", "breakout", "--protocol", "quick.toml", "--methods", "random", "--jobs", "1"]
    assert main(["score", *options, "--mode", "8", "--difficulty", "1"]) == 0
    assert "breakout ran with mode=8, difficulty=1." in capsys.readouterr().out
    assert "mode=8" in Path("results/leaderboard.md").read_text()
    board = wb.load_leaderboard("results")
    assert " --mode 8 --difficulty 1" in shlex.join(shlex.split(board.command))
    task = wb.rebuild_task(board.tasks[0], board.protocol)
    assert task.state.ram[0x32] == 8
    assert wb.rebuild_task(board.tasks[0], board.protocol, wb.load_rom("breakout", mode=4, height=99)) == task

    against = ["score", "--against", "results", "--methods", "uniform", "--jobs", "1", "--out", "new"]
    assert main(against) == 0
    assert wb.load_leaderboard("new").tasks == board.tasks
    assert main([*against, "--games", "breakout"]) == 2
    assert "as it is run here" in capsys.readouterr().err


def test_a_cache_tells_variations_apart():
    roms = [wb.load_rom("breakout", **each) for each in ({}, {"mode": 4}, {"mode": 8}, {"difficulty": 1})]
    assert len({find_sources(STANDARD, games=[rom])[0].content for rom in roms}) == 4


def test_a_protocol_sets_the_variation():
    Path("varied.toml").write_text("states = 1\ndifficulty = 1\nmode = { breakout = 4 }\n")
    protocol = wb.load_protocol("varied.toml")
    sources = find_sources(protocol, games=["breakout", "pong"])
    assert [each.origin.settings for each in sources] == ["mode=4, difficulty=1", "difficulty=1"]
    assert (
        len({each.digest for each in (STANDARD, replace(STANDARD, mode=0), replace(STANDARD, mode=4))}) == 3
    )
    with pytest.raises(wb.WorkbenchError, match="with the mode 4, not 8"):
        find_sources(protocol, games=[wb.load_rom("breakout", mode=8)])
    with pytest.raises(wb.WorkbenchError, match="'mode' must be a whole number"):
        replace(STANDARD, mode={"pong": "first"})
    with pytest.raises(wb.WorkbenchError, match="did you mean 'breakout'"):
        find_sources(replace(STANDARD, mode={"brekout": 4}), games=["breakout"])


def test_an_unknown_rom_gets_a_leaderboard_about_its_score_in_worker_processes(capsys):
    image = wb.load_rom("breakout").image
    Path("mine.bin").write_bytes(image[:-5] + b"\0" + image[-4:])
    command = shlex.split("score --games mine.bin --controller paddle --outputs score --methods occlusion")
    command += shlex.split("--protocol quick.toml --states 2 --jobs 2")
    assert main(command) == 2
    assert "The score of mine is not known" in capsys.readouterr().err
    assert main([*command, "--score", "100 * bcd($CC) + bcd($CD)"]) == 0
    board = wb.load_leaderboard("results")
    assert [(each.output, each.regime) for each in board.tasks] == [("the score", "score")] * 2
    assert board.tasks[0].settings == 'controller="paddle", score="100 * bcd($CC) + bcd($CD)"'
    truth = wb.Oracle(wb.rebuild_task(board.tasks[0], board.protocol, "mine.bin")).truth()
    assert truth.values.argmax() == 0x4D
    assert [each.score.F > 0.5 for each in board.records if each.method == "occlusion"] == [True, True]
