"""The grid of panes: each truth, then its methods."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from core.reporting.verdict import Tone, Verdict
from core.study.method import ORACLE
from core.vcs.study.outputs import RamByte, Region
from resources.colours import Scale
from resources.palettes import palette
from widgets.common.captions import Readout
from widgets.common.choices import Choice
from widgets.common.parts import button, fill, holder, label, plain_menu_text, row, tool
from widgets.explainer.pane import Card, Pane
from widgets.explainer.sheet import Sheet
from workbench.app.common.context import Context
from workbench.app.common.dialogs import export_button
from workbench.app.panels.explainer.animating import export_gif
from workbench.app.panels.explainer.cards import blank_card, card, exhibit_of, scale_for, trial_verdict
from workbench.app.panels.explainer.claim_bar import ClaimBar
from workbench.app.panels.explainer.lineup import Seat, line_up
from workbench.app.panels.explainer.methods import edit_parameters
from workbench.app.panels.panel import ExplainerPanel
from workbench.comparison.answering import QUICK_METHODS
from workbench.comparison.naming import Names, cause_name, game_title, output_name, question
from workbench.comparison.shares import EXPECTED

SCALES: dict[str, Scale] = {"Weights": "size", "Missed and invented": "difference", "Signs": "sign"}
_HERE = "Ask at this frame"
_WAITING = "Nothing moves now. Click an object, or skip ahead."
_HINT = "Click the picture or double-click a cell to ask about it. Drag a bar to try other values."


class ComparisonPanel(ExplainerPanel):
    every = 1

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panes: dict[str, Pane] = {}
        self._seats: dict[str, Seat] = {}
        self._drawn: dict[str, tuple] = {}
        self._hovered: int | None = None
        self.sheet, self.readout = Sheet(), Readout()
        self.claims, self.trial = ClaimBar(context, self.explainer), self.explainer.trial
        self.value, self._value_name = QSlider(Qt.Orientation.Horizontal), label()
        self.value.setAccessibleName("The value to try")
        done = tool("", "Stop trying this cause", "close")
        self._trying = holder(row(self._value_name, self.value, done, stretch=[0, 1]))
        self._trying.hide()
        self.scale = Choice("What the colours show", SCALES)
        self.scale.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(90)
        self.opacity.setMaximumWidth(70)
        self.opacity.setAccessibleName("Opacity")
        self.zoom = tool("", "Zoom in on what is asked about", "search", checkable=True)
        self.compact = tool(
            "Brief", "Leave out the bars, for larger pictures or more methods", checkable=True
        )
        self.resume = button("Run again", "Work out the results that are missing", self.answers.resume)
        self.here = button(_HERE, "Move the question to where the game is", self.questions.ask_here)
        self.skip = button(
            "Skip ahead", "Play on until there is an object to explain", self.questions.skip_ahead
        )
        self.export = export = export_button(context, "comparison", self.sheet.page, self.rows)
        export.menu().addAction("Over time as GIF…", lambda: export_gif(context))
        export.menu().addAction(context.actions["copy_python"])
        opacity = label("Opacity", "muted"), self.opacity
        offers, looks = (self.skip, self.here, self.resume), (self.scale, *opacity, self.zoom, self.compact)
        below = row(self.readout, self._trying, *offers, *looks, export, stretch=[1, 1])
        fill(self.view, self.claims.layout, self.sheet, below)
        self.value.valueChanged.connect(self.trial.set)
        self.trial.changed.connect(self._show_trial)
        done.clicked.connect(lambda: self.current.select_cause(None))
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
        yield "frame", "method", "cause", "name", "target", "weight", "F", "S", "M", "claim", "mark"
        for seat in self._seats.values():
            if (result := seat.result) is None or seat.role == "interactions":
                continue
            task, marked, of_truth = result.study.task, result.marked, seat.role == "truth"
            causes = [task.causes[at] for at in marked.asked] if marked else task.causes
            said = marked.truth if marked and marked.truth and of_truth else result.answer
            score = (None if of_truth else marked.finding.score) if marked else result.finding.score
            claim = result.answer.claim if marked else ""
            marks = *(getattr(score, key, None) for key in "FSM"), claim, getattr(score, "value", None)
            values, graph = said.values, said.form == "graph"
            for at in np.argwhere(values) if graph else np.ndindex(values.shape):
                cause, target = causes[at[0]], causes[at[1]] if graph else ""
                who = ORACLE if of_truth else seat.method
                about = task.state.frame, who, str(cause), cause_name(cause, names), str(target)
                yield *about, float(values[tuple(at)]), *marks

    def _draw(self) -> None:
        if not self.view.isVisible():
            return
        names, stale, before = self.current.names, self.current.stale, self._shape()
        self._seats = line_up(self.explainer)
        self.panes = {id: self.panes.get(id) or self._new_pane(id, it) for id, it in self._seats.items()}
        chosen, opacity = self.scale.value, self.opacity.value() / 100
        drawable = len(QUICK_METHODS) if self.current.live else 1  # Before the window gets its turn again.
        for id, seat in self._seats.items():
            pane, result, scale = self.panes[id], seat.result, scale_for(seat, chosen)
            if result:
                found = result.marked or (result.finding.explanation, result.finding.score)
                source: tuple = found, self.choices.claim is None, not result.study.footprints
            else:
                source = self.current.study, self._excuse(seat)
            key, drawn = (source, names, scale), self._drawn.get(id, (None, None))
            if (key, opacity) != drawn and (drawable or not result):
                self._drawn[id], drawable = (key, opacity), drawable - bool(result)
                shown = pane.card if key == drawn[0] else self._card(pane, seat, names, scale)
                pane.show_card(shown, scale, opacity)
            elif (key, opacity) != drawn:
                self.context.worker.put_off(self._draw)
            pane.show_state(*self._state(seat, stale))
        self.claims.draw()
        self._show_trial()
        task, frame = self.current.task, None
        if self.current.in_debugger and not (stale or self.current.live):
            frame = self.context.debugger.position.frame + self.context.debugger.console.mid_frame
        self.sheet.show_question(question(task, names, frame) if task else "")
        idle = not self.answers.busy and not self.current.live
        stopped = self.answers.failures.keys() - self.answers.inapplicable or self.answers.problem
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

    def _card(self, pane: Pane, seat: Seat, names: Names, scale: Scale) -> Card:
        if (result := seat.result) is None:
            pane.show_title(seat.title)
            return blank_card(self.current.study, self.current.tracked, self._excuse(seat))
        exhibit = exhibit_of(seat, result, self.choices.protocol, names, self.choices.claim is not None)
        pane.show_title(exhibit.title)
        return card(exhibit, result, names, scale, self.current.source_of)

    def _excuse(self, seat: Seat) -> Verdict:
        own = seat.role == "answer" or seat.method == ORACLE
        if seat.method in self.answers.failures and not own:
            return Verdict("", "It is measured along with a method's answer.")
        if seat.method in self.answers.inapplicable:
            return Verdict("No answer to this task", self.answers.failures[seat.method])
        if seat.method in self.answers.failures:
            return Verdict("No result", self.answers.failures[seat.method], "bad")
        if self.current.live and not (own and seat.method in QUICK_METHODS):
            return Verdict("", "This catches up when the game pauses.")
        return Verdict("", self.answers.problem.text if self.answers.problem else "")

    def _state(self, seat: Seat, stale: bool) -> tuple[str, Tone, bool]:
        method, result, is_answer = seat.method, seat.result, seat.role == "answer"
        if (
            result
            and self.current.live
            and is_answer
            and method in QUICK_METHODS
            and not self.answers.problem
        ):
            return "Live", "good", False
        if result and (stale or result.study is not self.current.study):
            dimmed = self.questions.left_behind or result.study is not self.current.study
            return f"Stale: frame {result.study.task.state.frame:,}", "fair", dimmed
        if result is None and method in self.answers.inapplicable:
            return "Undefined" * is_answer, "plain", False
        if result is None and method in self.answers.failures:
            return "Failed" * (is_answer or method == ORACLE), "bad", False
        if result is None and self.answers.busy and not self.current.live:
            return "Working…" if method == self.answers.working_on else "Waiting", "plain", False
        return "", "plain", False

    def _show_trial(self) -> None:
        task, cause, tried = self.current.task, self.trial.cause, self.trial.attempt
        self._trying.setVisible(cause is not None)
        if task is not None and cause is not None:
            value = int(task.values[cause]) if self.trial.value is None else self.trial.value
            self._value_name.setText(
                f"Try {cause_name(task.causes[cause], self.current.names)} = {value:\u2007>3}"
            )
            with QSignalBlocker(self.value):
                self.value.setRange(0, task.causes[cause].size - 1)
                self.value.setValue(value)
        screen = palette(task.state.tv_format)[tried.screen] if task and tried else None
        for id, seat in self._seats.items():
            if tried and seat.result and seat.result.study is self.current.study:
                verdict = trial_verdict(seat, seat.result, tried, self.current.names)
                self.panes[id].show_trial(verdict, screen if seat.role == "truth" else None)
            else:
                self.panes[id].show_trial(None, None)

    def _new_pane(self, method: str, seat: Seat) -> Pane:
        pane = Pane(seat.title, is_truth=seat.role == "truth")
        self._drawn.pop(method, None)
        pane.cause_dragged.connect(self.trial.nudge)
        pane.screen_view.pixel_clicked.connect(partial(self._ask_at, method))
        pane.screen_view.region_dragged.connect(lambda *box: self.questions.ask(Region(*box)))
        pane.screen_view.pixel_hovered.connect(self._describe_pixel)
        if seat.role == "answer" and method != EXPECTED:
            pane.offer("parameters", "Set its parameters", lambda: edit_parameters(self.context, method))
            pane.offer("close", "Remove", lambda: self.answers.choose(method, False))
        pane.cause_hovered.connect(self._hover)
        pane.cause_clicked.connect(self.current.select_cause)
        pane.cause_double_clicked.connect(self._ask_about)
        return pane

    def _ask_at(self, method: str, x: int, y: int) -> None:
        result = self._seats[method].result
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
