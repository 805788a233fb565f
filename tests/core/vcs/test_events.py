"""Every claim of an event's report is checked by playing it in a plain debugger."""

import h5py
import numpy as np
import pytest

import workbench as wb
from core.vcs.events import escapes
from workbench.cli import main

PADDLE_X, BALL_X, BALL_Y, LIVES = 0, 1, 2, 6
LEFT, RIGHT = wb.Action.LEFT, wb.Action.RIGHT


def played(game="rally", frames=400, seed=1, **settings):
    debugger = wb.Debugger(game, **settings)
    debugger.autoplay = seed
    debugger.run(frames)
    debugger.autoplay = None
    return debugger


def lives(debugger, branch, frames):
    """At each of these frames, by the timeline's own replay."""
    return [debugger.seek(frame, branch) or debugger.console.lives for frame in frames]


def check_escape(debugger, report):
    real, escape = debugger.timeline.branch, debugger.timeline.branches[-1]
    frame, end = report.escape.frame, report.event.frame + report.ahead
    assert (escape.parent, escape.fork, escape.frames) == (real, wb.Position(frame), end)
    assert list(escape.actions[:frame]) == list(real.actions[:frame])
    assert escape.actions[frame] != real.actions[frame]
    before, after = lives(debugger, real, (report.event.frame - 1, report.event.frame))
    assert after < before
    assert set(lives(debugger, escape, range(frame, end + 1))) == {before}
    for play, branch in enumerate((real, escape)):
        debugger.seek(report.event.frame, branch)
        assert np.array_equal(report.screens[play, -1], debugger.console.screen)
    debugger.switch_to(real)


@pytest.fixture
def rally():
    return played()


def test_events_are_those_of_a_plain_console():
    debugger, console, expected = played("seaquest", 900), wb.Console("seaquest"), []
    for frame, action in enumerate(debugger.timeline.branch.actions, 1):
        before, reward = console.lives, console.step(action)
        expected += [(frame, "life", console.lives)] * (console.lives < before)
        expected += [(frame, "point", reward)] * (reward > 0)
    assert [(it.frame, it.kind, it.amount) for it in debugger.events("life", "point")] == expected
    assert {kind for _, kind, _ in expected} == {"life", "point"}
    assert len(repr(debugger.events())) < 100


def test_a_collision_is_marked_once_however_the_play_was_looked_at():
    whole, piecemeal = played("breakout", 600, seed=0), played("breakout", 0)
    for action in whole.timeline.branch.actions:
        piecemeal.run(1, action)
        if piecemeal.position.frame % 13 == 0:
            piecemeal.chronicle.log._at = None  # As after a look at another branch.
            piecemeal.events()
    assert piecemeal.events() == whole.events()
    console, touches = wb.Console("breakout"), [True]
    console.track_objects, paddle_and_ball = True, 0b10001
    for action in whole.timeline.branch.actions:
        console.step(action)
        touches.append((console.objects & paddle_and_ball == paddle_and_ball).any())
    onsets = [at for at in range(9, len(touches)) if touches[at] and not any(touches[at - 8 : at])]
    assert [it.frame for it in whole.events("collision") if it.objects == "P0-BL"] == onsets != []


def test_events_follow_an_edit_of_the_past_and_its_undoing(rally):
    before = list(rally.events())
    rally.seek(10)
    rally.clamp(BALL_Y)
    assert rally.events("life") == []
    rally.undo()
    assert rally.events() == before


def test_the_last_life_is_seen_before_autoplay_starts_again_and_reset_is_no_loss():
    debugger = played(frames=700)
    last = next(event for event in debugger.events("life") if not event.amount)
    assert last.frame in [edit.position.frame for edit in debugger.timeline.branch.edits]
    assert debugger.explain_event(last).escape
    assert debugger.timeline.branches[-1].edits == ()
    debugger = played("breakout", 5)
    debugger.set_switches(wb.Switches.RESET)
    debugger.run(5)
    assert debugger.events("life") == []


