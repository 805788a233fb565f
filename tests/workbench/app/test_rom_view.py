"""The ROM view, redrawing a sprite, tracing a pixel and cartridge RAM, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from widgets.debugger.patch_dialog import PatchDialog

LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier
ALIEN = 25, 31


@pytest.fixture
def hacker(new_user):
    (user := new_user()).open("space_invaders")
    user.play(200)
    return user


def choose_at(user, x, y, text):
    screen = user.panels["screen"].screen
    user.qtbot.mouseClick(screen, RIGHT, PLAIN, screen.to_widget(x + 0.5, y + 0.5).toPoint())
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text().startswith(text)).trigger()
    menu.close()
    user.settle()
    QApplication.processEvents()


def stroke(user, view, start, end):
    user.qtbot.mousePress(view.viewport(), LEFT, PLAIN, view.pixel_rect(*start).center())
    user.qtbot.mouseRelease(view.viewport(), LEFT, PLAIN, view.pixel_rect(*end).center())


def test_a_sprite_is_found_from_the_screen_and_drawn_on(hacker):
    (x, y), debugger, panel = ALIEN, hacker.debugger, hacker.panels["rom"]
    choose_at(hacker, x, y, "Redraw")
    assert "stored upside down" in panel.facts.text
    before = debugger.screen
    stroke(hacker, panel.editor, (0, 1), (0, 7))
    assert (debugger.objects[y, x : x + 8] == 0).all()
    once = debugger.screen
    stroke(hacker, panel.editor, (0, 2), (9, 2))
    assert not (debugger.objects[y : y + 10, x + 2] == 0).any()
    assert (len(debugger.timeline.branches), panel.editor.page.marked[0]) == (2, True)
    for screen in (once, before):
        hacker.trigger("undo")
        assert np.array_equal(debugger.screen, screen)
    assert not any(panel.editor.page.marked)


def test_a_right_drag_pans_and_offers_nothing(hacker):
    screen = hacker.panels["screen"].screen
    hacker.qtbot.mousePress(screen, RIGHT, PLAIN, screen.rect().center())
    hacker.qtbot.mouseRelease(screen, RIGHT, PLAIN, screen.rect().center() + QPoint(40, 0))
    assert QApplication.activePopupWidget() is None


def test_bytes_are_typed_over_and_drawn_in_any_bank(new_user):
    (user := new_user()).open("ms_pacman")
    user.play(10)
    panel, debugger = user.show("rom"), user.debugger
    panel.banks.setCurrentIndex(1)
    user.enter(panel.place, "F800")
    user.qtbot.keyClicks(panel.hex, "a5Z3c7")
    assert debugger.rom.image[0x1800:0x1803] == b"\xa5\x3c" + debugger.rom.original.image[0x1802:0x1803]
    assert panel.hex.page.marked[0x7FF:0x803] == [False, True, True, False]
    panel.mode.setCurrentIndex(1)
    panel.flip.setChecked(True)
    QApplication.processEvents()
    stroke(user, panel.bitmaps, (0x800, 1), (0x801, 1))
    assert (debugger.rom.image[0x1800:0x1802], len(debugger.timeline.branches)) == (b"\xe5\x7c", 2)


def test_why_leads_to_a_patch_that_shows_at_once(hacker):
    (x, y), panel = ALIEN, hacker.panels["pixel"]
    choose_at(hacker, x, y, "Why")
    tree, model = panel.tree, panel.tree.model()
    colour = tree.sections[0]
    assert colour.title.startswith("colour: COLUP0")
    assert [section.open for section in tree.sections[:3]] == [True, True, False]
    at = model.index(len(colour.rows) - 1, 2, model.index(0, 0))
    tree.scrollTo(at)
    hacker.click(tree.viewport(), tree.visualRect(at).center())
    hacker.enter(hacker.window.findChild(PatchDialog).field, "44")
    assert hacker.debugger.screen[y, x] == 0x44
    hacker.click(panel.again)
    assert "colour $44" in panel.heading.text
    hacker.click(panel.redraw)
    assert panel.why.sources["shape"] == hacker.panels["rom"].sprite.offsets[0]


def test_cartridge_ram_is_shown_and_poked(user):
    part = user.panels["ram"].cartridge
    assert not part.choice.isVisible()
    user.open("elevator_action")
    part.choice.setCurrentIndex(1)
    QApplication.processEvents()
    user.click(part.view.viewport(), part.view.byte_rect(5).center())
    user.qtbot.keyClicks(part.view, "7b")
    assert user.debugger.console.cartridge_ram[5] == part.view.page.data[5] == 0x7B
    assert (part.view.page.addresses[5], user.grid.isVisible()) == (0xF085, False)
    user.open("pong")
    assert user.grid.isVisible()
