"""Reads CSV files, however a spreadsheet has saved them."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from core.errors import WorkbenchError
from core.files import file_error

_MOST_BYTES = 256 << 20
_TITLE_LINES = 1000


@dataclass(frozen=True)
class Table:
    name: str
    separator: str
    rows: dict[int, dict[str, str]]
    """By line number: the texts of the known columns."""
    overlong: list[int]
    """The lines with text beyond the last heading."""


def read_table(path: Path, headings: Mapping[str, str], needed: Sequence[Sequence[str]]) -> Table:
    """The table under any title rows. Its separator is the one that makes a heading.

    `headings` tells the column that each spelling stands for, in lower-case letters alone. Of each group in
    `needed`, one column must be there.
    """

    def columns_of(row: list[str]) -> list[str | None]:  # Of two that mean the same, the first counts.
        meanings = [headings.get(re.sub(r"[^a-z]", "", heading.lower())) for heading in row]
        return [None if meaning in meanings[:index] else meaning for index, meaning in enumerate(meanings)]

    lines = io.StringIO(_text(path), newline="").readlines()
    for (above, line), separator in product(enumerate(lines[:_TITLE_LINES]), ",;\t|"):
        found = set(columns_of(line.split(separator)))
        if not all(found.intersection(group) for group in needed):
            continue
        reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True, strict=True)
        table = Table(path.name, separator, {}, [])
        try:
            heading = next(reader)
            columns = columns_of(heading)
            width = max(place for place, text in enumerate(heading, 1) if text.strip())
            for row in reader:
                if columns_of(row) != columns:  # Not the heading over again.
                    fields = zip(columns, map(str.strip, row), strict=False)
                    table.rows[above + reader.line_num] = {column: text for column, text in fields if column}
                if "".join(row[width:]).strip():
                    table.overlong.append(above + reader.line_num)
        except csv.Error as error:
            place = f"Line {above + reader.line_num} of {path.name!r}"
            raise WorkbenchError(f"{place} is not CSV: {error}.") from None
        return table
    *most, last = (f"{first!r}" + "".join(f" (or {each!r})" for each in rest) for first, *rest in needed)
    raise WorkbenchError(f"{path.name!r} needs a heading row with the columns {', '.join(most)} and {last}.")


def read_numbers(table: Table, column: str) -> dict[int, float]:
    """By line, without the blanks. The whole column decides whether decimals follow a point or a comma."""
    texts = {line: row[column] for line, row in table.rows.items() if row.get(column)}
    point, comma = ({line: _number(text, mark) for line, text in texts.items()} for mark in ".,")
    best = min(point, comma, key=lambda numbers: sum(map(math.isnan, numbers.values())))
    for line in (line for line, number in best.items() if not math.isfinite(number)):
        like = " like the others" if math.isfinite(point[line]) or math.isfinite(comma[line]) else ""
        raise WorkbenchError(f"Line {line} of {table.name!r}: {texts[line]!r} is not a finite number{like}.")
    if best is point and not any(map(math.isnan, comma.values())):
        for line in texts:
            if point[line] != comma[line] and (table.separator != "," or "," in texts[line]):
                raise WorkbenchError(
                    f"Line {line} of {table.name!r}: {texts[line]!r} may mean {point[line]:g} or "
                    f"{comma[line]:g}; save it with another number of decimals and no thousands separator."
                )
    return best


def _number(text: str, mark: str) -> float:
    """NaN if it is not a number with this decimal mark."""
    text = re.sub(r"^\((.*)\)$", r"-\1", text.removeprefix("'").replace("−", "-"))
    grouping = rf"[{',' if mark == '.' else '.'}\s'’]"
    whole = rf"[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+|\d+|(?=[{mark}]\d)"
    if not (parts := re.fullmatch(rf"([+-]?)({whole})(?:[{mark}](\d*))?(e[+-]?\d+)?\s?(%?)", text, re.I)):
        return math.nan
    sign, digits, decimals, exponent, percent = parts.groups("")
    return float(f"{sign}{re.sub(grouping, '', digits)}.{decimals}{exponent}") / (100 if percent else 1)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise file_error("read", path, error) from None
    if len(data) > _MOST_BYTES:
        raise WorkbenchError(f"{path.name!r} is too large for a table: over {_MOST_BYTES >> 20} MB.")
    if data.startswith(b"PK\x03\x04"):
        raise WorkbenchError(f"{path.name!r} is not a table of text; save it from the spreadsheet as CSV.")
    try:
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # What Excel's plain "CSV" is in the West.
