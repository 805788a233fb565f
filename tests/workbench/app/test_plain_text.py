"""Whatever a user types or calls a file is shown letter for letter."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QKeySequence, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QMessageBox, QToolTip, QWidget

import workbench as wb
from core.study.results import Extra
from core.vcs.rom.rom import load_rom
from tests.support.hostile import HOSTILE, assert_tame
from widgets.explainer.chart import Chart, Figure
from workbench.app.common import dialogs
from workbench.app.panels.explainer.script import script

MARKUP = "<b>x</b> & <img src=y>"


def as_shown(markup):
    return QTextDocumentFragment.fromHtml(markup).toPlainText()


def test_no_label_or_tooltip_reads_a_name_as_markup(user):
    user.click_cell(49)
    user.enter(user.panels["ram"].inspector.name, MARKUP)
    user.trigger("plot", "watch_writes")
    explainer = user.panels["comparison"].explainer
    explainer.choices.methods, explainer.choices.horizon = [], 1
    user.trigger("explain_cell")
    for id in user.window.workspaces.docks:
        user.panels[id]

    table = user.show("breakpoints").table
    widgets = user.window.findChildren(QWidget)
    labels = [each for each in widgets if isinstance(each, QLabel) and each.text() and not each.buddy()]
    assert any(MARKUP in each.text() for each in labels)
    assert [each.text() for each in labels if each.textFormat() != Qt.TextFormat.PlainText] == []
    tips = [user.grid.tip(49), table.model().index(0, 2).data(Qt.ItemDataRole.ToolTipRole)]
    tips += [each.toolTip() for each in widgets if "src=y" in each.toolTip()]
    assert len(tips) > 2
    assert [tip for tip in tips if MARKUP not in as_shown(tip)] == []


def test_notes_and_bookmarks_stay_text_in_their_tooltips(user):
    user.click_cell(49)
    user.enter(user.panels["ram"].inspector.note, MARKUP)
    user.context.do(lambda it: it.bookmark(MARKUP))
    bar = user.window.transport.bar
    spot = QPoint(round(bar.x_of(80)), 5)
    QApplication.sendEvent(bar, QHelpEvent(QEvent.Type.ToolTip, spot, bar.mapToGlobal(spot)))
    tips = [QToolTip.text(), user.grid.tip(49)]
    QToolTip.hideText()
    tips.append(user.show("events").table.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole))
    assert [MARKUP in as_shown(tip) for tip in tips] == [True] * 3


def test_a_question_about_unsaved_work_is_plain_text(qtbot, monkeypatch):
    qtbot.addWidget(parent := QWidget())
    asked = []
    monkeypatch.setattr(
        QMessageBox, "exec", lambda box: asked.append((box.textFormat(), box.text())) or dialogs.Answer.Cancel
    )
    dialogs.ask_to_save(parent, MARKUP)
    assert [(format, MARKUP in text) for format, text in asked] == [(Qt.TextFormat.PlainText, True)]


def test_a_sessions_text_does_not_become_code_in_a_copied_script():
    task = wb.Task(wb.Console("pong"), [0])
    parameters = {"x=print('from the file'), y": 1, "donors": 3}
    made = replace(wb.explain("occlusion", task, baseline="zero"), parameters=parameters)
    lines = script(task, [], [made], wb.load_protocol()).splitlines()
    assert "    wb.explain('occlusion', task, seed=0, budget=15000, donors=3)," in lines


def test_a_roms_name_has_no_control_characters_in_a_copied_script():
    task = wb.Task(wb.Console(replace(load_rom("pong"), name=HOSTILE)), [0])
    assert_tame(script(task, [], [], wb.load_protocol()))


def test_a_files_name_is_no_mnemonic_and_no_placeholder(new_user, tmp_path):
    path = tmp_path / "R&D [*].bin"
    try:
        path.write_bytes(load_rom("pong").image[:-1] + b"\x01")
    except OSError:
        pytest.skip("This system allows no star in a file's name.")
    user = new_user()
    user.open(path)
    assert user.window.windowHandle().title().startswith("R&D [*] — ")
    menu = user.context.actions["recent"].menu()
    assert isinstance(menu, QMenu)
    menu.aboutToShow.emit()
    assert QKeySequence.mnemonic(menu.actions()[0].text()).isEmpty()
    dialogs.show_error(user.window, ValueError(MARKUP))
    assert QApplication.activeModalWidget().textFormat() == Qt.TextFormat.PlainText


def test_a_chart_shows_its_axis_labels_as_they_are(qtbot):
    qtbot.addWidget(chart := Chart())
    chart.show_figure(Figure(Extra("lines", [[1.0, 2.0]], MARKUP, "y")))
    assert chart.getAxis("bottom").label.toPlainText().strip() == MARKUP


def test_a_cells_tooltip_tells_where_its_name_came_from(user):
    user.click_cell(49)
    assert "Source of the name: AtariARI" in as_shown(user.grid.tip(49))
    assert "Source of the name: measured by the workbench" in as_shown(user.grid.tip(8))
    user.enter(user.panels["ram"].inspector.name, "mine")
    assert "Source of the name: you" in as_shown(user.grid.tip(49))
