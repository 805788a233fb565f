from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

import workbench as wb
from widgets.explainer.cause_grid import CauseGridView
from widgets.explainer.chart import Chart, Figure
from widgets.explainer.key import FlowingKey
from workbench.app.common import dialogs
from workbench.app.explainer import answers
from workbench.app.panels.explainer import animating
from workbench.batch import sources

BALL_X = 49


def pick(user, text):
    choice = user.panels["comparison"].claims.choice
    choice.setCurrentText(text)
    choice.activated.emit(choice.currentIndex())
    user.settle()
    QApplication.processEvents()


def titles(comparison):
    return [pane.heading.title for pane in comparison.panes.values()]


def test_a_claim_shows_its_truth_and_says_what_it_leaves_out(
    user, explainer, comparison, new_user, tmp_path, monkeypatch
):
    explainer.choices.methods = ["occlusion", "kernel_shap"]
    pick(user, "Contribution")
    assert titles(comparison) == ["Exact Shapley values", "KernelSHAP", "Interactions"]
    assert "Occlusion (necessity)" in comparison.claims.note.text
    score, made = comparison.panes["kernel_shap"].card.score, {}
    user.trigger("copy_python")
    exec(QGuiApplication.clipboard().text(), made)
    assert made["comparison"].marks == {"kernel_shap": score.value}

    pick(user, "Each method's own")
    assert titles(comparison)[:3] == ["True effects", "Occlusion", "Exact Shapley values"]
    user.window.documents.save_to(tmp_path / "pong.h5")
    monkeypatch.setattr(answers, "answer", lambda *_: pytest.fail("A saved result was worked out again."))
    later = new_user()
    later.open(tmp_path / "pong.h5")
    later.trigger("explain")
    QApplication.processEvents()
    assert titles(later.panels["comparison"]) == titles(comparison)
    assert later.panels["comparison"].panes["kernel_shap"].card.score == score


def test_the_methods_that_a_claim_brings_leave_with_it(user, explainer):
    pick(user, "Circuit")
    assert "acdc" in explainer.choices.methods
    pick(user, "Necessity")
    assert explainer.choices.methods == ["occlusion"]
    pick(user, "Circuit")
    explainer.answers.choose("path_patching", False)
    pick(user, "Necessity")
    assert explainer.choices.methods == ["occlusion", "activation_patching", "acdc"]


def test_a_study_that_was_only_scored_opens_with_its_scores(user, explainer, comparison):
    study, explainer.choices.claim = explainer.current.study, "own"
    explainer.open(study)
    user.settle()
    assert (titles(comparison), study.marked) == (["Oracle", "Occlusion"], [])
    assert comparison.panes["occlusion"].card.score.F > 0


def test_a_task_without_a_truth_offers_one_that_has(user, explainer, comparison):
    explainer.choices.methods = ["linear_probe"]
    explainer.questions.ask(wb.RamByte(127))
    user.settle()
    pick(user, "Variable")
    pane = comparison.panes["linear_probe"]
    assert (titles(comparison)[1:], pane.card.verdict.tone, pane.heading.badge) == ([], "plain", "")
    user.click(comparison.claims.offer)
    assert titles(comparison)[0] == "True variable"
    assert not comparison.claims.offer.isVisible()


def test_a_method_that_does_not_apply_has_not_failed(user, comparison, plugin):
    user.panels["methods"].load_plugin(
        plugin("from core.support.errors import NotApplicable; raise NotApplicable('It needs sound.')")
    )
    user.settle()
    pane = comparison.panes["mine"]
    assert (pane.heading.badge, pane.card.verdict.tone) == ("Undefined", "plain")
    assert not comparison.resume.isVisible()


