import numpy as np
import pytest

import workbench as wb
from resources.games import game_for
from resources.labels import cell_names, labelled_games
from tests.support import moving_game as toy
from workbench.cli import main


def test_published_names_belong_to_the_bundled_roms():
    assert len(labelled_games()) == 42
    for game in labelled_games():
        md5 = wb.load_rom(game).md5
        assert game_for(md5).id == game
        assert set(cell_names(md5)) >= {label.cell for label in wb.published_labels(game)} != set()
    assert cell_names(wb.load_rom("pong").md5)[49] == "ball_x"
    assert wb.published_labels(toy.MOVING_GAME) == []


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("enemy_car_x[3]", ("position", "x", None)),
        ("ball.xy", ("position", None, None)),
        ("playerY", ("position", "y", None)),
        ("BL_x_velocity", ("velocity", "x", "BL")),
        ("score_color", ("colour", None, None)),
        ("oxygen", (None, None, None)),
    ],
)
def test_a_name_makes_a_claim(name, claim):
    label = wb.Label(0, name)
    assert (label.role, label.axis, label.object) == claim


def test_right_labels_are_verified_and_wrong_ones_flagged():
    expected = [
        (toy.BALL_X, "ball_x", "verified"),
        (toy.BALL_X, "ball_y", "wrong"),
        (toy.BALL_X, "P1_x", "wrong"),
        (toy.BALL_X, "colour", "wrong"),
        (toy.BALL_X, "thing", "no claim"),
        (toy.SPEED_X, "ball_x", "wrong"),
        (toy.SPEED_X, "ball_speed", "verified"),
        (toy.COLOUR, "ship colour", "verified"),
        (toy.SCORE, "score", "verified"),
        (toy.UNUSED, "enemy_x", "unconfirmed"),
    ]
    checks = wb.check_labels(toy.MOVING_GAME, [wb.Label(cell, name) for cell, name, _ in expected])
    assert [(check.label.cell, check.label.name, check.verdict) for check in checks] == expected


def test_pongs_ball_is_at_cell_49_minus_49():
    x, y = wb.check_labels("pong", [wb.Label(49, "ball_x"), wb.Label(51, "player_y")])
    assert (x.verdict, x.object, x.axis, x.slope, x.offset) == ("verified", "BL", "x", 1, -49)
    assert (y.verdict, y.object, y.axis, y.slope) == (
        "verified",
        "P1",
        "y",
        1,
    )  # A poke would be overwritten.


def test_discovery_names_every_cell_of_an_unknown_cartridge():
    assert {label.cell: label.name for label in wb.discover_labels(toy.MOVING_GAME)} == {
        toy.BALL_X: "BL_x",
        toy.BALL_Y: "BL_y",
        toy.SPEED_X: "BL_x_velocity",
        toy.COLOUR: "P0_colour",
        toy.FRAMES: "counter",
        toy.SCORE: "score",
        toy.SHIP_X: "P0_x",
    }


def test_pointing_at_pongs_ball_finds_its_position_and_velocity():
    console = wb.Console("pong")
    for _ in range(180):
        console.step()
    task = wb.Task(console, [0] * 5)
    y, x = np.argwhere(task.undisturbed.objects[0] & (1 << 4))[0]
    found = [(label.cell, label.name) for label in wb.find_object_cells(task, x, y)]
    assert found == [(49, "BL_x"), (54, "BL_y"), (58, "BL_x_velocity"), (56, "BL_y_velocity")]
    with pytest.raises(wb.WorkbenchError, match="background"):
        wb.find_object_cells(task, 80, 0)


@pytest.mark.parametrize("frames", [99, 106, 113, 115, 154, 181])
def test_neither_a_bounce_nor_the_timer_of_the_serve_misleads(frames):
    console = wb.Console("pong")
    for _ in range(frames):
        console.step()
    task = wb.Task(console, [0] * 5)
    y, x = np.argwhere(task.undisturbed.objects[0] & (1 << 4))[0]
    found = [(label.cell, label.name) for label in wb.find_object_cells(task, x, y)]
    assert found == [(49, "BL_x"), (54, "BL_y"), (58, "BL_x_velocity"), (56, "BL_y_velocity")]


def test_checking_can_be_cancelled():
    def cancel(_done):
        raise wb.Cancelled

    with pytest.raises(wb.Cancelled):
        wb.check_labels("pong", progress=cancel)


def test_the_command_checks_a_users_file_and_exports_it(tmp_path, capsys):
    rom, own, out = tmp_path / "toy.bin", tmp_path / "own.csv", tmp_path / "new" / "out.csv"
    rom.write_bytes(toy.MOVING_GAME)
    own.write_text("address;name\n$80;[ball]_y\n")
    assert main(["labels", str(rom), "--labels", str(own), "--out", str(out)]) == 0
    printed = capsys.readouterr().out
    assert "[ball]_y" in printed
    assert "1 wrong" in printed
    assert "Discovered cells: 7, of which 6 had no label" in printed
    assert wb.load_labels(out)[0] == wb.Label(0, "[ball]_y")
    assert main(["labels", "pong", "--labels", str(tmp_path / "gone.csv")]) == 2
