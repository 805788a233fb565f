"""Settings for a ROM: variations, the picture, controllers, a user's own rules, and remembering them."""

import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import workbench as wb
from core.vcs.console.actions import seeded_actions
from resources.cartridges import cartridge_file
from resources.games import RALLY
from tests.support.assembler import cartridge
from tests.support.banked import banked

BREAKOUT_MODE = 0x32
RULES = {"score": "bcd([5])", "lives": "[$86]", "game_over": "$86 == 0"}


@pytest.fixture
def homebrew(tmp_path):
    """Rally under an unknown hash, with its symbols beside it."""
    image = bytearray(cartridge_file("rally").read_bytes())
    image[-6] ^= 1
    (path := tmp_path / "homebrew.bin").write_bytes(image)
    path.with_suffix(".sym").write_bytes(cartridge_file("rally", ".sym").read_bytes())
    return path


def reopened(session, tmp_path):
    wb.save_session(session, tmp_path / "saved.h5")
    return wb.load_session(tmp_path / "saved.h5")


def test_a_variation_outlasts_resets_states_pickles_and_sessions(tmp_path):
    chosen, plain = wb.Console("breakout", mode=8, difficulty=1), wb.Console("breakout")
    plain.restore(chosen.save())
    stored = reopened(wb.record(chosen.rom, 3), tmp_path)
    for console in (chosen, plain, pickle.loads(pickle.dumps(chosen)), stored.debugger().console):
        console.reset()
        assert (console.ram[BREAKOUT_MODE], console.switches) == (8, wb.Switches.LEFT_DIFFICULTY_A)
        assert str(console.rom.settings) == "mode=8, difficulty=1"
    assert stored.studies[0].task.rom == chosen.rom != wb.load_rom("breakout")
    assert wb.Debugger("breakout", mode=12).ram[BREAKOUT_MODE] == 12


