"""What a right click on the screen offers."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from workbench.app.common.context import Context


def offer_at_pixel(context: Context, screen: QWidget, x: int, y: int, point: QPoint) -> None:
    """It pauses, so that what was pointed at stays there."""
    if context.ready:
        context.set_playing(False)
        menu = QMenu(screen)
        menu.addAction("Why this pixel?", lambda: context.show_why(x, y))
        menu.addAction("Redraw this sprite", lambda: find_sprite(context, x, y))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)


def find_sprite(context: Context, x: int, y: int) -> None:
    context.attempted.emit()
    context.borrow("Finding the sprite", lambda it, _: it.find_sprite(x, y), context.show_sprite)
