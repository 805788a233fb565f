"""A saliency map of the agent's next decision beside the truth by object, and the test of a hunch."""

import time
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QToolButton

from core.agent.sources import PUBLISHED, list_agents, needs_download
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.rom.rom import is_bundled_file
from resources.games import RALLY
from widgets.common.captions import Banner, Heading, Readout
from widgets.common.choices import Choice
from widgets.common.parts import (
    STRETCH,
    button,
    column,
    fill,
    hint,
    holder,
    label,
    plain_menu_text,
    row,
    tool,
)
from widgets.common.screen_view import ScreenView, link_views
from widgets.explainer.object_table import ObjectTable
from workbench.app.common.autoplay import Autoplay
from workbench.app.common.context import Context
from workbench.app.common.worker import JobProblem, JobSlot
from workbench.app.panels.agent.looks import AgentQuestion, MapLook, TruthLook, look_at_map, look_at_truth
from workbench.app.panels.panel import Panel

_FIRST_METHOD = "perturbation"
_TRUTH_REST = 0.3
"""Seconds between truths in play, which leave the processor to the map."""
_NO_HUNCH = "Have a hunch? Click an object, and test whether the agent uses it."
_NO_AGENT = "An agent is a network that plays. None plays this game yet."
_TRUTH_TIP = (
    "Each object is removed and moved through RAM, the game draws the frame again, and the agent is asked\n"
    "again. The effect is the mean change of the action's log-odds, or of the value."
)


