import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QImage

import workbench as wb
from workbench.app.common import dialogs
from workbench.app.explainer import answers
from workbench.comparison.shares import EXPECTED
from workbench.comparison.sprites import sprites

BALL_X = 49


def place(pane, x, y):
    return pane.screen_view.to_widget(x + 0.5, y + 0.5).toPoint()


def test_an_object_a_region_and_a_cell_become_the_output(user, explainer, comparison, qtbot):
    pane = comparison.panes["occlusion"]
    paddle = next(
        each for each in sprites(explainer.current.task) if each.object == "P1" and each.box[1] > 30
    )
    user.click(pane.screen_view, place(pane, *paddle.centre))
    assert explainer.current.task.output.object == "P1"
    assert pane.card.outline == paddle.box

    qtbot.mousePress(pane.screen_view, Qt.MouseButton.LeftButton, pos=place(pane, 40, 60))
    qtbot.mouseMove(pane.screen_view, place(pane, 99, 159))
    qtbot.mouseRelease(pane.screen_view, Qt.MouseButton.LeftButton, pos=place(pane, 99, 159))
    user.settle()
    assert explainer.current.task.output.box == pytest.approx((40, 60, 60, 100), abs=1)

    user.context.do(lambda it: it.names.rename(BALL_X, "<b>mine</b>"))
    qtbot.mouseDClick(pane.ram, Qt.MouseButton.LeftButton, pos=pane.ram.areas()[BALL_X].center().toPoint())
    user.settle()
    assert explainer.current.task.output == wb.RamByte(BALL_X)
    assert "<b>mine</b>, cell $B1 (49)" in comparison.sheet.question.text()
    assert len(user.context.studies) == 4


def test_selecting_a_cause_plots_the_effect_of_every_value(user, explainer, comparison):
    pane, evidence = comparison.panes["oracle"], user.panels["evidence"]
    user.click(pane.bars, pane.bars.areas()[BALL_X].center().toPoint())
    assert evidence.choice.currentText() == "Effect of ball_x"
    plotted = np.nansum(evidence.chart.figure.extra.values, axis=0)
    assert plotted == pytest.approx(
        wb.Oracle(explainer.current.task.replace(causes=[BALL_X])).effects().delta[0]
    )


def test_a_bar_tells_where_its_name_came_from(user, explainer, comparison):
    def tip():
        bars = comparison.panes["oracle"].bars
        point = bars.areas()[BALL_X].center().toPoint()
        QGuiApplication.sendEvent(bars, QHelpEvent(QEvent.Type.ToolTip, point, bars.mapToGlobal(point)))
        return bars.toolTip()

    assert "Source of the name: AtariARI" in tip()
    user.context.do(lambda it: it.names.rename(BALL_X, "mine"))
    user.settle()
    assert "mine, cell $B1 (49)" in tip()
    assert "Source of the name: you" in tip()


def test_curves_and_every_style_of_extra_are_plotted(user, explainer):
    explainer.answers.set_methods(["occlusion", "tuning", "activation_patching", "counterfactual"])
    user.settle()
    evidence, styles = user.panels["evidence"], {}
    for at in range(evidence.choice.count()):
        evidence.choice.activated.emit(at)
        styles[evidence.choice.currentText()] = evidence.chart.figure.extra.style
        assert evidence.chart.getPlotItem().items or evidence.chart.hint
    assert {"Deletion curves", "Insertion curves"} <= set(styles)
    assert set(styles.values()) == {"lines", "bars", "matrix", "number"}


def test_panes_zoom_and_hover_together(comparison):
    truth, method = comparison.panes.values()
    before = method.screen_view.grab().toImage()
    truth.ram.hovered.emit(BALL_X)
    assert method.screen_view.grab().toImage() != before
    assert comparison.readout.text.startswith("ball_x $B1 (49)")
    truth.screen_view.zoom_by(2, QPointF(10, 10))
    assert method.screen_view.zoom == 2


def test_parameters_are_checked_and_used(user, explainer):
    methods = user.panels["methods"]
    methods.list.setCurrentItem(methods.list.items_by_id["occlusion"])
    form = methods.edit_parameters()
    form.fields["donors"].setText("many")
    form.run.click()
    assert "donors must be" in form.problem.text()
    form.fields["donors"].setText("2")
    form.run.click()
    user.settle()
    assert explainer.answers.results["occlusion"].finding.explanation.baseline == "2 moments of recorded play"


def test_results_follow_steps_are_cached_and_go_stale(user, explainer, comparison, monkeypatch):
    pane, first = comparison.panes["occlusion"], explainer.current.study
    user.trigger("frame")
    assert explainer.answers.results["occlusion"].study.task.state.frame == 81
    assert not pane.stale
    monkeypatch.setattr(answers, "answer", lambda *_: pytest.fail("A result was worked out again."))
    user.trigger("frame_back")
    assert explainer.current.study is first
    user.panels["ask"].live.click()
    user.trigger("frame")
    assert pane.heading.badge == "Stale: frame 80"
    user.trigger("frame_back")
    assert not pane.stale
    user.context.do(lambda it: it.poke(BALL_X, 99))
    assert pane.stale


def test_changed_pixels_stand_in_while_the_object_is_off_screen(user, explainer, comparison):
    user.context.seek(10)
    user.settle()
    assert explainer.current.task.output == wb.ChangedPixels()
    assert "the x of the ball cannot be read" in comparison.readout.text
    user.context.seek(79)
    user.settle()
    assert explainer.current.task.output == wb.ObjectX("BL")