def test_no_hold_from_a_later_frame_avoids_it(rally):
    report = rally.explain_event(rally.events("life")[0])
    check_escape(rally, report)
    recorded, end = rally.timeline.branch.actions, report.event.frame + report.ahead
    console = wb.Console("rally")
    for start in range(report.escape.frame + 1, report.event.frame, 3):
        rally.seek(start)
        for action, frames in ((action, frames) for action in (0, LEFT, RIGHT) for frames in (3, 11, 200)):
            console.restore(rally.console.save())
            for frame in range(start, end):
                console.step(action if frame < start + frames else recorded[frame])
            assert console.lives < rally.console.lives


def test_a_life_that_is_counted_long_after_is_traced_to_the_fatal_moment():
    debugger = played("space_invaders", 720)
    report = debugger.explain_event("life")
    assert report.event.frame - report.escape.frame > 120
    assert report.tried == tuple(range(report.escape.frame, report.event.frame))
    check_escape(debugger, report)


def test_a_loss_that_is_only_put_off_is_not_avoided():
    """The paddle is held in a corner, so the ball is lost whenever it is served."""
    debugger = wb.Debugger("breakout")
    debugger.clamp(70, 191)
    debugger.run(250, wb.Action.FIRE)
    event = debugger.events("life")[0]
    hasty, careful = (debugger.explain_event(event, ahead=ahead).escape for ahead in (0, 60))
    assert hasty.frames < 10
    assert hasty.next_event < event.frame + 10
    assert careful.frames >= 60
    assert careful.next_event > event.frame + 60
    report = debugger.chronicle.reports[-1]
    assert 0 < report.put_off <= 60
    assert "only put it off" in str(report)


def test_a_life_that_cannot_be_saved_says_how_far_the_search_went(monkeypatch):
    debugger = wb.Debugger("rally")
    debugger.clamp(PADDLE_X, 6)
    debugger.run(300)
    event = debugger.events("life")[0]
    report = debugger.explain_event(event, back=40)
    assert (report.escape, len(debugger.timeline.branches)) == (None, 1)
    assert "Tried 4 inputs from each of the last 40 frames:" in report.extent
    assert report.cells.any()
    monkeypatch.setattr(escapes, "_FRAMES_PER_STRIDE", 100)
    assert "more up to 40 back" in debugger.explain_event(event, back=40).extent
    assert len(debugger.explain_event(event, back=40, thorough=True).tried) == 40


@pytest.mark.parametrize("edit", ["poke", "poke within a frame", "clamp", "patch"])
def test_edits_after_the_last_chance_hold_in_every_rerun(rally, edit):
    plain = rally.explain_event(rally.events("life")[0])
    rally.seek(wb.Position(plain.escape.frame + 2, 300 * (edit == "poke within a frame")))
    if edit == "patch":  # A miss now halves the lives.
        rally.patch_rom(rally.rom.image.index(bytes([0xC6, 0x80 + LIVES])), 0x46)
    elif edit == "clamp":
        rally.clamp(3, 0)
    else:
        rally.poke(BALL_X, int(rally.ram[BALL_X]) + 3)
    report = rally.explain_event(rally.events("life")[0])
    assert report.history != plain.history
    check_escape(rally, report)
    assert len(rally.timeline.branches[-1].edits) == 1


def test_the_second_player_plays_on_and_can_be_the_one_who_escapes():
    debugger = wb.Debugger("pong")
    for switches in [wb.Switches.SELECT, 0, wb.Switches.SELECT, 0, wb.Switches.RESET, 0]:  # For two players.
        debugger.set_switches(wb.Switches(switches))
        debugger.run(2)
    for turn in range(12):
        debugger.run(30, wb.Action.FIRE, (LEFT, RIGHT, wb.Action.FIRE)[turn % 3])
    event, real = debugger.events("conceded", "point")[0], debugger.timeline.branch
    player = 1 if event.kind == "conceded" else 2
    report, other = debugger.explain_event(event, player=player), 2 - player
    escape = debugger.timeline.branches[-1]
    for ours, theirs in zip(escape.actions, real.actions, strict=False):
        assert wb.Controls.from_word(ours).actions[other] == wb.Controls.from_word(theirs).actions[other]
    debugger.seek(escape.frames, escape)
    assert (debugger.ram[12 + player], report.player) == (0, player)


