"""A seeded user who does anything that the window offers, in its dialogs too."""

import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QSlider,
    QSpinBox,
    QTabBar,
    QToolButton,
    QWidget,
)

from core.agent.sources import list_agents
from core.chip.demos import DEMOS
from core.study.claims import CLAIMS
from core.vcs.rom.rom import load_rom
from resources.examples import example_file
from resources.games import CONTROLLERS
from tests.core.vcs.test_schemes import CASES, image_of
from tests.support.netlists import FOLDER
from widgets.chip.die_view import DieView
from widgets.chip.waveforms import WaveformView
from widgets.common.screen_view import ScreenView
from widgets.debugger.agent_track import AgentTrack
from widgets.debugger.byte_views import ByteView
from widgets.debugger.code_view import CodeView
from widgets.debugger.patch_dialog import PatchDialog
from widgets.debugger.ram_grid import RamGrid
from widgets.debugger.source_view import SourceView
from widgets.explainer.causes import CauseRows, CauseView
from widgets.explainer.deciders import Deciders
from widgets.explainer.pane_text import VerdictView
from widgets.scoring.run_dialog import RunDialog
from widgets.shell.keys_dialog import KeyButton
from widgets.tracing.diagram import Diagram
from widgets.tracing.matrices import Matrices
from workbench.app.common.commands import COMMANDS
from workbench.app.explainer.explainer import Explainer
from workbench.app.explainer.inquiry import Inquiry
from workbench.app.shell.layout import WORKSPACES
from workbench.app.shell.window import Window
from workbench.comparison.fairness import OWN
from workbench.registry import list_methods

GAMES = ("pong", "breakout", "seaquest", "ms_pacman", "montezuma_revenge", "air_raid", "pitfall2", "rally")
GAMES += ("combat", "warlords")
TEXTS = ("", "0", "7", "FF", "$B1", "49", "F000", "FFFF", "GRP0", "-1", "a == 1", "<b>&x $y$", "99999999999")
TEXTS += ("hits == 2", "[$80+x], bank", "PF*")
PATCHES = {"assemble": ("nop", "lda #7", "inc $B1 \\ nop", "jmp"), "edit_bytes": ("EA", "A9 00", "02", "zz")}
STATEMENTS = ("debugger.run(300)", "debugger.poke(49, 7)", "debugger.", "1 / 0", "exit()", "input()")
PLUGIN = """import workbench as wb
@wb.method("mine", access=wb.Access.NONE)
def mine(subject):
    return list(range(len(subject.causes)))
"""
_VIEWS = (
    ScreenView,
    RamGrid,
    ByteView,
    CodeView,
    SourceView,
    CauseView,
    VerdictView,
    Diagram,
    Matrices,
    Deciders,
    DieView,
    AgentTrack,
    WaveformView,
)
_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Space, Qt.Key.Key_Return)
_GAME_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_A, Qt.Key.Key_F, Qt.Key.Key_X, Qt.Key.Key_5)
_STEPS = ("frame", "scanline", "instruction", "step_over", "step_out", "line", "line_over")
_LEFT, _PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
W = TypeVar("W", bound=QWidget)