def test_the_random_presses_of_adventure_are_part_of_a_state(tmp_path):
    debugger = wb.Debugger("adventure", mode=2)
    debugger.run(7)
    debugger.reset_game()
    again = reopened(wb.Session(debugger.rom, play=debugger.export()), tmp_path).debugger()
    assert again.console.save() == debugger.console.save()
    assert again.console.save().jitter_draws > 14


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"mode": 5}, "Breakout has no mode 5; choose from 0, 4, 8"),
        ({"difficulty": 2}, "no difficulty 2; choose from 0, 1"),
        ({"mode": "4"}, "whole number"),
        ({"mdoe": 4}, "did you mean 'mode'"),
        ({"tv_format": "SECAM"}, "NTSC, PAL"),
        ({"controller": "paddles"}, "did you mean 'paddle'"),
        ({"controller": []}, "one controller"),
        ({"controller": "paddle,paddle,paddle"}, "one controller"),
        ({"height": 300}, "from 32 to 256"),
        ({"score": 5}, "is text"),
        ({"score": ""}, "ends too soon"),
        ({"lives": "5"}, "reads no cell"),
        ({"lives": "[200] +"}, "rule for lives is wrong"),
        ({"game_over": "bal_x == 0"}, "did you mean 'ball_x'"),
        ({"score": "__import__('os').getcwd()"}, "rule for score is wrong"),
        ({"score": "R[1]"}, "rule for score is wrong"),
    ],
)
def test_a_bad_setting_is_named(settings, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        wb.Console("breakout", **settings)


def test_an_unknown_rom_has_difficulties_but_no_modes(homebrew):
    assert wb.Console(homebrew, difficulty=2).switches == wb.Switches.RIGHT_DIFFICULTY_A
    with pytest.raises(wb.WorkbenchError, match="No modes are known"):
        wb.Console(homebrew, mode=1)


def test_a_game_with_one_known_mode_points_to_select():
    with pytest.raises(wb.WorkbenchError, match="Only mode 0 of Combat is known; use SELECT"):
        wb.load_rom("combat", mode=2)


def test_results_state_a_rule_by_addresses():
    rom = wb.load_rom("pong", score="bcd([$85]) + word[6] + ball_x + [$80 + [2]]")
    assert rom.settled.score == "bcd([$85]) + word[$86] + [$B1] + [$80 + [$82]]"
    assert wb.load_rom("pong", **rom.settled.keywords).game == rom.game


def test_paddles_can_be_given_to_a_game_by_their_flags():
    rom = wb.load_rom("rally")
    game = replace(rom.game, paddles=True)
    assert game == wb.load_rom("rally", controller="paddle").game
    assert wb.Console(replace(rom, game=game)).rom.game.paddles
    assert replace(game, right_paddles=True).controllers == ("paddle", "paddle")
    assert replace(game, paddles=False) == rom.game
    assert replace(game, controllers=("keypad", "driving"), paddles=False).controllers == (
        "keypad",
        "driving",
    )


def test_the_rows_on_show_can_be_chosen():
    usual, taller = wb.Console("rally"), wb.Console("rally", first_line=20, height=236)
    assert taller.screen.shape == (236, 160)
    assert np.array_equal(taller.screen[14:224], usual.screen)
    with pytest.raises(wb.WorkbenchError, match="other settings"):
        usual.restore(taller.save())


def test_a_chosen_tv_format_beats_the_guess():
    image = cartridge(logic="INC $80", kernel="LDA #$44 | STA COLUBK")
    guessed, pal = wb.Console(image), wb.Console(image, tv_format="pal")
    assert (guessed.tv_format, guessed.rom.guessed) == ("NTSC", ("tv_format", "controller"))
    assert (pal.tv_format, len(pal.screen), pal.rom.guessed) == ("PAL", 250, ("controller",))
    assert len(wb.Console(image, tv_format="PAL", height=210).screen) == 210
    assert wb.load_rom("asteroids").guessed == ()


def test_a_scheme_is_a_guess_unless_it_is_chosen_or_in_the_file_s_name(tmp_path):
    (path := tmp_path / "game.f8").write_bytes(image := banked(["NOP", "NOP"]))
    roms = wb.load_rom(image), wb.load_rom(image, "F8"), wb.load_rom(path)
    assert ["scheme" in rom.guessed for rom in roms] == [True, False, False]


def test_a_chosen_controller_is_plugged_in():
    breakout = wb.load_rom("breakout")
    changed = breakout.image[:-5] + b"\0" + breakout.image[-4:]

    def paddle_moves(**settings):
        console, places = wb.Console(changed, **settings), set()
        for frame in range(30):
            console.step(wb.Action.LEFT if frame > 9 else wb.Action.NOOP)
            places |= {console.ram[72]} if frame > 9 else set()
        return len(places) > 1

    assert (paddle_moves(controller="paddle"), paddle_moves(like="breakout")) == (True, True)
    assert not paddle_moves()
    assert wb.load_rom(changed, controller="Keypad, driving").game.controllers == ("keypad", "driving")
    assert wb.load_rom("breakout", controller="paddle") == breakout


def test_a_rom_keeps_its_settings_and_hands_them_on(homebrew):
    first = wb.load_rom(homebrew, height=200, lives="lives")
    second = wb.load_rom(first, like="bowling", mode=4)
    assert (second.game.height, second.game.own_lives, second.game.mode) == (200, "[$86]", 4)
    assert wb.load_rom(homebrew, **second.inherited.keywords).game == second.game
    assert wb.RomSettings.parse(str(second.inherited)) == second.inherited


@pytest.mark.parametrize(
    "rules", [RULES, {"score": "bcd(score)", "lives": "lives", "game_over": "not lives"}]
)
def test_own_rules_score_a_game_as_its_known_rules_do(homebrew, rules):
    own, known = wb.Console(homebrew, tv_format="NTSC", **rules), wb.Console("rally")
    for console in (own, known):
        console.poke(5, 0x19)
    for action in islice(seeded_actions(RALLY, 1), 1500):
        assert own.step(action) == known.step(action)
        assert (own.lives, own.game_over) == (known.lives, known.game_over)
    assert own.game_over
    assert own.score == known.score > 0


def test_own_rules_hold_in_re_runs_and_in_a_session_without_the_symbols(homebrew, tmp_path):
    console = wb.Console(homebrew, score="100 * bcd($85)", lives="lives", game_over="lives == 0")
    outputs = wb.GameScore(), wb.Event("life_lost"), wb.Event("game_over")
    studies = [wb.Study(wb.Task(console, [0], output, causes=[5, 6])) for output in outputs]
    wb.save_session(wb.Session(console.rom, studies), tmp_path / "own.h5")
    homebrew.with_suffix(".sym").unlink()
    tasks = [study.task for study in wb.load_session(tmp_path / "own.h5").studies]
    assert [task.rerun([[0x12, 3], [0, 2]]).y.tolist() for task in tasks[:2]] == [[1200, 0], [0, 1]]
    assert tasks[2].rerun([[0, 3], [0, 0]]).y.tolist() == [0, 1]


def test_one_own_rule_leaves_a_known_game_its_others():
    console = wb.Console("breakout", score="ball_x")
    before = int(console.get("ball_x"))
    for _ in range(30):
        console.step(wb.Action.FIRE)
    assert (console.score, console.lives) == (console.get("ball_x") - before, 5)
    assert console.score


def test_a_title_screen_is_no_ended_game():
    console = wb.Console(cartridge(logic="NOP", kernel="NOP"), game_over="[1] != 9")
    seen = []
    for value in (0, 9, 0):
        console.poke(1, value)
        console.step()
        seen.append(console.game_over)
    assert seen == [False, False, True]


def test_remembered_settings_follow_the_hash_and_reach_no_script_unasked(homebrew, tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    rom = wb.load_rom(homebrew, difficulty=1, controller=("paddle", "keypad"), **RULES)
    wb.remember_settings(rom)
    assert wb.remembered_settings(homebrew.read_bytes()) == replace(rom.settings, difficulty=None)
    assert not wb.Console(homebrew).rom.settings
    wb.remember_settings(homebrew)
    assert not wb.remembered_settings(homebrew)


@pytest.mark.parametrize("text", ["height = ", "height = 3", "colour = 1", "[height]", "score = 1979-05-27"])
def test_damaged_remembered_settings_name_their_file(tmp_path, text):
    (tmp_path / f"{wb.load_rom('rally').md5}.toml").write_text(text)
    with pytest.raises(wb.WorkbenchError, match=r"\.toml' are damaged"):
        wb.remembered_settings("rally", tmp_path)
