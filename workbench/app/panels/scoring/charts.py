"""The report's charts in the window. They are drawn on the worker, in the window's theme."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from core.reporting.claim_tables import ClaimTable
from core.reporting.leaderboard import Leaderboard
from core.reporting.pairing import PairedRows
from widgets.common.theme import theme
from widgets.scoring.chart import ChartView
from workbench.app.common.worker import JobSlot, Worker, WorkerJob

if TYPE_CHECKING:  # matplotlib is slow to import.
    from workbench.batch.export.report.drawing import ReportFigure

_DPI, _LARGE_DPI, _LARGE_FROM = 96, 110, 1600
_NARROWEST = 7
"""Inches. In less the names would leave no room, so the chart scrolls."""


def draw_subject(board: Leaderboard, subject: object, *room: float) -> "ReportFigure":
    """A chart view's subject, at the report's size unless a width and a height are given, in inches."""
    from workbench.batch.export.report import claim_figures, figures, pair_figure

    size = figures.Room(*room)
    if isinstance(subject, PairedRows):
        return pair_figure.draw_pair(subject, size)
    if isinstance(subject, ClaimTable):
        return claim_figures.draw_claims([subject], size)[subject.claim]
    return figures.draw_one(board, str(subject), size)


class ChartPainter:
    """Keeps one view's picture true to its subject, its size and the theme."""

    def __init__(self, view: ChartView, board: Callable[[], Leaderboard | None], worker: Worker) -> None:
        self._view, self._board = view, board
        self._slot = JobSlot(worker, lambda problem: view.show_subject(None, problem.text))
        self._drawn: object = None
        view.wanted.connect(self._draw)

    def _draw(self) -> None:
        view, colours = self._view, theme()
        board, subject, (width, height), ratio = (
            self._board(),
            view.subject,
            view.room,
            view.devicePixelRatioF(),
        )
        if board is None or (self._drawn == (view.room, colours, ratio) and not view.image.isNull()):
            return self._slot.stop()
        dpi, drawn = _LARGE_DPI if width > _LARGE_FROM else _DPI, (view.room, colours, ratio)

        def work(job: WorkerJob) -> NDArray[np.uint8]:
            from workbench.batch.export.report.screen import Inks, as_pixels

            drawing = draw_subject(board, subject, max(width / dpi, _NARROWEST), height / dpi)
            job.check()
            return as_pixels(drawing, Inks(colours.panel, colours.text, colours.border), dpi * ratio)

        def show(pixels: NDArray[np.uint8]) -> None:
            if subject is view.subject and (now := self._board()) and now.tasks is board.tasks:
                self._drawn = drawn
                view.show_pixels(pixels, ratio)

        self._slot.start("", work, show)