class Monkey:
    """It writes only in `folder`. Without `costly` it starts no batch run and picks only cheap methods."""

    def __init__(self, folder: Path, seed: int, costly: bool = True) -> None:
        self.folder, self.random, self._costly = folder, Random(seed), costly
        self.counts: Counter[str] = Counter()
        self.on_new_window: Callable[[Window], object] = lambda _: None
        self.window: Window = None  # type: ignore[assignment]
        self._depth = 0
        (folder / "mine.py").write_text(PLUGIN)
        self._deeds = {
            "play or pause": (8, lambda: self._trigger("run")),
            "step": (6, lambda: self._trigger(*_STEPS)),
            "hold a key": (3, self._hold_a_key),
            "rewind": (8, self._rewind),
            "edit": (8, self._edit),
            "explain": (6, self._explain),
            "click an event": (2, self._click_an_event),
            "work on the chip": (6, self._work_on_the_chip),
            "watch an agent": (5, self._watch_an_agent),
            "cancel": (4, lambda: self.window.status.cancel.click()),
            "switch game": (2, lambda: self.window.documents.open(self.random.choice(GAMES))),
            "open a variation": (1, self._open_a_variation),
            "open a scheme": (1, self._open_a_scheme),
            "rebuild": (2 if shutil.which("dasm") else 0, self._rebuild),
            "turn the paddle": (1, self._move_over_the_screen),
            "patch": (3, self._patch),
            "draw": (2, self._draw),
            "annotate": (2, self._annotate),
            "break": (2, self._set_a_breakpoint),
            "try a cause": (2, self._try_a_cause),
            "export": (2, self._export),
            "save": (2, lambda: self._trigger("save", "save_as")),
            "open": (1, lambda: self._trigger("open")),
            "close": (1, self._close_while_working),
            "workspace": (6, lambda: self.window.workspaces.switch_to(self.random.choice([*WORKSPACES]))),
            "panel": (4, self._show_panel),
            "command": (12, lambda: self._trigger(*(each.id for each in COMMANDS if each.id != "quit"))),
            "point": (16, lambda: self._point(self.window)),
            "ask about a pixel": (3, self._right_click_the_screen),
            "control": (10, lambda: self._work_a_control(self.window)),
            "prompt": (2, self._use_the_prompt),
            "type": (6, lambda: self._type(self.window)),
        }

    @property
    def at_ease(self) -> bool:
        """Whether no dialog is open."""
        return not (self._depth or QApplication.activeModalWidget() or QApplication.activePopupWidget())

    def act(self) -> None:
        """An action that opens a dialog may not return until later calls have answered that."""
        kind, deed = self._choose()
        self.counts[kind] += 1
        self._depth += 1
        try:
            deed()
        finally:
            self._depth -= 1

    def _choose(self) -> tuple[str, Callable[[], object]]:
        if dialog := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            return "answer a dialog", lambda: self._answer(dialog)
        if self._depth:
            return "wait", lambda: None
        if self.window is None or not self.window.isVisible():
            return "new window", self._new_window
        (kind,) = self.random.choices([*self._deeds], [weight for weight, _ in self._deeds.values()])
        return kind, self._deeds[kind][1]

    def _new_window(self) -> None:
        if self.window:
            self.window.deleteLater()
            QApplication.sendPostedEvents(self.window, QEvent.Type.DeferredDelete)
        self.window = Window(QSettings(str(self.folder / "window.ini"), QSettings.Format.IniFormat))
        self.on_new_window(self.window)
        self.window.show()
        self.window.documents.open_last_game()

    def _trigger(self, *ids: str) -> None:
        self.window.context.actions[self.random.choice(ids)].trigger()

    def _open_a_variation(self) -> None:
        choose, game = self.random.choice, load_rom(self.random.choice(GAMES)).game
        self.window.documents.open(
            game.id,
            mode=choose(game.modes or [None]),
            difficulty=choose(game.difficulties or [None]),
            controller=choose([None, *CONTROLLERS]),
            tv_format=choose((None, "PAL")),
            power_on=self.random.random() < 0.3,
        )

    def _open_a_scheme(self) -> None:
        scheme = self.random.choice([*CASES])
        (rom := self.folder / f"{scheme}.bin").write_bytes(image_of(CASES[scheme]))
        self.window.documents.open(str(rom), scheme=scheme.split()[0])

    def _rebuild(self) -> None:
        """Our own source, with another number of scanlines. The window reloads it if it is open."""
        source = example_file("jitter.asm").read_text(encoding="utf-8")
        source = source.replace("SKIP_LINES 29", f"SKIP_LINES {self.random.randint(27, 31)}")
        (self.folder / "jitter.asm").write_text(source, encoding="utf-8")
        command = ["dasm", "jitter.asm", "-f3", "-ojitter.bin", "-ljitter.lst"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        if "jitter" not in self.window.documents.title and self.random.random() < 0.5:
            self.window.documents.open(str(self.folder / "jitter.bin"))
        elif self.random.random() < 0.5:
            self._trigger("reload")

    def _move_over_the_screen(self) -> None:
        QTest.mouseMove(screen := self.window.panels["screen"].screen, self._spot(screen))

    def _bring_up(self, id: str) -> Any:
        self.window.context.show_panel(id)
        return self.window.panels[id]

    def _select_a_line(self) -> None:
        self._click(self._bring_up("disassembly").view.findChild(CodeView))

    def _patch(self) -> None:
        self._select_a_line()
        self._trigger(command := self.random.choice([*PATCHES]))
        if isinstance(dialog := QApplication.activeModalWidget(), PatchDialog):
            dialog.field.setText(self.random.choice(PATCHES[command]))
            dialog.patch.click()

    def _draw(self) -> None:
        panel = self._bring_up("rom")
        panel.mode.setCurrentIndex(1)
        self._drag(panel.bitmaps.viewport())

    def _annotate(self) -> None:
        self._select_a_line()
        self._trigger("label", "comment")
        if isinstance(field := self.window.focusWidget(), QLineEdit):
            self._enter(field, self.random.choice(("Loop", "Draw", *TEXTS)))

    def _set_a_breakpoint(self) -> None:
        panel, choose = self._bring_up("breakpoints"), self.random.choice
        panel.kind.setCurrentIndex(self.random.randrange(panel.kind.count()))
        panel.place.setText(choose(("$B1", "GRP0", "F000", "Loop", "jitter.asm:66")))
        panel.logged.setText(choose(("", "x, [$80+x]")))
        self._enter(panel.condition, choose(("", "hits == 2", "word[$80] > 9 and bank == 0", "COLUBK != 0")))

    def _try_a_cause(self) -> None:
        if rows := self._one(self._bring_up("comparison").view, CauseRows):
            self._drag(rows)

    def _export(self) -> None:
        """From the menus of the panels on show, which hold the GIF and the leaderboard's files."""
        buttons = [it for it in self.window.findChildren(QToolButton) if it.isVisible() and it.isEnabled()]
        if menus := [it.menu() for it in buttons if it.menu() and "Export" in it.text() + it.toolTip()]:
            self.random.choice(self.random.choice(menus).actions()).trigger()
        else:
            self._trigger("export_sound", "export_source", "export_symbols", "save_rom", "save_ips")

    def _use_the_prompt(self) -> None:
        self._trigger("prompt")
        field = self.window.panels["prompt"].field
        field.setPlainText(self.random.choice(STATEMENTS))
        QTest.keyClick(field, self.random.choice((Qt.Key.Key_Return, Qt.Key.Key_Return, Qt.Key.Key_Tab)))

    def _hold_a_key(self) -> None:
        move = self.random.choice((QTest.keyPress, QTest.keyRelease))
        move(self.window.panels["screen"].screen, self.random.choice(_GAME_KEYS))

    def _right_click_the_screen(self) -> None:
        screen = self.window.panels["screen"].screen
        QTest.mouseClick(screen, Qt.MouseButton.RightButton, _PLAIN, self._spot(screen))

    def _rewind(self) -> None:
        if self.random.random() < 0.5:
            self._click(self.window.transport.bar)
        else:
            self._trigger("rewind", "unwind", "frame_back", "instruction_back", "undo", "redo")

    def _click_an_event(self) -> None:
        if events := Inquiry.of(self.window.context).events:
            bar = self.window.transport.bar
            QTest.mouseClick(bar, _LEFT, _PLAIN, QPoint(round(bar.x_of(self.random.choice(events).frame)), 5))

    def _edit(self) -> None:
        self.window.context.select_cell(cell := self.random.randrange(128))
        if self.random.random() < 0.6:
            self.window.panels["ram"].grid.cell_typed.emit(cell, f"#{self.random.randrange(256)}")
        else:
            self._trigger("clamp", "plot", "bookmark")

    def _explain(self) -> None:
        ids = [each.id for each in list_methods()] if self._costly else ["occlusion", "random", "magnitude"]
        explainer = Explainer.of(self.window.context)
        explainer.choices.claim = self.random.choice([None, OWN, *CLAIMS])
        explainer.answers.set_methods(self.random.sample(ids, 2))
        self._trigger("explain", "explain_cell")

    def _watch_an_agent(self) -> None:
        context, choice = self.window.context, self.random.choice
        if not (self._costly and context.ready):  # It would import torch.
            return None
        if context.debugger.rom.game.id != "rally":
            return self.window.documents.open("rally")
        self.window.workspaces.switch_to("Agent")
        panel, deeds = (
            self.window.panels["saliency"],
            [lambda: self.window.autoplay.load(choice(list_agents("rally")))],
        )
        if panel.map:
            deeds += [lambda: (self._click(choice(panel.screens)), panel.test.click())] * 3
            deeds += [lambda: self._work_a_control(panel.view)] * 3
        choice(deeds)()

    def _work_on_the_chip(self) -> None:
        """On the 6502 too, where a copy of its netlist is at hand."""
        panels, choice = self.window.panels, self.random.choice
        self.window.workspaces.switch_to("Chip")
        die, bench = panels["die"], panels["die"].bench
        if (netlist := bench.netlist) is None or self.random.random() < 0.1:
            return bench.choose(
                choice([*DEMOS, *["6502"] * 3 * (self._costly and FOLDER.is_dir())]), str(FOLDER)
            )
        transistor = self.random.randrange(len(netlist.gates))
        deeds = {
            "die": choice((die.run, die.half_step, die.instruction, die.frame, die.restart)).click,
            "lesions": lambda: bench.toggle_lesion(transistor, choice(("off", "on"))),
            "nodes": lambda: self._enter(panels["nodes"].query, choice([*netlist.names])),
            "chip_maps": lambda: panels["chip_maps"].explain.click(),
            "disassembly": lambda: panels["disassembly"].on_the_die.trigger(),
        }
        self.window.context.show_panel(id := choice([*deeds]))
        if self.window.context.ready or id != "disassembly":
            deeds[id]()

    def _close_while_working(self) -> None:
        self._explain()
        QApplication.processEvents()
        self.window.close()

    def _show_panel(self) -> None:
        docks = self.window.workspaces.docks
        ids = [id for id, dock in docks.items() if not dock.isHidden() or self.random.random() < 0.1]
        self.window.context.show_panel(self.random.choice(ids or [*docks]))

    def _one(self, within: QWidget, *kinds: type[W]) -> W | None:
        """One of the widgets that can be seen and used."""
        found = [each for kind in kinds for each in within.findChildren(kind) if each.isEnabled()]
        found = [each for each in found if not each.visibleRegion().isEmpty()]
        found = [each for each in found if each.objectName() != "download"]  # It would reach the internet.
        return self.random.choice(found) if found else None

    def _spot(self, widget: QWidget) -> QPoint:
        return QPoint(
            self.random.randint(1, max(widget.width(), 1)), self.random.randint(1, widget.height() or 1)
        )

    def _click(self, widget: QWidget) -> None:
        QTest.mouseClick(widget, _LEFT, _PLAIN, self._spot(widget))

    def _drag(self, widget: QWidget) -> None:
        QTest.mousePress(widget, _LEFT, _PLAIN, self._spot(widget))
        QTest.mouseMove(widget, end := self._spot(widget))
        QTest.mouseRelease(widget, _LEFT, _PLAIN, end)

    def _point(self, within: QWidget) -> None:
        if (view := self._one(within, *_VIEWS, QAbstractItemView, QGraphicsView)) is None:
            return
        target = view.viewport() if isinstance(view, QAbstractScrollArea) else view
        gesture = self.random.choice(("click", "click", "double click", "drag", "key", "wheel", "menu"))
        if gesture == "click":
            self._click(target)
        elif gesture == "double click":
            QTest.mouseClick(target, _LEFT, _PLAIN, spot := self._spot(target))
            QTest.mouseDClick(target, _LEFT, _PLAIN, spot)
            QTest.mouseRelease(target, _LEFT, _PLAIN, spot)
        elif gesture == "drag":
            self._drag(target)
        elif gesture == "wheel":
            at, turn = QPointF(self._spot(target)), QPoint(0, self.random.choice((-360, -120, 120)))
            still = Qt.MouseButton.NoButton, _PLAIN, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(target, QWheelEvent(at, at, QPoint(), turn, *still))
        elif gesture == "menu":
            spot = self._spot(target)
            QApplication.sendEvent(target, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, spot))
        else:
            QTest.keyClick(view, self.random.choice(_KEYS))

    def _work_a_control(self, within: QWidget) -> None:
        control = self._one(within, QAbstractButton, QComboBox, QSpinBox, QSlider, QTabBar)
        if isinstance(control, QComboBox) and control.count():
            control.setCurrentIndex(place := self.random.randrange(control.count()))
            control.activated.emit(place)
        elif isinstance(control, QSpinBox):
            control.setValue(self.random.randint(1, 20))
        elif isinstance(control, QSlider | QTabBar):
            self._click(control)
        elif isinstance(control, KeyButton):
            control.click()
            QTest.keyClick(control, self.random.choice(_GAME_KEYS))
        elif isinstance(control, QAbstractButton) and (self._costly or not self._runs_units(control)):
            control.click()

    def _runs_units(self, button: QAbstractButton) -> bool:
        dock = self.window.panels.docks["units"]
        return dock.isAncestorOf(button) and button is dock.panel().run

    def _type(self, within: QWidget) -> None:
        if field := self._one(within, QLineEdit):
            self._enter(field, self.random.choice(TEXTS))

    def _enter(self, field: QLineEdit, text: str) -> None:
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def _answer(self, dialog: QWidget) -> None:
        willing = self.random.random() < 0.8
        if isinstance(dialog, QFileDialog) and willing:
            self._choose_a_file(dialog)
        elif isinstance(dialog, RunDialog) and willing and self._costly:
            dialog.methods.setText("random")
            dialog.folder.setText(str(self.folder / "results"))
            dialog.start.click()
        elif isinstance(dialog, QMenu) and dialog.actions():
            dialog.setActiveAction(self.random.choice(dialog.actions()))
            QTest.keyClick(dialog, Qt.Key.Key_Return if willing else Qt.Key.Key_Escape)
        elif isinstance(dialog, QFileDialog | RunDialog) or not isinstance(dialog, QDialog):
            dialog.close()
        else:
            self.random.choice((self._type, self._point, *[self._work_a_control] * 6))(dialog)

    def _choose_a_file(self, dialog: QFileDialog) -> None:
        """One of the right kind if there is any, and otherwise one that will be refused."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            name = str(self.random.randrange(3))
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            name = "results" if (self.folder / "results").exists() else "."
        else:
            fitting = [
                it.name for it in self.folder.glob("*.*") if f"*{it.suffix}" in dialog.nameFilters()[0]
            ]
            name = self.random.choice(sorted(fitting) or ["window.ini"])
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        dialog.accept()
