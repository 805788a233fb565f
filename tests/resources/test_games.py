import hashlib

from ale_py import roms

from core.vcs.console.rules import holds
from resources.games import BootStep, Game, game_for, known_games

GAMES = {game.id: game for game in known_games().values()}


def test_games_are_keyed_by_the_hash_of_their_rom():
    assert len(GAMES) == 108
    for md5, game in known_games().items():
        assert hashlib.md5(roms.get_rom_path(game.id).read_bytes()).hexdigest() == md5


def test_an_unknown_hash_gets_the_defaults():
    assert game_for("0" * 32) == Game()


def test_only_the_games_that_ale_cannot_load_lack_rules():
    unscored = {name for name, game in GAMES.items() if not game.rules}
    assert unscored == {"combat", "joust", "maze_craze", "warlords"}


def test_entries_are_immutable_throughout():
    assert len(set(GAMES.values())) == 108
    assert GAMES["casino"].starting_actions == ((0, 60), (1, 2))
    assert GAMES["pong"].mode_selection == (
        BootStep("select", frames=2, until="R[0x16]==M"),
        BootStep("soft_reset"),
    )


def test_every_boot_condition_depends_on_ram():
    rams = [bytes([byte]) * 128 for byte in range(256)] + [b"\1" * 96 + bytes(32)]
    for game in GAMES.values():
        for condition in {step.until for step in game.mode_selection} - {None}:
            outcomes = ({holds(condition, ram, ram, bytes(128), m) for ram in rams} for m in game.modes)
            assert {True, False} in outcomes, condition
