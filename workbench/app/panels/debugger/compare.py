"""The edited run beside its original, and how they differ."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from core.vcs.timeline.comparison import Comparison
from core.vcs.timeline.run import Branch
from resources.palettes import palette
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.parts import column, counted, fill, hint, holder, row
from widgets.common.screen_view import ScreenView, link_views, with_differences
from widgets.common.table import Table
from widgets.debugger.ram_grid import cell_title
from workbench.app.common.context import Context
from workbench.app.panels.panel import Panel

_HOW = "Poke or clamp a cell, then run on. This panel shows the edited run beside the one without your edit."


class ComparePanel(Panel):
    every = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.screens = [ScreenView() for _ in range(3)]
        self.captions = [Readout(Qt.AlignmentFlag.AlignHCenter) for _ in self.screens]
        self.cells = Table(
            {"Cell": 10, "Original": 8, "Edited": 6, "Name": 8}, "RAM is the same in both runs."
        )
        self.against = Choice("The run to compare this one with")
        self.against.activated.connect(lambda _: self.refresh())
        self._others: list[Branch | None] = []
        self._changed: list[int] = []
        self._asked: object = None
        self._found: Comparison | None = None
        link_views(self.screens)
        self._pages = QStackedWidget()
        pictures = row(*(column(*pair, gap=2) for pair in zip(self.screens, self.captions, strict=True)))
        self._pages.addWidget(hint(_HOW))
        self._pages.addWidget(holder(column(pictures, self.cells, stretch=(2, 1))))
        fill(self.view, self.against, self._pages)
        self.cells.row_clicked.connect(lambda at: context.select_cell(self._changed[at]))

    def refresh(self) -> None:
        timeline = self.context.debugger.timeline
        other = self._chosen_branch()
        asked = (timeline.position, timeline.branch.version, timeline.revision, other)
        if asked == self._asked:  # Or a cancelled replay would start again at once.
            self._show(self._found)
        else:
            self._asked, self._found = asked, None
            self.context.borrow(
                "Replaying the original",
                lambda it, progress: it.compare(other, progress=progress),
                self._show,
            )

    def _chosen_branch(self) -> Branch | None:
        """The list is offered only where there is a choice; its first entry, None, is the parent."""
        timeline = self.context.debugger.timeline
        taken = (timeline.branch, timeline.parent_of(timeline.branch))
        others = [None, *(branch for branch in timeline.branches if branch not in taken)]
        if others != self._others:
            self._others = others
            self.against.clear()
            self.against.addItems(
                [f"Compare with {it.name if it else 'the run before the edits'}" for it in others]
            )
            self.against.setVisible(len(others) > 1)
        return others[self.against.currentIndex()]

    def _show(self, found: Comparison | None) -> None:
        self._found = found
        self._pages.setCurrentIndex(found is not None)
        if found is None:
            return
        debugger = self.context.debugger
        tv_format, changed = debugger.console.tv_format, found.changed_pixels
        original = palette(tv_format).take(found.original_screen, 0)
        edited = palette(tv_format).take(found.edited_screen, 0)
        difference = with_differences(edited, changed)
        self._changed = found.changed_cells
        counts = f"{counted(int(changed.sum()), 'pixel')}, {counted(len(self._changed), 'cell')}"
        pictures, titles = (original, edited, difference), (found.original_name, "Edited", counts)
        for screen, caption, picture, title in zip(
            self.screens, self.captions, pictures, titles, strict=True
        ):
            screen.show_image(picture, tv_format)
            caption.show_text(title)
        before, after, name = found.original_ram, found.edited_ram, debugger.names.of_cell
        self.cells.show_rows([(cell_title(at), before[at], after[at], name(at)) for at in self._changed])
