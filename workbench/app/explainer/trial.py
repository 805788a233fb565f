"""The selected cause, set by hand to another value."""

from PySide6.QtCore import QObject, Signal

from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot
from workbench.app.explainer.current import CurrentTask
from workbench.comparison.trying import Attempt, attempt


class HandTrial(QObject):
    """One run is made at a time, and then one for the latest value, so that a drag never queues any."""

    changed = Signal()

    def __init__(self, context: Context, current: CurrentTask) -> None:
        super().__init__(context)
        self._current, self._slot = current, JobSlot(context.worker)
        self.value: int | None = None
        self.attempt: Attempt | None = None
        current.task_changed.connect(self.end)
        current.cause_selected.connect(self.end)

    @property
    def cause(self) -> int | None:
        """The selected one, if it can be tried."""
        task, cause = self._current.task, self._current.selected
        able = task and task.rom.available and not self._current.live
        return cause if task and able and cause is not None and cause < len(task.causes) else None

    def set(self, value: int) -> None:
        if (task := self._current.task) and (cause := self.cause) is not None:
            self.value = min(max(value, 0), task.causes[cause].size - 1)
            self._run()

    def nudge(self, steps: int) -> None:
        """From the cause's own value."""
        if (task := self._current.task) and (cause := self.cause) is not None:
            self.set(int(task.values[cause]) + steps)

    def end(self) -> None:
        self._slot.stop()
        self.value = self.attempt = None
        self.changed.emit()

    def _run(self) -> None:
        task, cause, value = self._current.task, self.cause, self.value
        if task is None or cause is None or value is None or self._slot.busy:
            return
        if not (self.attempt and self.attempt.value == value):
            self._slot.start("", lambda _: attempt(task, cause, value), self._arrive)

    def _arrive(self, made: Attempt) -> None:
        self.attempt = made
        self.changed.emit()
        self._run()
