"""Remembers how the user has set each panel's view. To keep a control, name it in `KEPT`."""

from contextlib import suppress
from operator import attrgetter

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider, QSpinBox, QSplitter, QWidget

from workbench.app.panels.panel import Panel

KEPT = {
    "screen": "objects",
    "ram": "base tint",
    "rom": "mode flip",
    "plots": "subject _span",
    "references": "mode",
    "writes": "frames",
    "comparison": "scale opacity zoom compact",
    "graphs": "truth lag layout",
    "twin": "rule step zoom",
}
"""By panel, the attributes that hold its controls. What belongs to one game or one question is not kept."""

Control = QComboBox | QSpinBox | QSlider | QAbstractButton | QAction


def keep_view(settings: QSettings, id: str, panel: Panel) -> None:
    for name in KEPT.get(id, "").split():
        with suppress(AttributeError):
            keep(settings, f"{id}/{name.lstrip('_')}", attrgetter(name)(panel))

    def keep_splits(name: str, page: QWidget) -> None:
        splitters = [each for each in (page, *page.findChildren(QSplitter)) if isinstance(each, QSplitter)]
        for place, splitter in enumerate(splitters):
            _keep_split(settings, f"view/{id}/{name}{place}", splitter)

    keep_splits("splitter", panel.view)
    panel.page_added.connect(keep_splits)


def _keep_split(settings: QSettings, key: str, splitter: QSplitter) -> None:
    if isinstance(state := settings.value(key), QByteArray):
        splitter.restoreState(state)
    splitter.splitterMoved.connect(lambda *_: settings.setValue(key, splitter.saveState()))


def keep(settings: QSettings, name: str, control: Control) -> None:
    """Set a control as it was left, and store each change. A value that it no longer offers is ignored."""
    key = f"view/{name}"
    stored = str(settings.value(key))

    def store(value: object) -> None:
        settings.setValue(key, str(value))

    if isinstance(control, QComboBox):
        if (place := control.findText(stored)) >= 0:
            control.setCurrentIndex(place)
        control.currentTextChanged.connect(store)
    elif isinstance(control, QSpinBox | QSlider):
        with suppress(ValueError):
            if control.minimum() <= int(stored) <= control.maximum():
                control.setValue(int(stored))
        control.valueChanged.connect(store)
    else:
        if stored in ("True", "False"):
            control.setChecked(stored == "True")
        control.toggled.connect(store)
