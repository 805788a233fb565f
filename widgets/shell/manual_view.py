"""The manual in a window of its own: its contents or a search on the left, and a page on the right."""

import re

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from resources import manual
from resources.manual import ManualEntry
from widgets.common.parts import column, fill, holder, resize_within, row, text_field, tool
from widgets.common.theme import bold, mono_font, theme, tint

_LINK = Qt.ItemDataRole.UserRole
_MARGIN, _MOST_MARKS = 20, 200
_STYLE = """
p, li {{ line-height: 125% }}  h2, h3 {{ margin-top: 22px }}  a {{ color: {0.accent}; text-decoration: none }}
code, pre {{ font-family: {1} }}  pre {{ background: {0.raised}; white-space: pre-wrap }}
table {{ border-collapse: collapse; margin: 8px 0 }}  th {{ background: {0.raised}; text-align: left }}
td, th {{ border: 1px solid {0.border}; padding: 4px 8px }}
"""


class ManualWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self.visited: list[str] = []
        """The links that led here. The last is on show."""
        self.query, self.back = text_field("Search the manual"), tool("", "Back   Alt+Left", "left")
        self.query.setClearButtonEnabled(True)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setItemsExpandable(False)
        self.list.setIndentation(10)
        self.list.setHeaderHidden(True)
        self.list.setStyleSheet("QTreeView::item { padding: 2px }")
        self.list.setAccessibleName("Pages")
        self.page = QTextBrowser(openLinks=False)
        self.page.setFrameShape(QTextBrowser.Shape.NoFrame)
        side = holder(column(row(self.back, self.query), self.list))
        side.setFixedWidth(min(270, parent.width() // 3))
        fill(self, row(side, self.page))
        resize_within(self, parent, 1080, 780)
        self.query.textChanged.connect(self._list)
        self.query.returnPressed.connect(self._open_first)
        self.list.currentItemChanged.connect(self._open_item)
        self.list.itemClicked.connect(self._open_item)
        self.page.anchorClicked.connect(self._follow)
        self.back.clicked.connect(self._go_back)
        self.back.setShortcut(QKeySequence.StandardKey.Back)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.query.setFocus)
        self._list("")

    def open_page(self, link: str) -> None:
        """A page's path in the repository, and perhaps `#` and a heading."""
        if [link] != self.visited[-1:]:
            self.visited.append(link)
            self._show()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():  # Another theme.
            self._show()

    def _show(self) -> None:
        page, _, heading = self.visited[-1].partition("#")
        document, fonts = self.page.document(), ", ".join(f'"{name}"' for name in mono_font().families())
        document.setDocumentMargin(_MARGIN)
        document.setDefaultStyleSheet(_STYLE.format(theme(), fonts))
        self.page.setHtml(re.sub(r'<p><img src="(.+?)"', self._fitted, manual.as_html(page)))
        self.page.scrollToAnchor(heading)
        self.back.setEnabled(len(self.visited) > 1)
        self._mark()
        self.list.blockSignals(True)
        self.list.setCurrentItem(self._items.get(self.visited[-1]) or self._items.get(page))  # type: ignore[arg-type]
        self.list.blockSignals(False)

    def _fitted(self, tag: re.Match[str]) -> str:
        """Qt would scale a picture coarsely, so it gets one of the right size."""
        picture, ratio = QImage(str(manual.locate(tag[1]))), self.devicePixelRatioF()
        width = max(min(picture.width(), self.page.viewport().width() - 3 * _MARGIN), 1)
        scaled = picture.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        self.page.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(tag[1]), scaled)
        return f'<p style="line-height: 100%"><img src="{tag[1]}" width="{width}"'

    def _mark(self) -> None:
        document, marks = self.page.document(), list[QTextEdit.ExtraSelection]()
        for word in self.query.text().split():
            cursor = QTextCursor(document)
            while len(marks) < _MOST_MARKS and not (cursor := document.find(word, cursor)).isNull():
                marks.append(mark := QTextEdit.ExtraSelection())
                mark.cursor = cursor
                mark.format.setBackground(tint(theme().changed, 0.35))
        self.page.setExtraSelections(marks)

    def _list(self, query: str) -> None:
        overview = ManualEntry("VCS Workbench", "Overview", manual.FIRST_PAGE)
        entries = manual.search(query) if query.strip() else [overview, *manual.contents()]
        self._items: dict[str, QTreeWidgetItem] = {}
        self.list.clear()
        groups = {
            name: QTreeWidgetItem(self.list, [name])
            for name in dict.fromkeys([entry.group for entry in entries] or ["Nothing was found."])
        }
        for group in groups.values():
            group.setFont(0, bold(self.font()))
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        for entry in entries:
            item = self._items[entry.link] = QTreeWidgetItem(groups[entry.group], [entry.title])
            item.setData(0, _LINK, entry.link)
        self.list.expandAll()
        self._mark()

    def _open_first(self) -> None:
        self._open_item(next(iter(self._items.values()), None))

    def _open_item(self, item: QTreeWidgetItem | None) -> None:
        if item and (link := item.data(0, _LINK)):
            self.open_page(link)

    def _follow(self, url: QUrl) -> None:
        if url.scheme():
            QDesktopServices.openUrl(url)
        else:
            self.open_page(manual.follow(self.visited[-1].partition("#")[0], url.toString()))

    def _go_back(self) -> None:
        self.visited.pop()
        self._show()
