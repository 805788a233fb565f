"""Why an event happened: its last chance, the two plays side by side, and what decided it."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from core.vcs.console.ports import seats
from core.vcs.events.report import EventReport
from core.vcs.events.stretch import AHEAD, BACK, MOST_FRAMES
from widgets.common.captions import Legend, Readout
from widgets.common.choices import NarrowChoice
from widgets.common.parts import STRETCH, button, column, fill, hint, holder, label, number_box, row
from widgets.common.screen_view import ScreenView, link_views
from widgets.common.theme import bold, small_font, theme
from widgets.explainer.deciders import Deciders
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.explainer.inquiry import Inquiry
from workbench.app.panels.panel import Panel

_HOW = (
    "Lives lost, points and collisions are marked above the timeline as the game plays.\n"
    "Click a mark to see why it happened, and what would have avoided it."
)
_AVOIDS, _UNDOES = "+ the share of other values that avoid it", "− the share that bring it back in the escape"


class EventPanel(Panel):
    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.inquiry = inquiry = Inquiry.of(context)
        self._shown: tuple = ()
        self.hint, self.title, self.verdict = hint(_HOW), label(), label(wrap=True)
        self.extent, self.key, self.grid = label(role="muted", wrap=True), Legend(), Deciders()
        self.title.setFont(bold(self.title.font()))
        self.extent.setFont(small_font())
        self.screens = [ScreenView() for _ in range(2)]
        self.captions = [Readout(Qt.AlignmentFlag.AlignHCenter) for _ in self.screens]
        link_views(self.screens)
        for screen in self.screens:  # Or the panel would scroll before the pictures shrank.
            screen.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._plays = [holder(column(*pair, gap=2)) for pair in zip(self.screens, self.captions, strict=True)]
        parts = self.title, self.verdict, row(*self._plays), self.key, self.grid, self.extent
        self.page, self._pages = holder(column(*parts, gap=4, stretch=(0, 0, 1))), QStackedWidget()
        self._pages.addWidget(self.hint)
        self._pages.addWidget(self.page)

        self.kept = NarrowChoice("The explained events that the session keeps")
        self.back = number_box("How many frames back to search", MOST_FRAMES, prefix="Back ", value=BACK)
        self.ahead = number_box(
            "For how many frames after it no other may come",
            MOST_FRAMES,
            prefix="Ahead ",
            value=AHEAD["life"],
        )
        self.player = number_box("Whose inputs to change", 1, prefix="Player ")
        self.again = button("Search again", "With these limits", self._search_again)
        self.watch = button("Watch the escape", "Play its branch beside the real one", inquiry.watch_escape)
        self.export = export_button(context, "event", self.page, self.rows)
        limits = self.back, self.ahead, self.player, self.again
        fill(
            self.view, self._pages, row(self.kept, STRETCH, *limits, self.watch, self.export, stretch=(2, 1))
        )
        self.kept.activated.connect(lambda at: inquiry.show(inquiry.reports[at]))
        self.grid.column_chosen.connect(self._show_still)
        self.grid.row_chosen.connect(self._select)
        inquiry.changed.connect(self.refresh)
        context.ready_changed.connect(lambda _: self.refresh())

    def refresh(self) -> None:
        inquiry, context = self.inquiry, self.context
        report, event = inquiry.report, inquiry.asked
        self.again.setEnabled(context.ready and event is not None and not inquiry.busy)
        self.watch.setEnabled(context.ready and bool(report and report.escape))
        self.export.setEnabled(report is not None)
        self.player.setMaximum(len(seats(context.session.rom.game)) if context.session else 1)
        titles = [f"{it.title} (player {it.player}, {it.ahead} ahead)" for it in inquiry.reports]
        self.kept.offer(titles, inquiry.reports.index(report) if report in inquiry.reports else -1)
        self._pages.setCurrentWidget(self.page if report else self.hint)
        doing = inquiry.problem or "Searching for another input that avoids it…"
        self.hint.setText(f"Frame {event.frame:,}: {event}\n{doing}" if event else _HOW)
        self.key.show_entries({_AVOIDS: theme().accent, _UNDOES: theme().changed})
        names = context.debugger.names.cells() if context.ready else None
        if event and self._shown[:2] != (event, report) and (report or self._shown[:1] != (event,)):
            self.ahead.setValue(report.ahead if report else AHEAD[event.kind])
            self.player.setValue(report.player if report else 1)
        before, self._shown = self._shown, (event, report, names)
        if report and before != self._shown:
            self._draw(report, names)
            self._show_still(self.grid.column if report in before else report.telling_still)

    def rows(self) -> Iterator[Sequence[object]]:
        yield "cause", "name", "frame", "avoids", "undoes"
        if report := self.inquiry.report:
            yield from zip(*report.table.values(), strict=True)

    def _draw(self, report: EventReport, names: dict[int, str] | None) -> None:
        self.title.setText(report.title)
        self.verdict.setText(" ".join((report.verdict, *report.details)))
        self.extent.setText(f"{report.extent} {report.method}")
        self.grid.show_chart(report.chart(names), report.event.frame, report.landmarks)
        self._plays[1].setVisible(report.escape is not None)

    def _show_still(self, place: int) -> None:
        if report := self.inquiry.report:
            self.grid.show_column(place)
            titles = "The real play", f"With {report.escape}"
            for play, picture in enumerate(report.pictures(place)):
                self.screens[play].show_image(picture, report.tv_format)
                self.captions[play].show_text(f"{titles[play]} · at frame {report.stills[place]:,}")

    def _select(self, row: int) -> None:
        if row and (report := self.inquiry.report):
            self.context.select_cell(report.deciders[row - 1])

    def _search_again(self) -> None:
        self.inquiry.search_again(self.back.value(), self.ahead.value(), self.player.value())