class SaliencyPanel(Panel):
    """The map follows play as fast as it can. The truth takes the latest map's moment whenever it is free."""

    every = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._autoplay = Autoplay.of(context)
        self.map: MapLook | None = None
        self.truth: TruthLook | None = None
        self.chosen = ""
        """The name of the object that the hunch is about."""
        self._asked: AgentQuestion | None = None
        self._truth_of: MapLook | None = None
        self._truth_came = 0.0
        self._looked_for_agent, self._may_open_rally = False, context.has_game
        self._mapping = JobSlot(context.worker, partial(self._fail, 0))
        self._checking = JobSlot(context.worker, partial(self._fail, 1))
        self._build()
        self._autoplay.changed.connect(self._refresh_if_seen)
        self.start_afresh()

    def _build(self) -> None:
        self.player = tool("", "Choose who plays", "down")
        self.player.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.player.setMenu(self._autoplay.menu)
        self.player.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.method = Choice("The method that makes the map", {_FIRST_METHOD: None})
        self.output = Choice("What is explained", {"its action": "action", "its value": "value"})
        self.decision = Readout(Qt.AlignmentFlag.AlignRight)
        for choice in self.method, self.output:
            choice.activated.connect(self._ask_anew)
        self.screens, self._headings = (ScreenView(), ScreenView()), (Heading(), Heading())
        link_views(self.screens)
        for place, screen in enumerate(self.screens):
            screen.pixel_clicked.connect(partial(self._click, place))
        self.screens[1].setToolTip(_TRUTH_TIP)
        self.objects, self.verdict = ObjectTable(), Readout()
        self.objects.pressed.connect(lambda index: self.choose(str(self.objects.rows[index.row()][0])))
        self.objects.row_activated.connect(self._test_row)
        for view in (*self.screens, self.objects):  # Or the panel would scroll rather than shrink them.
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.question, self.answer = Heading(), Banner()
        self.test = button("Test it", "Let it play on without this object, on a new branch", self._test)
        pictures = row(*(column(*pair, gap=2) for pair in zip(self._headings, self.screens, strict=True)))
        controls = row(self.player, self.method, label("on", "muted"), self.output, self.decision)
        parts = controls, pictures, self.verdict, self.objects, row(self.test, self.question), self.answer
        self._pages, self.waiting, autoplay = QStackedWidget(), hint(""), self._autoplay
        self.rally = button("Watch the agent for Rally", "It comes with the install", self._watch_rally)
        self.download = button(
            "Download this game's agent",
            "Sam Greydanus's baby-a3c, 3 MB, under the Apache License 2.0",
            lambda: autoplay.load(self.context.debugger.rom.game.id),
        )
        self.file = button("Open an agent…", "Stable-Baselines3, CleanRL or baby-a3c", autoplay.ask_for_file)
        offers = row(STRETCH, self.rally, self.download, self.file, STRETCH)
        self._pages.addWidget(holder(column(STRETCH, self.waiting, offers, STRETCH)))
        self._pages.addWidget(holder(column(*parts, stretch=(0, 5, 0, 2))))
        fill(self.view, self._pages)

    def start_afresh(self) -> None:
        self._looked_for_agent = False
        self._forget()
        self.choose("")
        self.answer.hide()

    def refresh(self) -> None:
        agent, debugger = self._autoplay.agent, self.context.debugger
        self._pages.setCurrentIndex(agent is not None)
        if agent is None:
            return self._offer_agents()
        self._may_open_rally = False
        self.player.setText(plain_menu_text(f"Agent: {agent.name}"))
        if self._asked and self._asked.agent is not agent:
            self._forget()
            self.answer.hide()
        place = debugger.position, debugger.timeline.branch.version
        question = AgentQuestion(
            agent, *place, self.method.currentText(), self.output.value, self.context.playing
        )
        if question != self._asked and not self._mapping.busy:
            self._asked = question
            try:
                moment = debugger.rom, debugger.console.save(), debugger.agent_memory
            except WorkbenchError as error:
                return self._fail(0, JobProblem(str(error)))
            self._mapping.start("", partial(look_at_map, question, *moment), self._show_map)

    def _refresh_if_seen(self) -> None:
        if self.context.ready and not self.view.visibleRegion().isEmpty():
            self.refresh()

    def _ask_anew(self) -> None:
        self._forget()
        self._refresh_if_seen()

    def _forget(self) -> None:
        self._mapping.stop()
        self._checking.stop()
        self.map = self.truth = self._asked = self._truth_of = None
        for place in 0, 1:
            self._fail(place, JobProblem("Working…"))

    # Getting an agent

    def _offer_agents(self) -> None:
        """One that is at hand plays unasked. A window that is only showing off another game goes to Rally."""
        context, autoplay = self.context, self._autoplay
        debugger = context.debugger
        game, may_open_rally, self._may_open_rally = debugger.rom.game.id, self._may_open_rally, False
        if not self._looked_for_agent:
            self._looked_for_agent = True
            path = debugger.rom.path
            is_demo = (
                context.playing and debugger.autoplay is not None and (not path or is_bundled_file(path))
            )
            at_hand = game in list_agents(game) and not needs_download(game)
            if at_hand and not (debugger.agent_player.record or autoplay.loading.busy):
                return autoplay.load(game)
            if may_open_rally and is_demo and not (context.unsaved or autoplay.loading.busy):
                context.game_requested.emit(RALLY.id)
        loading, notice = autoplay.loading.busy, autoplay.problem or debugger.agent_player.notice
        self.waiting.setText("Loading the agent…" if loading else notice or _NO_AGENT)
        self.download.setVisible(not loading and game in PUBLISHED)
        self.rally.setVisible(not loading)
        self.file.setVisible(not loading)

    def _watch_rally(self) -> None:
        if self.context.debugger.rom.game.id == RALLY.id:
            self._autoplay.load(RALLY.id)
        else:
            self.context.game_requested.emit(RALLY.id)

    # The map and the truth

    def _show_map(self, look: MapLook) -> None:
        self.map, moment = look, look.moment
        self.method.addItems([id for id in look.methods if self.method.findText(id) < 0])
        self._show_picture(0, look, look.title, look.overlay)
        value = float(moment.decision.value)
        said = f"Prefers {moment.action.name}, at {moment.probabilities.max():.0%}"
        self.decision.show_text(said + f" · value {value:.2f}" * bool(np.isfinite(value)))
        self._check()
        context, asked_at = self.context, look.question.position.frame
        if context.ready and (
            not context.playing or context.debugger.position.frame >= asked_at + self.every
        ):
            self._refresh_if_seen()

    def _check(self) -> None:
        resting = self.context.playing and time.monotonic() < self._truth_came + _TRUTH_REST
        if self.map and self.map is not self._truth_of and not (self._checking.busy or resting):
            self._truth_of = self.map
            self._checking.start("", partial(look_at_truth, self.map), self._show_truth)

    def _show_truth(self, look: TruthLook) -> None:
        self.truth, self._truth_came = look, time.monotonic()
        self._show_picture(1, look.map, "The truth by object, from redrawing", look.overlay)
        self.verdict.show_text(look.verdict)
        self.choose(self.chosen)
        self._check()

    def _show_picture(self, place: int, look: MapLook, title: str, overlay: NDArray[np.uint8]) -> None:
        self.screens[place].show_image(look.backdrop, look.moment.replay.start.tv_format)
        self.screens[place].show_overlay(overlay)
        self.screens[place].show_region(look.box_of(self.chosen))
        when = "the next game" if look.frame is None else f"frame {look.frame:,}"
        self._headings[place].show_heading(f"{title} · {when}", "")

    def _fail(self, place: int, problem: JobProblem) -> None:
        """With no map there is no truth beside it either."""
        if not place:
            self._checking.stop()
            self.map = None
            self.decision.show_text("")
        for screen, heading in zip(self.screens[place:], self._headings[place:], strict=True):
            screen.hint = problem.text if screen is self.screens[place] else ""
            screen.show_image(None)
            heading.show_heading("", "")
        self.truth = None
        self.verdict.show_text("")
        self.choose(self.chosen)

    # The hunch

    @property
    def _on_show(self) -> tuple[MapLook | None, MapLook | None]:
        """The moment in each picture."""
        return self.map, self.truth.map if self.truth else None

    def _click(self, place: int, x: int, y: int) -> None:
        if look := self._on_show[place]:
            self.choose(look.object_near(x, y))

    def choose(self, name: str) -> None:
        self.chosen, rows = name, self.truth.rows if self.truth else []
        self.objects.show_objects(rows, name)
        for screen, look in zip(self.screens, self._on_show, strict=True):
            screen.show_region(look.box_of(name) if look else None)
        cell = next((f" ({each.cell})" for each in rows if each.name == name and each.cell), "")
        self.question.show_heading(f"Does it use the {name}{cell}?" if name else _NO_HUNCH, "")
        self.test.setEnabled(bool(name))

    def _test_row(self, place: int) -> None:
        self.choose(str(self.objects.rows[place][0]))
        self._test()

    def _test(self) -> None:
        self.context.attempted.emit()
        self.context.set_playing(False)
        self.context.borrow("Testing the hunch", partial(_play_hunch, self.chosen), self._show_answer)

    def _show_answer(self, text: str) -> None:
        context = self.context
        watch, compare = partial(context.set_playing, True), context.actions["compare"].trigger
        self.answer.show_notice(
            f"{text} That run is this branch; the maps show its real pictures.",
            {"Watch": watch, "Compare": compare},
        )
        context.changed.emit()


def _play_hunch(name: str, debugger: Debugger, progress: Progress) -> str:
    from workbench.agent_hunches import play_hunch

    return str(play_hunch(debugger, name, progress=progress))
