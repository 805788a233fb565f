"""Why a pixel of the live screen has its colour."""

from core.vcs.study.causes import GameCause
from core.vcs.trace.provenance import Provenance
from widgets.common.captions import Heading
from widgets.common.parts import button, fill, row
from widgets.tracing.link_tree import LinkTree
from workbench.app.common.context import Context
from workbench.app.panels.debugger.pointing import find_sprite
from workbench.app.panels.panel import Panel
from workbench.app.panels.tracing.pixel_links import HEADINGS, chain_sections, follow_link

_HOW = "Right-click the screen, and choose Why this pixel?"


class PixelPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.heading, self.tree = Heading(), LinkTree(HEADINGS)
        self.redraw = button("Redraw", "Find all the rows of this shape in the ROM", self._redraw)
        self.again = button("Ask again", "Trace the same pixel as it is now", self._ask_again)
        self.why: Provenance | None = None
        self._asked_at: object = None
        fill(self.view, row(self.heading, self.again, self.redraw), self.tree)
        self.tree.followed.connect(lambda link: follow_link(context, link))
        context.pixel_requested.connect(self._ask)
        self.start_afresh()

    def start_afresh(self) -> None:
        self.why = None
        self.tree.show_sections([], _HOW)

    def refresh(self) -> None:
        why, is_stale = self.why, self._asked_at != self._moment()
        self.heading.show_heading(why.summary.removeprefix("Pixel ") if why else "", "")
        self.again.setVisible(bool(why and is_stale))
        self.redraw.setVisible(bool(why and why.object in ("P0", "P1", "PF") and not is_stale))

    def _moment(self) -> object:
        timeline = self.context.debugger.timeline
        return timeline.branch.version, timeline.position

    def _ask(self, x: int, y: int) -> None:
        self.context.set_playing(False)
        self.context.borrow("Tracing the pixel", lambda it, _: it.why(x, y), self._show)

    def _show(self, why: Provenance) -> None:
        debugger = self.context.debugger

        def name(cause: GameCause) -> str:
            return (cause.kind == "ram" and debugger.names.of_cell(cause.index)) or str(cause)

        self.why, self._asked_at = why, self._moment()
        self.tree.show_sections(list(chain_sections(why, name, debugger.console.tv_format)), why.summary)
        self.refresh()

    def _ask_again(self) -> None:
        if self.why:
            self._ask(self.why.x, self.why.y)

    def _redraw(self) -> None:
        if self.why:
            find_sprite(self.context, self.why.x, self.why.y)