def test_own_rules_make_the_events(rally):
    image = bytearray(rally.rom.image)
    image[-8] ^= 1
    unknown = played(bytes(image), seed=None, frames=0)
    own = played(bytes(image), seed=None, frames=0, lives="[$86]", score="10 * bcd([$85])")
    for debugger in (unknown, own):
        for action in rally.timeline.branch.actions[:300]:
            debugger.run(1, action)
    assert own.events("life")[0] == rally.events("life")[0]
    check_escape(own, own.explain_event(own.events("life")[0]))
    with pytest.raises(wb.WorkbenchError, match="lives and score are unknown"):
        unknown.explain_event("life")


def test_the_cells_agree_with_the_oracle(rally):
    report = rally.explain_event(rally.events("life")[0])
    real, escape = rally.timeline.branches
    for place in (1, 4):
        frame = report.frames[place]
        rally.seek(frame, escape)
        other = rally.ram
        rally.seek(frame, real)
        actions = rally.next_actions(report.event.frame + report.ahead - frame)
        oracle = wb.Oracle(wb.Task(rally.console, actions, wb.Event("life_lost")))
        for cell in range(LIVES - 1):
            own = int(rally.ram[cell])
            values = {int(other[cell]), *((own + step) % 256 for step in (17, -17, 51, -51))} - {own}
            assert report.avoiding[cell, place] == np.mean([oracle.effect(cell, it) < 0 for it in values])
        rally.seek(frame, escape)
        oracle = wb.Oracle(wb.Task(rally.console, rally.next_actions(len(actions)), wb.Event("life_lost")))
        rally.seek(frame, real)
        for cell in range(LIVES - 1):
            own = int(other[cell])
            values = {int(rally.ram[cell]), (own + 17) % 256, (own - 17) % 256} - {own}
            assert report.undoing[cell, place] == np.mean([oracle.effect(cell, it) > 0 for it in values])
    assert {PADDLE_X, BALL_X} <= set(report.deciders)
    assert not report.cells[LIVES].any()
    assert "ball_x" in set(report.top()["name"])
    assert report.to_frame().shape == (129 * len(report.frames), 5)


@pytest.mark.parametrize("kind", ["point", "collision"])
def test_points_and_collisions_are_avoided_too(kind):
    debugger = played("space_invaders", 400)
    report = debugger.explain_event(kind)
    debugger.switch_to(debugger.timeline.branches[-1])
    alike = [it.frame for it in debugger.events(kind) if it.objects == report.event.objects]
    assert max(alike, default=0) < report.since <= report.event.frame


def test_cancelling_and_bad_input_change_nothing(rally):
    def cancel(done):
        if done > 0.6:
            raise wb.Cancelled

    rally.mark_saved()
    with pytest.raises(wb.Cancelled):
        rally.explain_event(progress=cancel)
    for wrong in ({"event": "death"}, {"event": 7}, {"back": 0}, {"ahead": -1}, {"player": 3}):
        with pytest.raises(wb.WorkbenchError):
            rally.explain_event(**wrong)
    assert not rally.unsaved


def test_a_report_is_unsaved_work_and_comes_back_from_its_session(rally, tmp_path, capsys):
    rally.mark_saved()
    report, path = rally.explain_event(), tmp_path / "why.h5"
    assert rally.unsaved
    rally.explain_event()
    assert (len(rally.chronicle.reports), len(rally.timeline.branches)) == (1, 2)
    wb.save_session(wb.Session(rally.rom, play=rally.export()), path)
    later = wb.load_session(path).debugger()
    kept = later.chronicle.report_on(report.event)
    assert (str(kept), later.unsaved) == (str(report), False)
    assert kept.to_frame().equals(report.to_frame())
    assert main(["explain", str(path), "--event", "life", "--figure", str(tmp_path / "why.svg")]) == 0
    assert report.verdict in capsys.readouterr().out
    assert report.chart().rows[1] in (tmp_path / "why.svg").read_text()
    with h5py.File(path, "r+") as file:
        file["play/event_reports/0"].attrs["ahead"] = 7
    with pytest.raises(wb.WorkbenchError, match="do not fit"):
        wb.load_session(path)
