from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHoverEvent
from PySide6.QtWidgets import QApplication

import workbench as wb
from oracle.units.catalogue import UNITS
from workbench.app.common import dialogs
from workbench.app.explainer.explainer import Explainer
from workbench.app.panels.scoring import units as units_panel
from workbench.comparison.shares import EXPECTED


def show_units(user):
    user.window.workspaces.switch_to("Units")
    return user.show("units")


def index_of(grid, method, unit):
    return grid.model().index([each.id for each in UNITS].index(unit), grid.matrix.methods.index(method))


def click(user, method, unit):
    grid = show_units(user).grid
    grid.scrollTo(index := index_of(grid, method, unit))
    user.click(grid.viewport(), grid.visualRect(index).center())


def test_a_cell_opens_its_cartridge_with_the_expected_answer_and_needs_no_game(new_user):
    user = new_user()
    click(user, "occlusion", "coalition")
    explainer = Explainer.of(user.context)
    assert (user.window.workspaces.name, explainer.current.task.rom.name) == ("Explain", "unit_coalition")
    assert explainer.current.expected.values == pytest.approx([46 / 3, 22 / 3, 22 / 3])
    assert explainer.answers.results["occlusion"].finding.explanation.values.tolist() == [22, 12, 10]
    assert user.panels["comparison"].panes[EXPECTED].card.picture.any()
    assert (explainer.current.names[0], explainer.answers.failures, explainer.answers.problem) == (
        "player1",
        {},
        None,
    )
    assert explainer.current.names[explainer.current.task.output.cell] == "output"
    assert user.panels["units"].grid.matrix.result("occlusion", "coalition").values == [22, 12, 10]


def test_the_units_baseline_does_not_follow_the_user_back_to_the_game(new_user):
    user = new_user()
    user.open("rally")
    explainer = Explainer.of(user.context)
    explainer.choices.parameters["occlusion"] = {"donors": 2}
    for _ in range(2):
        click(user, "occlusion", "weighted_sum")
    assert explainer.choices.parameters["occlusion"]["baseline"] == [16] * 4
    explainer.questions.ask_here()
    assert (explainer.choices.parameters, explainer.choices.horizon) == ({"occlusion": {"donors": 2}}, 15)
    assert explainer.choices.methods == ["occlusion", "saliency", "tuning"]


def test_the_expected_answer_stands_only_beside_its_own_question(new_user):
    user = new_user()
    click(user, "occlusion", "coalition")
    explainer, comparison = Explainer.of(user.context), user.panels["comparison"]
    for output, shown in ((wb.RamByte(0), False), (explainer.current.task.output, True)):
        explainer.questions.ask(output)
        user.settle()
        assert (explainer.current.task.output, EXPECTED in comparison.panes) == (output, shown)


def test_a_unit_that_is_left_before_it_shows_leaves_nothing_behind(new_user):
    user, unit = new_user(), UNITS[0]
    user.open("pong")
    explainer = Explainer.of(user.context)
    explainer.open(unit.task(), methods=["random"], expected=unit.expected("slope"), names={0: "input"})
    explainer.questions.ask_here()
    user.settle()
    assert explainer.current.task.rom.name == "pong"
    assert EXPECTED not in user.panels["comparison"].panes
    assert "input" not in explainer.current.names.values()


def test_run_all_fills_the_matrix(new_user, monkeypatch):
    def run_a_corner(jobs, **reports):
        return wb.run_units(["bystander", "backup"], ["occlusion"], **reports)

    monkeypatch.setattr(units_panel, "run_units", run_a_corner)
    user = new_user()
    panel = show_units(user)
    user.click(panel.run)
    assert [index_of(panel.grid, "occlusion", unit).data() for unit in ("bystander", "backup")] == ["+", "x"]
    column = panel.grid.matrix.methods.index("occlusion")
    assert panel.grid.model().headerData(column, Qt.Orientation.Horizontal, Qt.ItemDataRole.UserRole) == "1/2"


def test_a_saved_matrix_loads_and_a_bad_file_loses_nothing(new_user, tmp_path, monkeypatch):
    wb.run_units(["weighted_sum"], ["occlusion"]).save(path := tmp_path / "units.json")
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: path)
    user = new_user()
    panel = show_units(user)
    user.click(panel.load)
    path.write_text("{}")
    user.click(panel.load)
    assert "is not a matrix" in user.message
    panel.grid.setCurrentIndex(index_of(panel.grid, "occlusion", "weighted_sum"))
    assert [row[2] for row in panel.details.answers.rows] == ["Expected", "36", "24", "12", "0"]
    assert panel.details.answers.rows[1][:2] == ("heavy", "16 → 28")
    assert len(panel.grid.matrix.results) == 1


def test_it_opens_on_the_shipped_matrix_with_a_units_lesson_and_formula(new_user):
    panel = show_units(new_user())
    assert index_of(panel.grid, "occlusion", "backup").data() == "x"
    assert panel.details.lesson.text() == UNITS[0].lesson
    panel.grid.verticalHeader().sectionPressed.emit([each.id for each in UNITS].index("backup"))
    assert panel.details.formula.text() == "output = other + 4 * (primary or spare)"
    assert "kernel_shap" in panel.details.result.text()


def test_the_whole_matrix_is_in_sight_on_a_small_screen(new_user):
    user = new_user()
    user.window.resize(1366, 700)
    grid = show_units(user).grid
    assert grid.model().columnCount() >= 35
    last = grid.model().index(len(UNITS) - 1, grid.model().columnCount() - 1)
    user.qtbot.waitUntil(
        lambda: grid.viewport().visibleRegion().contains(grid.visualRect(last).center()), timeout=60_000
    )


def test_a_chosen_cell_keeps_the_colour_of_its_grade(new_user):
    grid = show_units(new_user()).grid
    grid.show_matrix(replace(grid.matrix, results=wb.run_units("conflict", "occlusion").results))
    grid.scrollTo(cell := index_of(grid, "occlusion", "conflict"))

    def colour():
        return grid.viewport().grab(grid.visualRect(cell)).toImage().pixel(5, 5)

    before = colour()
    grid.setCurrentIndex(cell)
    centre = grid.visualRect(cell).center()
    QApplication.sendEvent(grid.viewport(), QHoverEvent(QEvent.Type.HoverMove, centre, centre, centre))
    assert (cell.data(), colour()) == ("x", before)


def test_a_slope_stands_beside_the_true_slopes_and_the_other_game_is_pointed_out(new_user):
    user = new_user()
    user.open("rally")
    click(user, "saliency", "conflict")
    explainer, notice = Explainer.of(user.context), user.window.status.foreign
    assert (explainer.choices.claim, explainer.answers.failures) == ("slope", {})
    assert EXPECTED in user.panels["comparison"].panes
    assert notice.isVisible()
    explainer.questions.ask_here()
    user.settle()
    assert (explainer.choices.claim, notice.isVisible()) == ("own", False)
