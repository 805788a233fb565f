"""From a played game to a leaderboard, through the real window."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

import workbench as wb
from workbench import cli
from workbench.app.common import dialogs
from workbench.app.explainer import answers

BALL_X, PADDLE = 49, 51


def test_from_a_played_game_to_a_leaderboard(new_user, qtbot, tmp_path, monkeypatch):
    user, saved = new_user(), tmp_path / "pong.h5"
    user.open("pong")
    user.trigger("run")
    qtbot.waitUntil(lambda: user.debugger.position.frame >= 10, timeout=60_000)
    user.trigger("run")
    assert not user.context.playing
    user.context.seek(0)
    user.play(79)
    user.trigger("frame")
    assert user.debugger.position.frame == 80

    user.click_cell(PADDLE)
    qtbot.keyClick(user.grid, "7")
    editor = user.window.focusWidget()
    qtbot.keyClick(editor, "0")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.trigger("clamp", "frame")
    assert user.debugger.clamps == {PADDLE: 0x70}
    assert user.grid.values[PADDLE] == 0x70

    user.trigger("explain")
    comparison = user.panels["comparison"]
    explainer, truth, occlusion = comparison.explainer, *map(comparison.panes.get, ("oracle", "occlusion"))
    assert explainer.current.task.state.clamps == {PADDLE: 0x70}
    assert "what decides the x of the ball, 15 frames later?" in comparison.sheet.question.text()
    assert truth.isVisible()
    assert truth.geometry().adjusted(0, 0, 10, 10).intersects(occlusion.geometry())
    assert BALL_X in {bar.cause for bar in truth.card.bars} & {bar.cause for bar in occlusion.card.bars}
    assert occlusion.card.picture.any()
    task, score = explainer.current.task, occlusion.card.score
    assert score == wb.Oracle(task).score(wb.explain("occlusion", task), "claims")

    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: saved)
    user.trigger("save")

    with monkeypatch.context() as patch:
        patch.setattr(answers, "answer", lambda *_: pytest.fail("A saved result was worked out again."))
        later = new_user()
        later.open(saved)
        later.trigger("explain")
        reopened = later.panels["comparison"]
        assert not reopened.explainer.answers.busy
        assert reopened.explainer.current.task == task
        assert later.debugger.clamps == {PADDLE: 0x70}
        assert reopened.panes["occlusion"].card.score == score
        assert np.array_equal(reopened.panes["occlusion"].card.picture, occlusion.card.picture)
        assert not later.context.unsaved

    assert (
        cli.main(["score", str(saved), "--methods", "occlusion,random", "--out", str(tmp_path / "out")]) == 0
    )
    rows = {
        row["id"]: row
        for row in json.loads((tmp_path / "out/leaderboard.json").read_text("utf-8"))["methods"]
    }
    assert rows["occlusion"]["F"] == pytest.approx(explainer.answers.results["occlusion"].finding.score.F)
    assert rows["occlusion"]["F"] > rows["random"]["F"]
