"""The manual in the window."""

import re

from PySide6.QtCore import QUrl

from resources import manual
from widgets.shell.manual_view import ManualWindow


def test_every_link_and_picture_of_the_manual_leads_somewhere():
    names = [manual.FIRST_PAGE, *(entry.link for entry in manual.contents())]
    pages = {name: manual.as_html(name) for name in names}
    assert len(pages) > 30
    links = [entry.link for entry in manual.search("")]
    for name, text in pages.items():
        links += [manual.follow(name, to) for to in re.findall(r'href="(?!http)(.+?)"', text)]
        assert all(map(manual.locate, re.findall(r'<img src="(.+?)"', text)))
    for page, _, heading in (link.partition("#") for link in set(links)):
        assert manual.locate(page), page
        text = pages.get(page) or manual.as_html(page)
        assert not heading or f'id="{heading}"' in text, (page, heading)


def test_the_manual_is_searched_and_browsed(new_user):
    user = new_user()
    user.trigger("manual")
    window = user.window.findChild(ManualWindow)
    assert window.page.toPlainText().startswith("Tutorial")
    user.enter(window.query, "recover unsaved")
    assert window.visited[-1] == "docs/how-to/debugger.md#recover-unsaved-work"
    assert window.page.verticalScrollBar().value() > 0
    assert window.page.extraSelections()
    window.page.anchorClicked.emit(QUrl("../../resources/cartridges/rally.asm"))
    assert "MoveBall subroutine" in window.page.toPlainText()
    window.back.click()
    assert window.page.toPlainText().startswith("Debug a game")
    user.enter(window.query, "(((")
    assert window.list.topLevelItem(0).text(0) == "Nothing was found."
