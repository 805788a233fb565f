import gc
import weakref

from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.collector import MOST_STRANDED, Collector


class Cycle:
    def __init__(self):
        self.itself = self


def test_what_was_frozen_with_a_game_is_freed_once_a_few_games_have_gone(user, monkeypatch):
    collector = user.context.findChild(Collector)
    monkeypatch.setattr(Collector, "_stranded", 0)
    with tuned_for_a_window():
        garbage = weakref.ref(Cycle())
        for _ in range(MOST_STRANDED + 1):
            collector._freeze()
            gc.collect()
            assert garbage() is not None
            user.context.game_changed.emit()
            collector._collect()
        assert garbage() is None
