"""A `ResultView` as a line of text, as HTML and as a pandas table."""

import sys
from collections import Counter
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from core.study.display import ResultView, Table
from core.support.checks import whole_number
from core.support.text import visible

if TYPE_CHECKING:
    from pandas import DataFrame

_LONGEST_PART, _LONGEST_CELL = 140, 200
_ROWS, _ROWS_OF_A_GROUP, _UNRANKED_ROWS, _NOTES = 10, 5, 40, 5


def as_line(kind: str, view: ResultView) -> str:
    parts = (shortened(part, _LONGEST_PART) for part in (view.title, view.gist) if part)
    return f"<{kind}: {' | '.join(parts)}>"


def as_html(kind: str, view: ResultView) -> str:
    """The leading rows alone, so that a notebook stays small."""
    whole = view.table if view.ranking is None else view.ranking
    shown = leading(
        view, _UNRANKED_ROWS if view.ranking is None else _ROWS_OF_A_GROUP if view.within else _ROWS
    )
    notes = list(view.notes[:_NOTES])
    if length(shown) < length(whole):
        notes.append(f"{length(shown)} of {length(whole):,} rows; to_frame() has everything.")
    rows = [_row("th", shown), *(_row("td", row) for row in zip(*shown.values(), strict=True))]
    table = f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>" if rows[1:] else ""
    gist = "" if table else f"<br>{_text(view.gist)}"
    heading = f"<p><b>{_text(kind)}</b>: {_text(view.title)}{gist}</p>"
    below = "".join(f"<p><small>{_text(note)}</small></p>" for note in notes)
    # These classes keep Jupyter from reading the text between two addresses, such as $B1, as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{table}{below}</div>'


def as_frame(table: Table) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame({heading: _numeric(column) for heading, column in table.items()})


def leading(view: ResultView, count: int) -> Table:
    """The first rows of its ranking, or of each group in that."""
    count = whole_number(count, "The number of rows", 0, sys.maxsize)
    table = view.table if view.ranking is None else view.ranking
    if not view.within:
        return {heading: column[:count] for heading, column in table.items()}
    seen, kept = Counter[Any](), []
    for row, group in enumerate(table[view.within]):
        seen[group] += 1
        kept += [row] * (seen[group] <= count)
    return rows_of(table, kept)


def rows_of(table: Table, rows: Any) -> Table:
    return {
        heading: column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows]
        for heading, column in table.items()
    }


def length(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def in_brief(value: Any) -> str:
    """A number to three figures, or whole; a dash for none."""
    if isinstance(value, float | np.floating):
        value = float(value)
        return "-" if np.isnan(value) else f"{value:z,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:z.3g}"
    return "-" if value is None else str(value)


def shortened(text: str, most: int, ending: str = "...") -> str:
    """On one line, with no control characters."""
    text = visible(text, keep="")
    return text if len(text) <= most else f"{text[: most - len(ending)]}{ending}"


def clipped(text: str, most: int) -> str:
    """For a figure, where room is short."""
    return shortened(text, most, "…")


def _numeric(column: Any) -> Any:
    """pandas takes a column of nothing but None for objects, of which it has no mean."""
    return np.full(len(column), np.nan) if len(column) and all(each is None for each in column) else column


def _row(tag: str, cells: Any) -> str:
    return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>"


def _text(value: Any) -> str:
    return escape(shortened(in_brief(value), _LONGEST_CELL))
