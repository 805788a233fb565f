"""Imports, on a worker, what the window would otherwise stand still for when a panel is first shown."""

import time
from functools import partial
from importlib import import_module

from PySide6.QtCore import Qt, QTimer

from workbench.app.common.context import Context
from workbench.app.common.linking import link_torch
from workbench.app.common.worker import Worker, WorkerJob
from workbench.app.shell.docks import import_panel
from workbench.app.shell.layout import PANELS
from workbench.registry import list_methods

DELAY_MS = 500
_PAUSE = 0.1
_MODULES = ("widgets.debugger.plot", "scipy.ndimage")


def preload_soon(context: Context) -> None:
    """Not before the first game is on show, which it would hold up."""

    def start() -> None:
        context.worker.start("", partial(_preload, context.worker))

    once = Qt.ConnectionType.SingleShotConnection
    context.game_changed.connect(lambda: QTimer.singleShot(DELAY_MS, context, start), once)


def _preload(worker: Worker, job: WorkerJob) -> None:
    def give_way() -> None:
        """An import keeps the GIL from work that the user is waiting for."""
        job.check()
        while any(each.title for each in [*worker.jobs]):
            time.sleep(_PAUSE)
            job.check()

    for id in PANELS:
        give_way()
        import_panel(id)
    for module in _MODULES:
        give_way()
        import_module(module)
    for method in list_methods():
        give_way()
        _ = method.defaults  # Checking them builds their validators.
    link_torch()
