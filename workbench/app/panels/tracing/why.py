"""Why a pixel has its colour, and which cells move the thing that it shows."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from core.study.study import Study
from core.support.progress import Progress
from core.vcs.console.objects import BACKGROUND, OBJECT_NAMES
from core.vcs.debugger.names import Names as Symbols
from core.vcs.study.causes import GameCause
from core.vcs.study.labels import Label, object_title
from core.vcs.trace.provenance import Provenance, why_pixel
from oracle.labels.pointing import find_object_cells
from oracle.oracle import Oracle
from widgets.common.captions import Heading, Readout
from widgets.common.parts import button, column, fill, holder, row
from widgets.common.screen_view import ScreenView
from widgets.tracing.link_tree import Field, LinkTree, Section
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.explainer.shared_oracle import OracleWork
from workbench.app.panels.tracing.pixel_links import HEADINGS, cause_field, chain_sections, follow_link
from workbench.app.panels.tracing.tracing_panel import TracingPanel, needs_rom
from workbench.comparison.asking import picture_of, pixel_of
from workbench.comparison.naming import Names, cause_name

_HOW = "Click a pixel to trace it back to the code and the cells."
_EXPORTED = ("step", "instruction", "byte", "reads", "writes")


class PixelQuestion(NamedTuple):
    x: int
    y: int
    with_cells: bool = False


@dataclass(frozen=True, eq=False)
class Answer:
    provenance: Provenance
    cells: list[Label] | None


class WhyPanel(TracingPanel):
    doing = "Tracing the pixel"
    result: Answer | None

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.question: PixelQuestion | None = None
        self.heading, self.screen = Heading(), ScreenView()
        self.tree, self.note = LinkTree(HEADINGS), Readout()
        self.find = button(
            "Find its cells", "Find the cells that hold this object's position and velocity", self._find
        )
        page = holder(column(self.heading, row(self.screen, self.tree, gap=10, stretch=(1, 2))))
        self.export = export_button(context, "pixel", page, self.rows)
        fill(self.view, page, row(self.note, self.again, self.find, self.export))
        self.screen.pixel_clicked.connect(self._point_at)
        self.tree.followed.connect(self._follow_link)

    def start_afresh(self) -> None:
        super().start_afresh()
        self.question = None

    def settings(self, study: Study) -> PixelQuestion | None:
        """Until a pixel is clicked here, it is one of what the explainer asks about."""
        if self.current.live:
            return None
        return self.question or self._first_question(study)

    def work(self, study: Study, settings: PixelQuestion) -> OracleWork:
        x, y, with_cells = settings
        symbols = deepcopy(self.context.debugger.names) if self.current.in_debugger else Symbols()

        def trace(oracle: Oracle, progress: Progress) -> Answer:
            needs_rom(study)
            provenance = why_pixel(study.task, x, y, names=symbols)
            progress(0.5)
            wanted = with_cells and _is_object(provenance)
            return Answer(provenance, find_object_cells(study.task, x, y) if wanted else None)

        return trace

    def keep(self, study: Study, result: Answer) -> None:
        if result.cells:
            self.context.select_cell(result.cells[0].cell)

    def draw(self) -> None:
        study, answer = self.study or self.current.study, self.result
        if study:
            state, horizon = study.task.state, study.task.horizon
            self.screen.show_image(picture_of(study), state.tv_format)
            self.note.show_text(f"Frame {state.frame + horizon:,}, the task's last. Latest steps first.")
        else:
            self.screen.show_image(None)
        self.screen.show_region((answer.provenance.x, answer.provenance.y, 1, 1) if answer else None)
        self.heading.show_heading(answer.provenance.summary if answer else "", self.status.text)
        hint = "This pixel has no chain." if answer else _HOW
        sections = (
            _sections(answer, self.current.names, study.task.state.tv_format) if answer and study else ()
        )
        self.tree.show_sections(list(sections), hint)
        self.find.setEnabled(answer is not None and _is_object(answer.provenance))
        self.export.setEnabled(answer is not None)

    def rows(self) -> Iterator[Sequence[object]]:
        yield "chain", *_EXPORTED
        for section in self.tree.sections:
            for fields in (fields for part in (section, *section.more) for fields in part.rows):
                texts = [field.text for field in (*fields[:2], *fields[3:])]  # Without the link to a patch.
                yield section.title, *texts, *[""] * (len(_EXPORTED) - len(texts))

    def _first_question(self, study: Study) -> PixelQuestion | None:
        tracked = self.current.tracked
        pixel = pixel_of(tracked, study.task) if tracked else None
        return PixelQuestion(*pixel) if pixel else None

    def _point_at(self, x: int, y: int) -> None:
        self.question = PixelQuestion(x, y)
        self.context.set_playing(False)
        self.follow()

    def _find(self) -> None:
        if self.result:
            self.question = PixelQuestion(self.result.provenance.x, self.result.provenance.y, with_cells=True)
            self.follow()

    def _follow_link(self, link: object) -> None:
        if self.current.in_debugger:
            follow_link(self.context, link)
        else:
            self.context.notify("Open this task's game to see its code and cells.")


def _is_object(provenance: Provenance) -> bool:
    return provenance.object not in (None, OBJECT_NAMES[BACKGROUND])


def _sections(answer: Answer, names: Names, tv_format: str) -> Iterator[Section]:
    name = partial(cause_name, names=names)
    if answer.cells is not None:
        thing = object_title(answer.provenance.object or "")
        rows = [
            [Field(f"{label.axis} {label.role}"), cause_field(GameCause.ram(label.cell), name)]
            for label in answer.cells
        ]
        yield Section(f"The cells that move {thing}" if rows else f"No cell was found to move {thing}", rows)
    yield from chain_sections(answer.provenance, name, tv_format)
