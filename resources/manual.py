"""The manual's pages, as HTML, and a search of them. A page is named by its path in the repository."""

import json
import posixpath
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

FIRST_PAGE = "README.md"
_HOME = Path(__file__).resolve().parents[1]
_ROOTS = _HOME / "resources" / "pages", _HOME
"""A wheel holds the pages in the first; a checkout has them, and both have the sources, in the second."""
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class ManualEntry(NamedTuple):
    group: str
    title: str
    link: str


def locate(page: str) -> Path | None:
    return next((root / page for root in _ROOTS if (root / page).exists()), None)


def follow(page: str, link: str) -> str:
    """Where a link on a page leads, as `page` or `page#heading`."""
    path, mark, heading = link.partition("#")
    return (
        (posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page) + mark + heading
    )


def contents() -> list[ManualEntry]:
    """As the README's table lists the pages."""
    rows = re.findall(r"^\| (.+?) \| (.+) \|$", _text(FIRST_PAGE).partition("## Manual")[2], re.MULTILINE)
    return [
        ManualEntry(kind, title[0].upper() + title[1:], link)
        for kind, links in rows
        for title, link in re.findall(r"\[(.+?)\]\((.+?)\)", links)
    ]


def as_html(page: str) -> str:
    """Headings have the anchors that links use, and pictures are named as pages are."""
    tokens = _MARKDOWN.parse(_text(page))
    for token, inner in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(inner.content))
        for child in inner.children or ():
            if child.type == "image":
                child.attrSet("src", follow(page, str(child.attrs["src"])))
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})).replace("\n</code>", "</code>")


def search(query: str) -> list[ManualEntry]:
    """The sections that hold all the words, by page. Those with the words in a heading come first."""
    words = query.casefold().split()
    found = [
        (-sum(10 * (word in entry.title.casefold()) + min(text.count(word), 5) for word in words), entry)
        for entry, text in _sections()
        if all(word in text for word in words)
    ]
    return [entry for _, entry in sorted(found, key=lambda each: each[0])]


@cache
def _sections() -> list[tuple[ManualEntry, str]]:
    sections = []
    for _, title, page in (ManualEntry("", "Overview", FIRST_PAGE), *contents()):
        # A comment in a block of code is no heading.
        parts = re.split(r"^#+ (.+)$", re.sub(r"(?s)```.*?```", _without_marks, _text(page)), flags=re.M)
        for heading, body in zip(parts[1::2], parts[2::2], strict=True):
            entry = ManualEntry(title, heading.replace("`", ""), f"{page}#{_anchor(heading)}")
            sections.append((entry, f"{heading} {body}".casefold()))
    return sections


def _without_marks(code: re.Match[str]) -> str:
    return code[0].replace("#", "")


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _text(page: str) -> str:
    """Markdown, whatever the page is: a source is one block of code, and a folder a list of links."""
    if (path := locate(page)) is None:
        return f"This install does not hold `{page}`."
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.suffix not in ("", ".bin"))
        return f"# {page}\n" + "".join(f"- [{name}]({path.name}/{name})\n" for name in names)
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix == ".ipynb":
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
        return "\n\n".join(_code(source) if kind == "code" else source for kind, source in cells)
    return text if path.suffix == ".md" else f"# {path.name}\n{_code(text)}"


def _code(text: str) -> str:
    return f"~~~~~~\n{text}\n~~~~~~"
