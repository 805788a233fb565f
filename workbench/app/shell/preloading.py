"""Work ahead of need: the imports that the window would stand still for, and the recording of play."""

import time
from functools import partial
from importlib import import_module
from typing import get_args

from PySide6.QtCore import Qt, QTimer

from core.study.recordings import Split
from core.vcs.rom.rom import Rom
from core.vcs.study.recordings import recordings
from workbench.app.common.context import Context
from workbench.app.common.linking import link_torch
from workbench.app.common.worker import JobSlot, Worker, WorkerJob
from workbench.app.explainer.explainer import WORKSPACE
from workbench.app.shell.docks import import_panel
from workbench.app.shell.layout import PANELS
from workbench.app.shell.workspaces import Workspaces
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


def record_when_explaining(context: Context, workspaces: Workspaces) -> None:
    """A comparison needs both splits of play. They are made side by side, while its task is being found."""
    slots = {split: JobSlot(context.worker) for split in get_args(Split)}

    def record(rom: Rom, split: Split, job: WorkerJob) -> None:
        recordings(rom, (), split, lambda _done: job.check(), filmed=split == "methods")

    def start() -> None:
        for split, slot in slots.items():
            if workspaces.name == WORKSPACE and context.ready and not slot.busy:
                slot.start("", partial(record, context.debugger.console.rom, split))

    for slot in slots.values():
        context.game_changed.connect(slot.stop)
    context.game_changed.connect(start)
    workspaces.changed.connect(start)


def _preload(worker: Worker, job: WorkerJob) -> None:
    def give_way() -> None:
        """An import keeps the GIL from work that the user is waiting for."""
        job.check()
        while worker.keeps_user_waiting:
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
        method.resolve(method.defaults)  # Checking them builds their validators.
    link_torch()
