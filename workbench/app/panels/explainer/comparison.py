"""The grid of panes: the oracle first, then each method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSlider

from core.reporting.verdict import Tone, Verdict
from core.study.method import ORACLE
from core.study.study import Finding
from core.vcs.study.outputs import RamByte, Region
from resources.colours import Scale
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.parts import button, fill, label, plain_menu_text, row, tool
from widgets.explainer.pane import Card, Pane
from widgets.explainer.sheet import Sheet
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.explainer.answers import Result
from workbench.app.panels.explainer.cards import blank_card, card, scale_for
from workbench.app.panels.explainer.methods import edit_parameters
from workbench.app.panels.panel import ExplainerPanel
from workbench.comparison.answering import QUICK_METHODS
from workbench.comparison.naming import cause_name, game_title, output_name, question
from workbench.comparison.shares import EXPECTED, CauseComparison, title_of

SCALES: dict[str, Scale] = {"Weights": "size", "Missed and invented": "difference", "Signs": "sign"}
_HERE = "Ask at this frame"
_WAITING = "Nothing moves now. Click an object, or skip ahead."
_HINT = "Click an object or a pixel, drag a region, or double-click a cell to ask about it."


class ComparisonPanel(ExplainerPanel):
    every = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panes: dict[str, Pane] = {}
        self._drawn: dict[str, tuple] = {}
        self._hovered: int | None = None
        self.sheet, self.readout = Sheet(), Readout()
        self.scale = Choice("What the colours show", SCALES)
        self.scale.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(90)
        self.opacity.setMaximumWidth(70)
        self.opacity.setAccessibleName("Opacity")
        self.zoom = tool("", "Zoom in on what is asked about", "search", checkable=True)
        self.compact = tool("Brief", "Show only pictures and scores, to fit more methods", checkable=True)
        self.resume = button("Run again", "Work out the results that are missing", self.answers.resume)
        self.here = button(_HERE, "Move the question to where the game is", self.questions.ask_here)
        self.skip = button(
            "Skip ahead", "Play on until there is an object to explain", self.questions.skip_ahead
        )
        self.export = export = export_button(context, "comparison", self.sheet.page, self.rows)
        export.menu().addAction(context.actions["copy_python"])
        opacity = label("Opacity", "muted"), self.opacity
        offers, looks = (self.skip, self.here, self.resume), (self.scale, *opacity, self.zoom, self.compact)
        fill(self.view, self.sheet, row(self.readout, *offers, *looks, export))
        context.controls.listen_to(self.sheet)
        for signal in (self.current.changed, self.scale.currentIndexChanged, self.opacity.valueChanged):
            signal.connect(self._draw)
        self.scale.currentIndexChanged.connect(lambda _: self.sheet.show_scale(self.scale.value))
        self.zoom.toggled.connect(self._zoom)
        self.compact.toggled.connect(self.sheet.show_compact)
        self.current.task_changed.connect(lambda: self._zoom(True) if self.zoom.isChecked() else None)
        self.answers.method_added.connect(lambda id: self.sheet.reveal(self.panes.get(id)))
        self.current.cause_selected.connect(lambda: self._hover(self._hovered))

    def refresh(self) -> None:
        self.explainer.catch_up()
        if not self.current.live:  # Live panes change only when a result arrives.
            self._draw()

    def rows(self) -> Iterator[Sequence[object]]:
        """Each result's own weights, a row for each cause or for each edge of a graph."""
        names = self.current.names
        yield "frame", "method", "cause", "name", "target", "weight", "F", "S", "M"
        for method in self.panes:
            if result := self._result(method):
                task, explanation, score = result.study.task, result.finding.explanation, result.finding.score
                values, graph = explanation.values, explanation.form == "graph"
                for at in np.argwhere(values) if graph else np.ndindex(values.shape):
                    cause, target = task.causes[at[0]], task.causes[at[1]] if graph else ""
                    about = task.state.frame, method, str(cause), cause_name(cause, names), str(target)
                    yield *about, float(values[tuple(at)]), *(getattr(score, key, None) for key in "FSM")

    def _draw(self) -> None:
        if not self.view.isVisible():
            return
        methods = [ORACLE, *([EXPECTED] if self.current.expected else []), *self.choices.methods]
        names, stale, before = self.current.names, self.current.stale, self._shape()
        self.panes = {id: self.panes.get(id) or self._new_pane(id) for id in methods}
        chosen, opacity = self.scale.value, self.opacity.value() / 100
        for method, pane in self.panes.items():
            result, scale = self._result(method), scale_for(method, chosen)
            if result:
                source: tuple = result.finding.explanation, result.finding.score, not result.study.footprints
            else:
                source = self.current.study, self._excuse(method)
            if (key := (source, names, scale, opacity)) != self._drawn.get(method):
                self._drawn[method] = key
                pane.show_card(self._card(method, result, scale), scale, opacity)
            pane.show_state(*self._state(method, result, stale))
        self.sheet.show_question(question(self.current.task, names) if self.current.task else "")
        idle = not self.answers.busy and not self.current.live
        stopped = self.answers.failures or self.answers.problem
        self.resume.setVisible(idle and bool(stopped and self.current.task))
        self.skip.setVisible(self.questions.waiting and not stale and not self.context.playing)
        self.here.setText(plain_menu_text(f"Back to {game}") if (game := self._other_game()) else _HERE)
        self.here.setVisible(self.context.ready and (self.current.foreign or (stale and idle)))
        if self._shape() != before:
            self.sheet.show_panes(list(self.panes.values()))
        self._hover(self._hovered)

    def _shape(self) -> object:
        """All that the panes' sizes depend on."""
        pictures = [
            (id, pane.card.screen is not None and pane.card.screen.shape) for id, pane in self.panes.items()
        ]
        return pictures, len(self.sheet.question.text())

    def _result(self, method: str) -> Result | None:
        if method == EXPECTED and self.current.expected and self.current.study and self.current.tracked:
            return Result(self.current.study, self.current.tracked, Finding(self.current.expected))
        return self.answers.results.get(method)

    def _card(self, method: str, result: Result | None, scale: Scale) -> Card:
        if result is None:
            return blank_card(self.current.study, self.current.tracked, self._excuse(method))
        explanation = replace(result.finding.explanation, method=method)
        compared = CauseComparison.of(result.study, explanation, self.choices.protocol)
        return card(
            compared, result.tracked, result.finding.score, self.current.names, scale, self.current.source_of
        )

    def _excuse(self, method: str) -> Verdict:
        if method in self.answers.failures:
            return Verdict("No result", self.answers.failures[method], "bad")
        if self.current.live and method not in QUICK_METHODS:
            return Verdict("", "This catches up when the game pauses.")
        return Verdict("", self.answers.problem.text if self.answers.problem else "")

    def _state(self, method: str, result: Result | None, stale: bool) -> tuple[str, Tone, bool]:
        if result and self.current.live and method in QUICK_METHODS and not self.answers.problem:
            return "Live", "good", False
        if result and (stale or result.study is not self.current.study):
            dimmed = self.questions.left_behind or result.study is not self.current.study
            return f"Stale: frame {result.study.task.state.frame:,}", "fair", dimmed
        if result is None and method in self.answers.failures:
            return "Failed", "bad", False
        if result is None and self.answers.busy and not self.current.live:
            return "Working…" if method == self.answers.working_on else "Waiting", "plain", False
        return "", "plain", False

    def _new_pane(self, method: str) -> Pane:
        pane = Pane(title_of(method), outlined=method == ORACLE)
        self._drawn.pop(method, None)
        pane.screen_view.pixel_clicked.connect(partial(self._ask_at, method))
        pane.screen_view.region_dragged.connect(lambda *box: self.questions.ask(Region(*box)))
        pane.screen_view.pixel_hovered.connect(self._describe_pixel)
        if method not in (ORACLE, EXPECTED):
            pane.offer("parameters", "Set its parameters", lambda: edit_parameters(self.context, method))
            pane.offer("close", "Remove", lambda: self.answers.choose(method, False))
        pane.cause_hovered.connect(self._hover)
        pane.cause_clicked.connect(self.current.select_cause)
        pane.cause_double_clicked.connect(self._ask_about)
        return pane

    def _ask_at(self, method: str, x: int, y: int) -> None:
        result = self._result(method)
        self.questions.ask_at(x, y, result.study.task if result else None)

    def _ask_about(self, at: int) -> None:
        if (task := self.current.task) and task.causes[at].kind == "ram":
            self.questions.ask(RamByte(task.causes[at].index))

    def _zoom(self, on: bool) -> None:
        shown = blank_card(self.current.study, self.current.tracked, Verdict(""))
        if on and shown.outline and shown.screen is not None:
            (x, y, width, height), (rows, columns, _) = shown.outline, shown.screen.shape
            zoom = min(3, columns / (1.5 * width), rows / (1.5 * height))
            self.sheet.show_view(zoom, QPointF((x + width / 2) / columns, (y + height / 2) / rows))
        else:
            self.sheet.show_view(1, QPointF(0.5, 0.5))

    def _hover(self, at: int | None) -> None:
        task = self.current.task
        self._hovered = at if task and at is not None and at < len(task.causes) else None
        for pane in self.panes.values():
            pane.show_marks(self._hovered, self.current.selected)
        if task is None or self._hovered is None:
            self.readout.show_text(self.answers.problem.text if self.answers.problem else self._hint())
            return
        cause, study = task.causes[self._hovered], self.current.study
        name = self.current.names.get(cause.index) if cause.kind == "ram" else None
        facts = [f"{name} {cause}" if name else str(cause)]
        facts.append(f"holds {task.values[self._hovered]}")
        if study and study.footprints:
            facts.append(f"footprint of {study.footprints.masks[self._hovered].sum():,} pixels")
        self.readout.show_text(" · ".join(facts))

    def _other_game(self) -> str:
        """The title of the open game, if the task is not about it."""
        session = self.context.session
        return game_title(session.rom) if session and self.current.foreign else ""

    def _hint(self) -> str:
        if game := self._other_game():
            return f"This task is from another game. The timeline is still that of {game}."
        if absent := self.questions.absent:
            return f"Off screen, {output_name(absent, {})} cannot be read; changed pixels stand in."
        return _WAITING if self.questions.waiting else _HINT

    def _describe_pixel(self, x: int, y: int) -> None:
        study = self.current.study
        if x < 0 or study is None or study.footprints is None or y >= len(study.screen):
            return self._hover(None)
        movers = [study.task.causes[at] for at in np.flatnonzero(study.footprints.masks[:, y, x])]
        names = ", ".join(map(partial(cause_name, names=self.current.names), movers))
        self.readout.show_text(f"x {x}, y {y}" + (f" · in the footprint of {names}" if names else ""))
