"""Drop-down lists."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStyle, QStyleOptionComboBox, QStylePainter

from widgets.common.painting import elided


class Choice(QComboBox):
    """Each text stands for a value. It leaves the keyboard where it was, so that play goes on."""

    def __init__(self, tip: str, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._values = list((options or {}).values())
        self.addItems(list(options or ()))
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    @property
    def value(self) -> Any:
        """That of the chosen one of the `options`."""
        return self._values[self.currentIndex()]


class NarrowChoice(QComboBox):
    """It takes the width that it is given, while its list is as wide as its texts."""

    def __init__(self, tip: str) -> None:
        super().__init__(maxVisibleItems=20)
        self._texts: list[str] = []
        self.setToolTip(tip)
        self.setAccessibleName(tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QComboBox { combobox-popup: 0 }")  # Or the list would be as high as the screen.

    def offer(self, texts: list[str], current: int) -> None:
        if texts != self._texts:
            self._texts = texts
            self.clear()
            self.addItems(texts)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        if not self.view().isVisible():
            self.setCurrentIndex(current)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off with no sign that there is more."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self)
        option.currentText = elided(self, option.currentText, field.width() - 2)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
