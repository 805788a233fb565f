import threading

import pytest

from core.vcs.study.recordings import _record
from workbench.app.shell import docks, preloading
from workbench.app.shell.layout import PANELS


def test_the_play_that_is_recorded_ahead_is_all_that_a_comparison_needs(user, monkeypatch):
    ahead, record = [], preloading.recordings

    def note(*arguments, **options):
        ahead.append(record(*arguments, **options))

    monkeypatch.setattr(preloading, "recordings", note)
    preloading.record_when_explaining(user.context, user.window.workspaces)
    _record.cache_clear()
    user.window.workspaces.switch_to("Play")
    user.settle()
    assert not ahead
    user.trigger("explain")
    assert len(user.panels["comparison"].answers.results) == 4
    assert len(ahead) == 2
    assert set(ahead) == set(_record.cache.values())


@pytest.mark.parametrize("ending", ["work ends", "user leaves", "patience ends"])
def test_a_slow_panel_is_imported_after_the_work_that_the_user_waits_for(user, monkeypatch, ending):
    dock, imported, done = user.panels.docks["evidence"], threading.Event(), threading.Event()
    monkeypatch.setattr(dock, "_entry", PANELS["evidence"]._replace(home="not.yet.Imported"))
    monkeypatch.setattr(docks, "import_panel", lambda _: imported.set())
    monkeypatch.setattr(dock, "fill", lambda: None)
    monkeypatch.setattr(docks, "_MOST_SECONDS_GIVEN", 0.1 if ending == "patience ends" else 600)
    user.context.worker.start("Explaining", lambda _: done.wait(600))
    dock.waiting = True
    threading.Thread(target=dock.import_soon).start()
    try:
        if ending != "patience ends":
            assert not imported.wait(0.3)
        if ending == "work ends":
            done.set()
        dock.waiting = ending != "user leaves"
        user.qtbot.waitUntil(imported.is_set, timeout=60_000)
    finally:
        dock.waiting = False
        done.set()