def test_quick_methods_follow_a_running_game_and_the_rest_catch_up(user, explainer, comparison, qtbot):
    user.context.set_playing(True)
    qtbot.waitUntil(
        lambda: explainer.answers.results["occlusion"].study.task.state.frame > 85, timeout=60_000
    )
    assert comparison.panes["oracle"].stale
    user.trigger("run")
    assert {each.study.task.state.frame for each in explainer.answers.results.values()} == {
        user.debugger.console.frame
    }
    assert comparison.panes["occlusion"].card.score
    assert len(user.context.studies) == 1


def test_cancelling_keeps_what_has_arrived(user, explainer, comparison, plugin, qtbot):
    state = user.debugger.console.save()
    user.panels["methods"].load_plugin(plugin("while True: subject.progress(0.5); time.sleep(0.01)"))
    qtbot.waitUntil(lambda: explainer.answers.working_on == "mine", timeout=60_000)
    user.click(user.window.status.cancel)
    assert not explainer.answers.busy
    assert comparison.panes["mine"].card.verdict.why == "Cancelled."
    assert comparison.panes["occlusion"].card.score
    assert comparison.resume.isVisible()
    assert user.debugger.console.save() == state


def test_a_failing_plugin_fails_alone_and_can_be_mended(user, explainer, comparison, plugin):
    user.panels["methods"].load_plugin(plugin("return 1 / 0"))
    user.settle()
    user.panels["methods"].list.items_by_id["random"].setCheckState(Qt.CheckState.Checked)
    user.settle()
    assert "ZeroDivisionError in line 5 of mine.py" in comparison.panes["mine"].card.verdict.why
    assert comparison.panes["random"].card.score
    for cell in (3, 4):
        user.panels["methods"].load_plugin(plugin(f"return [each == {cell} for each in range(128)]"))
        user.settle()
        assert comparison.panes["mine"].card.bars[0].cause == cell


def test_a_task_of_another_game_opens_with_its_expected_answer(user, explainer, comparison):
    task = wb.Task(wb.Console("breakout"), [0], wb.RamByte(72), causes=[70, 72, wb.Cause.input()])
    explainer.open(
        task, methods=["random"], expected=wb.Attribution(np.array([1.0, 0, 0])), names={70: "knob"}
    )
    user.settle()
    user.trigger("frame")
    assert explainer.current.task == task
    assert list(comparison.panes) == ["oracle", EXPECTED, "random"]
    assert comparison.panes[EXPECTED].card.bars[0].name == "knob"
    assert all(each.task.rom.name == "pong" for each in user.context.studies)


def test_a_session_without_its_rom_shows_its_results(
    user, explainer, comparison, new_user, tmp_path, monkeypatch
):
    user.window.documents.save_to(tmp_path / "pong.h5")
    monkeypatch.setattr("sessions.cartridge.find_rom", lambda _: None)
    later = new_user()
    later.open(tmp_path / "pong.h5")
    later.settle()
    panel = later.panels["comparison"]
    assert not later.context.ready
    assert panel.panes["occlusion"].card.bars == comparison.panes["occlusion"].card.bars
    assert later.panels["evidence"].chart.figure
    later.click(panel.panes["oracle"].screen_view)
    assert "ROM" in panel.readout.text
    assert panel.explainer.current.task.output == explainer.current.task.output


def test_the_comparison_exports(user, explainer, comparison, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *asked: tmp_path / asked[-1])
    for action in comparison.export.menu().actions()[:3]:
        action.trigger()
    assert QImage(tmp_path / "comparison.png").size() == comparison.sheet.page.size() * 3
    assert "ball_x" in "".join(ElementTree.parse(tmp_path / "comparison.svg").getroot().itertext())
    with (tmp_path / "comparison.csv").open(encoding="utf-8-sig", newline="") as file:
        weights = [float(row["weight"]) for row in csv.DictReader(file) if row["method"] == "occlusion"]
    assert weights == explainer.answers.results["occlusion"].finding.explanation.values.tolist()


@pytest.mark.parametrize("played_here", [True, False])
def test_the_copied_script_gives_the_same_result(user, explainer, played_here, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *asked: tmp_path / asked[-1])
    explainer.choices.parameters["occlusion"] = {"donors": 3}
    if played_here:
        user.context.do(lambda it: (it.step_scanline(), it.poke(54, 90), it.run(3), it.clamp(51, 99)))
    else:
        explainer.open(wb.Task(wb.Console("breakout"), [1], wb.ChangedPixels(), causes=[70, 72]))
    user.settle()
    user.trigger("copy_python")
    made, finding = {}, explainer.answers.results["occlusion"].finding
    exec(QGuiApplication.clipboard().text(), made)
    assert made["task"] == explainer.current.task
    assert np.array_equal(made["explanations"][-1].values, finding.explanation.values)
    assert made["score"] == finding.score
    assert (tmp_path / "task.h5").exists() != played_here


def test_a_pane_states_its_baseline_its_lost_runs_and_why_a_score_is_undefined(user, explainer, comparison):
    explainer.answers.set_parameters("occlusion", {"baseline": "zero"})
    user.settle()
    pane, cost = (
        comparison.panes["occlusion"],
        explainer.answers.results["occlusion"].finding.explanation.cost,
    )
    assert cost.vanished > 0
    lost = f"{cost.derailed / cost.runs:.1%} derailed · {cost.vanished / cost.runs:.1%} vanished"
    assert pane.notes.lines[1:] == (lost, "Baseline: zero")
    pane.scores.show_score(wb.Score(None, 0.5, 0.5, reasons={"F": "No cause has any effect."}))
    assert "Undefined. No cause has any effect." in pane.scores.toolTip()
