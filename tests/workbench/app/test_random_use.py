"""Seeded random use of the debugger's actions and panels. pytest-qt fails a test if any slot raises."""

import os
from random import Random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from workbench.app.commands import MENUS
from workbench.app.workspaces import WORKSPACES

ROUNDS = int(os.environ.get("RANDOM_USE_ROUNDS", "150"))
DEBUGGER_MENUS = ("&Edit", "&Run", "&Timeline", "&Console", "&View")
ASK_OR_ARE_SLOW = {"seed", "dark"}
TEXTS = ["", "0", "FF", "$B1", "49", "F000", "FFFF", "80", "GRP0", "-1", "a == 1", "<b>", "99999999999"]


def test_random_use_raises_nothing_and_leaves_the_views_equal_to_the_machine(user, qtbot):
    random, context, panels = Random(0), user.context, user.panels
    groups = [group for menu in DEBUGGER_MENUS for group in MENUS[menu]]
    ids = [command.id for group in groups for command in group if command.id not in ASK_OR_ARE_SLOW]
    panel_ids = [id for column in WORKSPACES["Debug"] for tabs in column.stacks for id in tabs.split()]
    clickable = [user.grid, user.window.transport.bar, panels["disassembly"].code, panels["screen"].screen]
    clickable += [panels[id].table.viewport() for id in ("search", "events", "breakpoints", "writes")]
    clickable += [panels["search"].start, panels["search"].tests["changed"], panels["plots"].plot.viewport()]
    fields = [panels["ram"].inspector.value, panels["ram"].inspector.name, panels["disassembly"].place]
    fields += [panels["breakpoints"].place, panels["writes"].only, panels["search"].value]
    fields += panels["cpu"].form.fields.values()

    def click():
        widget = random.choice([widget for widget in clickable if widget.isVisible()] or clickable[1:2])
        at = QPoint(random.randrange(widget.width()), random.randrange(min(widget.height(), 120)))
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at)

    def type_something():
        if shown := [field for field in fields if field.isVisible()]:
            user.enter(random.choice(shown), random.choice(TEXTS))

    deeds = {
        lambda: context.actions[random.choice(ids)].trigger(): 50,
        click: 20,
        type_something: 12,
        lambda: context.show_panel(random.choice(panel_ids)): 12,
        lambda: panels["disassembly"].code.scrolled.emit(random.choice([-300, -1, 1, 300])): 3,
        lambda: context.workspace_requested.emit(random.choice(["Debug", "Compare", "Compact"])): 2,
        lambda: user.open(random.choice(["ms_pacman", "montezuma_revenge", "air_raid", "pitfall2"])): 1,
    }
    for deed in random.choices(list(deeds), list(deeds.values()), k=ROUNDS):
        deed()
        QApplication.processEvents()
    context.set_playing(False)
    user.settle()
    user.show("ram")
    assert user.grid.values == user.debugger.ram.tolist()
