"""A notice inside a panel, with an offer or two."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame

from widgets.parts import GAP, MARGIN, button, label, row, tool


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self._offers = row()
        close = tool("", "Dismiss", "close")
        close.clicked.connect(self.hide)
        layout = row(self.message, self._offers, close)
        layout.setStretch(0, 1)
        layout.setContentsMargins(MARGIN, GAP // 2, GAP // 2, GAP // 2)
        self.setLayout(layout)
        self.hide()

    def show_notice(self, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Each offer is a button's text and what it does."""
        self.message.setText(text)
        while (item := self._offers.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for title, accept in (offers or {}).items():
            self._offers.addWidget(button(title, "", accept))
        self.show()
