"""Jobs and their workspaces, stored layouts, and the guided start."""

import shutil
import threading
from pathlib import Path
from pkgutil import resolve_name

import pytest
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QApplication, QTabBar

from workbench.app.explainer.explainer import Explainer
from workbench.app.shell import docks
from workbench.app.shell.layout import JOBS, PANELS, WORKSPACES, home_of, stacks_of
from workbench.app.shell.window import Window

RELEASED = Path(__file__).parent / "data" / "released_window.ini"
"""Written by the first release, in Compact, with the panels of `CLOSED` closed and Search behind Screen."""
CLOSED = {"Debug": "tia", "Compare": "plots", "Explain": "evidence", "Graph": "disassembly", "Trace": "twin"}


def test_every_workspace_has_a_job_and_every_panel_a_home():
    assert sorted(name for names in JOBS.values() for name in names) == sorted(WORKSPACES)
    assert all(map(home_of, PANELS))


def test_the_settings_of_the_release_open_and_gain_the_new_panels(qtbot, tmp_path):
    window = Window(QSettings(str(shutil.copy(RELEASED, tmp_path)), QSettings.Format.IniFormat))
    qtbot.addWidget(window)
    window.show()
    workspaces, docks = window.workspaces, window.workspaces.docks

    def closed():
        QApplication.processEvents()
        return [id for ids in stacks_of(workspaces.columns) for id in ids if docks[id].isHidden()]

    assert (workspaces.name, workspaces.compact, closed()) == ("Debug", True, ["riot"])
    window.context.actions["compact"].trigger()
    for name, id in [*CLOSED.items()] * 2:  # The second time, as this version has stored them.
        workspaces.switch_to(name)
        assert closed() == [id], name
    workspaces.switch_to("Debug")
    QApplication.processEvents()
    assert docks["search"] in window.tabifiedDockWidgets(docks["screen"])
    assert docks["source"] in window.tabifiedDockWidgets(docks["disassembly"])
    assert docks["disassembly"].seen
    bars = [bar for bar in window.findChildren(QTabBar) if bar.parent() is window and bar.isVisible()]
    assert sum(bar.geometry().intersects(window.rect()) for bar in bars) == 5  # No stray ones.
    assert window.guide.bar.isHidden()


@pytest.mark.parametrize("damage", [b"", b"\0\0\0\xff\xff\xff\xff\xff\xfd"])
def test_a_damaged_layout_gives_the_usual_one(new_user, damage):
    user = new_user()
    user.context.settings.setValue("layout/ROM", QByteArray(damage))
    user.window.workspaces.switch_to("ROM")
    assert all(user.panels.docks[ids[0]].isVisible() for ids in stacks_of(WORKSPACES["ROM"]))


def test_a_job_is_taken_up_where_it_was_left(new_user):
    user = new_user()
    workspaces, jobs = user.window.workspaces, user.window.navigator.jobs
    workspaces.choices["Timing"].trigger()
    user.trigger("job_score")
    assert (workspaces.name, jobs["Score"].isChecked()) == ("Score", True)
    user.click(jobs["Debug"])
    assert workspaces.name == "Timing"


def test_a_command_goes_to_its_panels_workspace_and_the_menu_brings_the_panel_here(user):
    workspaces = user.window.workspaces
    workspaces.switch_to("Play")
    user.panels.docks["cpu"].toggleViewAction().trigger()
    assert workspaces.name == "Play"
    assert user.window.dockWidgetArea(user.panels.docks["cpu"]).value
    user.context.show_code(0xF100)
    assert workspaces.name == "Debug"


def test_a_panel_is_first_imported_by_a_worker(user, monkeypatch):
    threads = {}

    def resolve(name):
        threads.setdefault(name.rpartition(".")[2], threading.current_thread())
        return resolve_name(name)

    monkeypatch.setattr(docks, "resolve_name", resolve)
    user.window.workspaces.switch_to("Units")
    user.settle()
    user.window.workspaces.switch_to("Play")
    user.settle()
    user.panels.docks["sound"].raise_()  # As by a click on its tab.
    user.settle()
    assert {"UnitsPanel", "SoundPanel"} <= threads.keys()
    assert threading.main_thread() not in threads.values()


def test_the_guide_is_offered_until_it_is_skipped_and_again_from_help(new_user):
    guide = new_user().window.guide
    guide.offer()
    assert guide.bar.isVisible()
    guide.skip.click()
    later = new_user()
    later.window.guide.offer()
    assert later.window.guide.bar.isHidden()
    later.trigger("guide")
    later.window.workspaces.switch_to("Play")
    later.window.workspaces.switch_to("Debug")
    assert later.window.guide.bar.isVisible()


def test_the_guide_follows_the_user_and_what_it_says_is_so(new_user):
    user = new_user()
    guide = user.window.guide
    user.trigger("guide")
    guide.next.click()
    user.qtbot.waitUntil(lambda: guide.step == 1, timeout=180_000)
    search = user.panels["search"]
    user.click(search.start)
    user.trigger("frame")
    user.click(search.tests["rose"])
    assert len(user.debugger.search.candidates) > 1
    assert "$B1" in guide.words.text()
    user.click_cell(0xB1 - 0x80)
    user.trigger("clamp")
    user.play(150)
    assert guide.step == 4
    user.click(guide.next)
    user.qtbot.waitUntil(lambda: guide.step == 5, timeout=180_000)
    user.settle()
    study = Explainer.of(user.context).current.study
    assert (Explainer.of(user.context).choices.claim, user.context.studies) == ("own", [study])
    truth = study.truths[-1].values
    weights = {each.explanation.method: abs(each.explanation.values) for each in study.findings}
    assert truth[49] > truth.sum() / 2
    assert weights["occlusion"].argmax() == 49
    assert weights["tuning"][truth == 0].sum() > weights["tuning"].sum() / 2
    marks = {it.finding.explanation.method: it.finding.score.value for it in study.marked}
    tutorial = (Path(__file__).parents[3] / "docs/tutorial.md").read_text("utf-8")
    assert f"has {truth[49] / truth.sum():.0%} of the effect" in tutorial
    assert all(f"is marked {marks[id]:.2f}" in tutorial for id in ("occlusion", "saliency"))
    user.open("breakout")
    assert guide.bar.isHidden()
