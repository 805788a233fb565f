"""Labels as CSV files, which come back the same after a spreadsheet has saved them."""

import csv
import io
import os
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from core.debugger.addresses import RAM_START, parse_cell
from core.errors import WorkbenchError
from core.files import file_error, write_atomically
from core.study.labels import Label, LabelCheck

_MOST_BYTES = 4 << 20
_MEASURED = ("verdict", "role", "object", "axis", "slope", "offset", "finding")
_HEADINGS = {
    **dict.fromkeys(("cell", "index", "ramindex", "ram"), "cell"),
    **dict.fromkeys(("address", "addr", "ramaddress"), "address"),
    **dict.fromkeys(("name", "label"), "name"),
    **dict.fromkeys(("note", "notes", "comment"), "note"),
    "source": "source",
}
# A spreadsheet would run text that starts like this, so an apostrophe goes in front, and is taken off again.
_FORMULA = r"'*[=+\-@]"


def save_labels(labels: Iterable[Label | LabelCheck], path: str | os.PathLike[str]) -> None:
    """Write labels as CSV. Checks bring their measurements along, in columns that loading ignores."""
    items = list(labels)
    measured = _MEASURED if any(isinstance(item, LabelCheck) for item in items) else ()
    rows: list[list[object]] = [["cell", "address", "name", "source", "note", *measured]]
    for item in items:
        label = item.label if isinstance(item, LabelCheck) else item
        if not isinstance(label, Label):
            raise WorkbenchError(f"Only a Label or a LabelCheck can be saved as a label, not {item!r}.")
        texts = [re.sub(f"^(?={_FORMULA})", "'", text) for text in (label.name, label.source, label.note)]
        # "$80" would be taken for money.
        rows.append([label.cell, f"0x{RAM_START + label.cell:02X}", *texts])
        rows[-1] += [getattr(item, column, None) for column in measured]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig"))


def load_labels(path: str | os.PathLike[str]) -> list[Label]:
    """Read a table with a `name` column and a `cell` or `address` column, under any title rows."""
    path = Path(path)
    columns, rows = _table(_text(path), path.name)
    labels = []
    for line, row in rows:
        fields = {column: text.strip() for column, text in zip(columns, row, strict=False) if column}
        if not fields.get("name") or (_columns(row) == columns):  # Unnamed, or the heading over again.
            continue
        texts = (re.sub(f"^'(?={_FORMULA})", "", fields.get(key, "")) for key in ("name", "source", "note"))
        try:
            labels.append(Label(_cell(fields), *texts))
        except WorkbenchError as error:
            raise WorkbenchError(f"Line {line} of {path.name!r}: {error}") from None
    return labels


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise file_error("read", path, error) from None
    if len(data) > _MOST_BYTES or data.startswith(b"PK\x03\x04"):
        raise WorkbenchError(f"{path.name!r} is no table of labels; save it from the spreadsheet as CSV.")
    try:
        return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # What Excel's plain "CSV" is in the West.


def _table(text: str, name: str) -> tuple[list[str | None], list[tuple[int, list[str]]]]:
    """The columns, and the numbered rows below them. The separator is the one that makes a heading."""
    lines = io.StringIO(text, newline="").readlines()
    for (above, line), separator in product(enumerate(lines), ",;\t|"):
        columns = _columns(line.split(separator))
        if "name" in columns and {"cell", "address"} & set(columns):
            reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True, strict=True)
            try:
                return _columns(next(reader)), [(above + reader.line_num, row) for row in reader]
            except csv.Error as error:
                raise WorkbenchError(
                    f"Line {above + reader.line_num} of {name!r} is not CSV: {error}."
                ) from None
    raise WorkbenchError(f"{name!r} needs a heading row with the columns 'cell' (or 'address') and 'name'.")


def _columns(row: list[str]) -> list[str | None]:
    """What each heading stands for. Of two that mean the same, the first counts."""
    meanings = [_HEADINGS.get(re.sub(r"[^a-z]", "", heading.lower())) for heading in row]
    return [None if meaning in meanings[:index] else meaning for index, meaning in enumerate(meanings)]


def _cell(fields: dict[str, str]) -> int:
    written = {key: re.sub(r"[.,]0+$", "", fields[key]) for key in ("cell", "address") if fields.get(key)}
    if re.fullmatch(r"[89]\d", written.get("address", "")):  # No decimal address has two digits.
        written["address"] = f"${written['address']}"
    cells = {parse_cell(text) for text in written.values()}
    if not cells:
        raise WorkbenchError(f"The label {fields['name']!r} has no cell.")
    if len(cells) > 1:
        raise WorkbenchError(
            f"Cell {fields['cell']} is not at address {fields['address']}; clear one of them."
        )
    return cells.pop()
