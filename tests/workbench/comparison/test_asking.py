import pytest

import workbench as wb
from core.support.progress import quiet
from workbench.comparison.asking import (
    TrackedOutput,
    asked_again,
    default_output,
    first_output,
    frames_to_first_object,
    moment_of,
    output_at,
    track_output,
)
from workbench.comparison.naming import question
from workbench.comparison.sprites import sprites


def played(game, frames):
    debugger = wb.Debugger(game)
    debugger.autoplay = 0
    debugger.run(frames)
    return debugger


@pytest.fixture
def pong():
    return played("pong", 80)


def test_a_task_takes_the_inputs_that_the_game_goes_on_to_get(pong):
    pong.run(5, action=3)
    pong.seek(82)
    task = moment_of(pong, 40)
    pong.run(40)
    assert task.actions[:3] == (3, 3, 3)
    assert task.actions == tuple(pong.timeline.branch.actions[82:122])
    assert (task.undisturbed.screens[0] == pong.screen).all()


def test_a_half_played_frame_is_finished_on_a_copy(pong):
    pong.step_scanline()
    position, task = pong.position, moment_of(pong, 3)
    assert pong.position == position
    pong.step_frame()
    assert task == moment_of(pong, 3)


def test_a_click_near_a_sprite_means_it_and_elsewhere_the_pixel(pong):
    moment = moment_of(pong, 2)
    x, y, *_ = next(each.box for each in sprites(moment) if each.object == "BL")
    assert output_at(moment, x - 3, y).output == wb.ObjectX("BL")
    assert output_at(moment, 80, 205).output == wb.Pixel(80, 205)
    assert default_output(moment).output == wb.ObjectX("BL")


def test_one_of_many_copies_is_asked_about_alone_and_followed():
    debugger = wb.Debugger("space_invaders")
    debugger.run(200)
    moment = moment_of(debugger, 2)
    invader = sorted(sprites(moment), key=lambda each: each.box[1::-1])[14]
    task = output_at(moment, *invader.box[:2]).task(moment)
    assert track_output(task).sprite == invader
    assert task.y == pytest.approx(invader.centre[0], abs=1)
    debugger.run(40)
    later = track_output(task).task(moment_of(debugger, 2))
    assert 0 < abs(later.y - task.y) < 4


def test_a_lost_ball_is_not_taken_for_the_paddle_of_its_colour():
    debugger = wb.Debugger("breakout")
    debugger.run(60, wb.Action.FIRE)
    ball, paddle = ({it.object: it for it in sprites(moment_of(debugger, 2))}[name] for name in ("BL", "P0"))
    assert ball.colour == paddle.colour
    debugger.run(300, wb.Action.NOOP)
    again = asked_again(TrackedOutput(wb.ObjectX("BL"), ball), moment_of(debugger, 2))
    assert again.output == wb.ChangedPixels()


def test_the_question_uses_a_cells_name(pong):
    task = moment_of(pong, 1).replace(output=wb.RamByte(49))
    assert question(task, {49: "ball"}).endswith("frame 80: what decides ball, cell $B1 (49), 1 frame later?")


def test_the_first_question_is_not_about_a_sliver_at_the_edge():
    moment = moment_of(played("seaquest", 264), 15)
    assert min(sprites(moment), key=lambda it: it.box[2] * it.box[3]).box[0] == 8
    assert default_output(moment).sprite.box[0] > 8


@pytest.mark.parametrize("horizon", [2, 15])
@pytest.mark.parametrize(("game", "cell"), [("seaquest", 70), ("space_invaders", 28), ("rally", 0)])
def test_the_window_opens_on_the_object_that_the_players_cell_places(game, cell, horizon):
    debugger = played(game, 200)
    moment = moment_of(debugger, horizon)
    task = first_output(moment).task(moment)
    places = [cell, 97] if game == "seaquest" else [cell]
    assert any(wb.Oracle(task).effect(it, int(debugger.ram[it]) + 8, clamp=True) for it in places)
    assert isinstance(task.output, wb.ObjectX | wb.ObjectY)


@pytest.mark.parametrize(
    ("game", "frame", "cell"), [("breakout", 150, 99), ("breakout", 355, 99), ("pong", 120, 49)]
)
def test_a_paddle_whose_place_ram_does_not_hold_gives_way_to_the_ball(game, frame, cell):
    debugger = played(game, frame)
    debugger.run(waited := frames_to_first_object(debugger, 15, quiet))
    assert (waited > 0) == (frame == 355)  # A life has just been lost.
    task = first_output(moment := moment_of(debugger, 15)).task(moment)
    assert task.output == wb.ObjectX("BL")
    assert wb.Oracle(task).effect(cell, int(debugger.ram[cell]) + 8) == 8


@pytest.mark.parametrize("frame", [100, 300, 600])
def test_scenery_that_scrolls_against_the_stick_is_not_taken_for_the_player(frame):
    car = first_output(moment_of(played("enduro", frame), 15)).sprite
    assert (car.object, car.box[1:]) == ("P0", (143, 16, 11))


def test_with_nothing_on_the_move_the_first_question_is_the_score():
    assert first_output(moment_of(wb.Debugger("space_invaders"), 2)).output == wb.GameScore()
