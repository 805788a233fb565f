"""A leaderboard on an agent whose answer is known."""

import shlex
from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from core.study.truth import Truth
from oracle.protocols import score
from tests.support.rally_moments import BALL, PADDLE, short_recordings  # noqa: F401
from workbench.batch.agent import analyses, scoring, sources, survey
from workbench.cli import main


def test_a_run_scores_methods_beside_the_control_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(survey, "MOMENTS", 2)
    monkeypatch.setattr(survey, "FRAMES", 8)
    monkeypatch.setattr(sources, "_DECISIONS", range(5, 15))
    options = {"methods": ["object_saliency", "uniform"], "states": 2, "episodes": 1, "jobs": 1}
    board = wb.score_agent(tmp_path, "rally-distractor", **options)
    rows = {row.id: row for row in board.methods}
    assert set(rows) == {"oracle", "constant_ranking", "object_saliency", "uniform"}
    assert not board.failures
    assert pytest.approx(1) == rows["oracle"].F
    assert rows["constant_ranking"].F > 0.8 > 0 > rows["uniform"].F
    assert rows["constant_ranking"].family == "control"
    assert {BALL, PADDLE} < set(rows["object_saliency"].example.causes)
    assert {(each.score.protocol, each.origin.regime) for each in board.records} == {
        ("agent-redraw", "redraw truth")
    }
    assert {each.truth for each in board.appendix.analyses} == {
        f"the {name} truth" for name in ("redraw", "RAM", "closed-loop")
    }
    lead = wb.compare_rows(board, "object_saliency", "constant_ranking").overall
    assert board.appendix.analyses[0].score == lead.difference

    monkeypatch.setattr(survey, "redraw_truth", None)
    monkeypatch.setattr("workbench.batch.running.run_locally", None)
    assert main(shlex.split(board.command)[1:]) == 0
    assert "against the redraw truth" in capsys.readouterr().out
    assert wb.load_leaderboard(tmp_path).appendix == board.appendix


def test_the_control_is_fitted_on_other_moments_than_are_scored():
    setting = scoring._setting(wb.load_agent("rally"), None, "pixels", "action", "")
    scored, fitted = (setting.moment(0, stream, 0) for stream in (sources.SCORED, sources.SURVEYED))
    assert scored.memory.seed != fitted.memory.seed
    assert survey.constant_ranking([{"a": 4, "b": 1}, {"a": 0, "b": 0}, {"a": 1, "b": 2, "c": 1}]) == {
        "a": 0.75,
        "b": 0.625,
        "c": 0.5,
    }


def test_a_map_is_scored_by_its_sum_on_each_tested_object():
    """Object 1 has no edit, and the last pixel shows no object."""
    owners = np.array([0, 0, 1, 2, 3, -1])
    swapped = np.array([0, 2, 3])[:, None] == owners
    protocol = replace(wb.load_protocol(), measures="objects")
    values, changed = np.array([2, 2, 0, 2, 0, 0.0]), np.array([True, False, False])
    truth = Truth(values, swapped.any(axis=0), swapped, changed, protocol, others={"owners": owners})
    found = score(wb.Attribution([1, -1, 50, 1, 0, 50]), truth)
    assert pytest.approx((1, 1, 1)) == (found.F, found.S, found.M)
    assert found.beside["F_by_mean"] == pytest.approx(np.corrcoef([1, 1, 0], [4, 2, 0])[0, 1])


def test_a_weight_that_follows_the_truth_over_time_scores_one_and_a_constant_nothing():
    def table(weight):
        return {moment: {"weight on ball": weight(moment), "weight on wall": 0} for moment in range(8)}

    true = table(lambda moment: moment)
    assert analyses._over_time(table(lambda moment: moment**2), true, 0) == (1, (1, 1))
    assert analyses._over_time(table(lambda moment: 3), true, 0) == (0, (0, 0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--on pixel", "did you mean 'pixels'"),
        ("--methods granger", "has no graph to find"),
        ("--methods lesions", "does not suit thousands of pixels"),
        ("rally pong", "plays rally, not pong"),
        ("rally-ball --output value", "has no critic"),
        ("--layer dense", "cannot be given with pixels"),
    ],
)
def test_bad_options_are_refused_before_any_work(arguments, message, tmp_path, capsys):
    assert main(["agent", *arguments.split(), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
