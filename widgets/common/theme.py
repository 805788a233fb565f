"""Colours, fonts and icons. Views read `theme()` as they paint, so a change of theme needs no wiring."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from string import Template

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget
from shiboken6 import isValid

import resources

_RESOURCES = Path(resources.__file__).parent
_MONO_FAMILIES = ["SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono"]
_WIDGETS_A_TURN, _PAINTING_MS = 50, 100


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    panel: str
    raised: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    changed: str
    clamp: str
    danger: str
    series: tuple[str, ...]
    """For lines that must be told apart."""


# fmt: off
DARK = Theme(
    name="dark", window="#121419", panel="#1b1e25", raised="#242832", hover="#2c313d", border="#333947",
    text="#dfe3ea", muted="#99a1b0", faint="#6b7384", accent="#5b8ff9", on_accent="#0d1220",
    selection="#283a5e", changed="#f2b24c", clamp="#b996ff", danger="#ff7373",
    series=("#6ea2ff", "#f2b24c", "#4cc9a0", "#f08fc0", "#b996ff", "#7fd6ef"),
)
LIGHT = Theme(
    name="light", window="#e9ebf0", panel="#ffffff", raised="#f3f4f7", hover="#dfe3ea", border="#d3d7df",
    text="#1d2330", muted="#5a6373", faint="#8b93a3", accent="#2f66dc", on_accent="#ffffff",
    selection="#d6e3fd", changed="#c27400", clamp="#7a45d6", danger="#cf2f3a",
    series=("#2f66dc", "#c27400", "#0b8a66", "#c2408a", "#7a45d6", "#1591b3"),
)
# fmt: on
THEMES = {each.name: each for each in (DARK, LIGHT)}
_current = DARK


def theme() -> Theme:
    return _current


def apply_theme(chosen: Theme) -> None:
    """Restyle the whole application: what is in sight first, over the next few turns of the event loop."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    template = Template((_RESOURCES / "window.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(chosen), icons=(_RESOURCES / "icons").as_posix())
    if sheet == app.styleSheet():
        return
    _current, is_first = chosen, not app.styleSheet()
    if is_first:
        app.setStyle("Fusion")
    app.setPalette(_palette(chosen))
    app.style().unpolish(app)  # Qt forgets which widgets it has styled, or it would restyle them all now.
    app.setStyleSheet(sheet)
    if not is_first:
        _restyle_all()


def _restyle_all() -> None:
    """The windows are not painted until all that is in sight has the new theme."""
    in_sight = dict.fromkeys(_visible(QApplication.topLevelWidgets()))
    windows = [widget for widget in in_sight if widget.isWindow()]

    def paint() -> None:
        for window in filter(isValid, windows):
            window.setUpdatesEnabled(True)
        QTimer.singleShot(
            _PAINTING_MS,
            lambda: _restyle_in_turns([it for it in QApplication.allWidgets() if it not in in_sight]),
        )

    for window in windows:
        window.setUpdatesEnabled(False)
    QTimer.singleShot(1, partial(_restyle_in_turns, list(in_sight), paint))


def _visible(objects: Iterable[QObject]) -> Iterator[QWidget]:
    for each in objects:
        if isinstance(each, QWidget) and each.isVisible():
            yield each
            yield from _visible(each.children())


def _restyle_in_turns(widgets: list[QWidget], then: Callable[[], None] = lambda: None) -> None:
    for widget in widgets[:_WIDGETS_A_TURN]:
        _restyle(widget)
    rest = widgets[_WIDGETS_A_TURN:]
    QTimer.singleShot(1, partial(_restyle_in_turns, rest, then) if rest else then)


def _restyle(widget: QWidget) -> None:
    if isValid(widget):  # It may have been deleted meanwhile.
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))
        for target in (widget, *widget.actions()):
            if isinstance(target, QAction | QAbstractButton) and (name := target.property("icon_name")):
                target.setIcon(icon(name))


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def series_colour(place: int) -> str:
    return _current.series[place % len(_current.series)]


def mono_font() -> QFont:
    """For numbers that line up, at the size of the other text."""
    font = QApplication.font()
    fallback = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font.setFamilies([*_MONO_FAMILIES, fallback])
    return font


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.86)
    return font


def bold(font: QFont) -> QFont:
    heavy = QFont(font)
    heavy.setBold(True)
    return heavy


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give an icon that follows the theme."""
    target.setProperty("icon_name", name)
    target.setIcon(icon(name))


def icon(name: str) -> QIcon:
    """A picture from ``resources/icons`` in the theme's text colour."""
    drawn = QIcon(_drawn(name, _current.text))
    drawn.addPixmap(_drawn(name, _current.faint), QIcon.Mode.Disabled)
    return drawn


@cache
def _drawn(name: str, colour: str) -> QPixmap:
    source = (_RESOURCES / "icons" / f"{name}.svg").read_bytes()
    pixmap = QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(source.replace(b"currentColor", colour.encode())).render(painter)
    return pixmap


def _palette(colours: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.panel))
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)),
        (colours.panel, (role.Base,)),
        (colours.raised, (role.AlternateBase, role.ToolTipBase)),
        (colours.selection, (role.Highlight,)),
        (colours.accent, (role.Link, role.Accent)),
        (colours.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