def test_dragging_a_bar_sets_the_outcome_beside_each_prediction(user, explainer, comparison, qtbot):
    explainer.choices.methods = ["saliency", "occlusion"]
    pick(user, "Each method's own")
    bars, task = comparison.panes["saliency"].bars, explainer.current.task
    start = bars.areas()[BALL_X].center().toPoint()
    qtbot.mousePress(bars, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(bars, start + QPoint(20, 0))
    qtbot.mouseRelease(bars, Qt.MouseButton.LeftButton, pos=start + QPoint(20, 0))
    user.settle()
    assert comparison.value.value() == task.values[BALL_X] + 10
    true = task.y + wb.Oracle(task).effect(BALL_X, comparison.value.value())
    said = {id: pane.verdict.verdict.headline for id, pane in comparison.panes.items()}
    assert (said["oracle"], said["occlusion"]) == (f"Truly {true:g}", "Predicts no value")
    assert said["saliency"] == f"Predicts {task.y + 10:g}; truly {true:g}"
    assert "Saliency" in user.panels["evidence"].legend.entries
    explainer.current.select_cause(None)
    assert comparison.panes["oracle"].verdict.verdict == comparison.panes["oracle"].card.verdict


@pytest.mark.parametrize(("size", "count"), [((1366, 768), 3), ((1920, 1080), 6)])
def test_the_methods_and_their_truths_fit_without_scrolling(user, explainer, comparison, size, count):
    """At the worst each has a truth of its own."""
    user.window.resize(*size)
    methods = [
        "occlusion",
        "activation_patching",
        "kernel_shap",
        "counterfactual",
        "connectomics",
        "saliency",
    ]
    explainer.choices.methods, sheet = methods[:count], comparison.sheet
    for claim, brief in (
        ("Each method's own", False),
        ("None: one truth for all", False),
        ("None: one truth for all", True),
    ):
        comparison.compact.setChecked(brief)
        pick(user, claim)
        assert len(comparison.panes) > count
        assert sheet.verticalScrollBar().maximum() == 0
        for pane in comparison.panes.values():
            causes = [] if brief else [pane.grid if pane.card.grid else pane.bars]
            parts = [pane.screen_view, pane.scores, pane.verdict, *causes]
            assert all(part.visibleRegion().boundingRect() == part.rect() for part in parts)
            assert not any(a.geometry().intersects(b.geometry()) for a, b in combinations(parts, 2))
            assert pane.screen_view.height() >= (160 if brief else 100)
            assert all(view.height() >= 6 * view.fontMetrics().height() for view in causes)
        assert max(pane.geometry().bottom() for pane in sheet.panes) > 0.95 * sheet.viewport().height()


def test_the_comparison_exports_over_time(user, comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *asked: tmp_path / asked[-1])
    monkeypatch.setattr(animating, "MOMENTS", 2)
    next(each for each in comparison.export.menu().actions() if "GIF" in each.text()).trigger()
    user.settle()
    with Image.open(tmp_path / "comparison.gif") as image:
        assert image.n_frames == 2


def test_a_row_of_the_claims_leaderboard_opens_its_question(user, explainer, comparison, monkeypatch):
    few = explainer.current.task.replace(causes=[BALL_X, 54, 58])
    monkeypatch.setattr(
        sources, "rebuild_question", lambda origin, *_: wb.Question(few, origin.claim, [100, 80, 1])
    )
    view = user.show("leaderboard").claims
    view.claim.setCurrentText("contribution")
    view.claim.activated.emit(view.claim.currentIndex())
    view.table.cell_selected.emit(0, 0)
    view.table.cell_activated.emit(0, 0)
    user.settle()
    (method,) = explainer.choices.methods
    assert explainer.answers.results[method].marked.table.baseline.tolist() == [100, 80, 1]
    assert titles(comparison)[0] == "Exact Shapley values"


def test_an_axis_is_not_scaled_by_the_plot_before_it(qtbot):
    qtbot.addWidget(chart := Chart())
    chart.show()
    for top in (0.002, 3):
        chart.show_figure(Figure(wb.Extra("lines", [0, top], "x", "y", x=[0, top])))
        chart.grab()
        QApplication.processEvents()
    for axis in map(chart.getAxis, ("left", "bottom")):
        assert axis.tickStrings([2], axis.autoSIPrefixScale * axis.scale, 1) == ["2"]


def test_a_key_clips_no_name_and_repeats_no_colour(qtbot):
    names = [f"A long name of a method {each}" for each in range(14)]
    qtbot.addWidget(key := FlowingKey())
    key.resize(250, 10)
    key.show_entries(Figure(wb.Extra("lines", np.ones((14, 2)), names=names)).key)
    assert len(set(key.entries.values())) == 14
    for name, area in zip(names, key.areas(key.width()), strict=True):
        assert key.rect().contains(area.toRect())
        assert area.width() > key.fontMetrics().horizontalAdvance(name)


def test_a_narrow_cell_of_interactions_keeps_at_least_the_sign(qtbot):
    qtbot.addWidget(view := CauseGridView())
    wide = view.fontMetrics().horizontalAdvance
    kept = [view.fitted("+0.52", wide(each) + 1) for each in ("+0.52", "0.52", ".52", "5")]
    assert kept == ["+0.52", "0.52", ".52", "+"]
