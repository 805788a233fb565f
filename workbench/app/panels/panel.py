"""What every panel's controller has."""

from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.app.common.context import Context
from workbench.app.explainer.explainer import Explainer


class Panel(QObject):
    """Builds its widgets inside `view`, and keeps them equal to the machine in `refresh`."""

    page_added = Signal(str, QWidget)
    """A part of `view` that was built later, with a name under which to remember how it is split."""
    every: ClassVar[int] = 12
    """While the game runs, the panel is refreshed once in so many frames. Paused, it is always up to date."""
    needs_game: ClassVar[bool] = True
    """If so, it is disabled and not refreshed unless `context.ready`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.context, self.view = context, QWidget()

    def refresh(self) -> None:
        """Called after each change, while the panel can be seen."""

    def start_afresh(self) -> None:
        """Called when another game is opened."""


class ExplainerPanel(Panel):
    """A panel about the explainer's task, with the explainer's parts at hand."""

    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.explainer = explainer = Explainer.of(context)
        self.choices, self.current = explainer.choices, explainer.current
        self.questions, self.answers = explainer.questions, explainer.answers
