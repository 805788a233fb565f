"""A combo box for a narrow panel."""

from PySide6.QtWidgets import QComboBox, QSizePolicy


class Choice(QComboBox):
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
