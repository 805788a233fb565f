"""The live screen, which is also where the keyboard plays."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from core.vcs.console.objects import OBJECT_NAMES, OBJECT_TITLES
from resources.palettes import palette
from widgets.common.captions import Legend, Readout
from widgets.common.parts import action_button, fill, row
from widgets.debugger.marked_screen import MarkedScreen
from workbench.app.common.context import Context
from workbench.app.panels.debugger.beam_writes import BeamWrites
from workbench.app.panels.debugger.pointing import offer_at_pixel
from workbench.app.panels.panel import Panel

_WELCOME = "Choose a game with Ctrl+G, or drop a ROM or a session here."
_OBJECT_COLOURS = ("#e8553f", "#f0d848", "#f5a04a", "#3fbf8f", "#ffffff", "#4a7fdc", "#14161c")
_OBJECT_RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in _OBJECT_COLOURS], np.uint8)


class ScreenPanel(Panel):
    every = 1
    needs_game = False  # It says why there is no picture, and keeps the keyboard while the console is busy.

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.screen, self.caption = MarkedScreen(_WELCOME), Readout()
        self.writes = BeamWrites(context, self.screen)
        self._legend, self._pointer, self._doing = Legend(), (-1, -1), _WELCOME
        self._legend.show_entries(dict(zip(OBJECT_NAMES, _OBJECT_COLOURS, strict=True)))
        self._legend.hide()
        actions = context.actions
        self.objects = actions["objects"]
        views = action_button(actions["beam_writes"]), action_button(actions["objects"], True)
        fill(self.view, self.screen, self._legend, self.writes.view, row(self.caption, *views))
        self.view.setFocusProxy(self.screen)
        context.controls.follow_mouse(self.screen)
        self.screen.pixel_hovered.connect(self._point_at)
        self.screen.menu_requested.connect(partial(offer_at_pixel, context, self.screen))
        actions.bind("objects", lambda _: context.changed.emit())
        actions.bind("zoom_in", lambda: self.screen.zoom_by(1.5))
        actions.bind("zoom_out", lambda: self.screen.zoom_by(1 / 1.5))
        actions.bind("zoom_fit", self._fit)
        context.playing_changed.connect(self._take_keyboard)
        context.compiling.connect(self._show_hint)
        context.worker.changed.connect(self._say_if_opening)

    def start_afresh(self) -> None:
        self._pointer = (-1, -1)
        self.screen.show_image(None)
        self.caption.show_text("")
        self._show_hint(
            "This session's ROM was not found. Put the same build beside the session, and reopen it."
        )
        self._fit()

    def refresh(self) -> None:
        if not self.context.ready:
            return
        debugger, by_object = self.context.debugger, self.context.actions["objects"].isChecked()
        tv_format = debugger.console.tv_format
        colours = _OBJECT_RGB if by_object else palette(tv_format)
        indices = debugger.objects if by_object else debugger.screen
        self.screen.show_image(colours.take(indices, axis=0), tv_format)
        self.screen.show_beam(debugger.beam[2:] if debugger.position.instruction else None)
        self._legend.setVisible(by_object)
        self.writes.refresh()
        self.caption.show_text(self._describe())

    def _describe(self) -> str:
        debugger, (x, y) = self.context.debugger, self._pointer
        console = debugger.console
        if x >= 0 and not self.context.playing:
            drawn_by = OBJECT_TITLES[debugger.objects[y, x]]
            return f"x {x}, y {y} · colour ${debugger.screen[y, x]:02X} · {drawn_by}"
        if debugger.position.instruction:
            beam = debugger.beam
            return (
                f"Scanline {beam.scanline} · cycle {beam.cycle} · clock {beam.clock} · x {beam.x}, y {beam.y}"
            )
        facts = (
            [f"Score {console.score:,}"] if debugger.rom.game.rules or debugger.rom.game.keeps_score else []
        )
        if console.game_over:
            facts.append("game over: Ctrl+N starts again")
        elif self.context.playing:
            facts.append(
                self.context.controls.describe() if self.screen.hasFocus() else "click the screen to play"
            )
        return " · ".join(facts)

    def _point_at(self, x: int, y: int) -> None:
        self._pointer = (x, y)
        if self.context.ready:
            self.caption.show_text(self._describe())

    def _fit(self) -> None:
        self.screen.show_view(1, QPointF(0.5, 0.5))

    def _take_keyboard(self, playing: bool) -> None:
        if playing:
            self.screen.setFocus()

    def _say_if_opening(self) -> None:
        if self.context.session is None:
            titles = (f"{job.title}…" for job in self.context.worker.jobs if job.title and not job.cancelled)
            if (doing := next(titles, _WELCOME)) != self._doing:  # Or it would wipe out news of compiling.
                self._doing = doing
                self._show_hint(doing)

    def _show_hint(self, text: str) -> None:
        self.screen.hint = text
        self.screen.update()
