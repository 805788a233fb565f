import gc
import weakref

from workbench.app.launch import tuned_for_a_window
from workbench.app.shell.collector import Collector


class Cycle:
    def __init__(self):
        self.itself = self


def test_what_was_frozen_with_a_game_is_freed_when_it_goes(user):
    with tuned_for_a_window():
        garbage = weakref.ref(Cycle())
        gc.freeze()
        gc.collect()
        assert garbage() is not None
        user.context.game_changed.emit()
        user.context.findChild(Collector)._collect()
        assert garbage() is None
