"""A leaderboard as files: JSON, CSV, Markdown and HDF5."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from core.errors import WorkbenchError
from core.files import write_atomically
from core.study.leaderboard import (
    BOARD_FILE,
    RECORDS_FILE,
    Gap,
    Leaderboard,
    LeaderboardRow,
    Record,
    json_lines,
    load_leaderboard,
)
from core.study.unit_matrix import UNITS_FILE, UnitMatrix, load_units
from resources.study import published_rows
from sessions.fields import write_array, write_field
from workbench.batch.report.page import render_report, render_units

Table = list[dict[str, Any]]
_REPORT_FILE = "report.html"


def write_leaderboard(board: Leaderboard, folder: Path) -> None:
    tables = {
        "methods": [_flat_row(row) for row in board.methods],
        "records": [_flat_record(record) for record in board.records],
    }
    files = {
        RECORDS_FILE: json_lines({"records": [asdict(record) for record in board.records]}).encode(),
        "records.csv": _csv(tables["records"]),
        "leaderboard.csv": _csv(tables["methods"]),
        "leaderboard.md": _markdown(board).encode(errors="replace"),
        "leaderboard.h5": _hdf5(board, tables),
        _REPORT_FILE: render_report(board, _units_in(folder)).encode(errors="replace"),
        BOARD_FILE: board.to_json().encode(),
    }
    for name, data in files.items():
        write_atomically(folder / name, data)


def write_units(units: UnitMatrix, folder: Path) -> None:
    """If the folder has a leaderboard, its report gains the matrix."""
    units.save(folder / UNITS_FILE)
    write_atomically(folder / "units.html", render_units(units).encode(errors="replace"))
    if (folder / BOARD_FILE).is_file():
        report = render_report(load_leaderboard(folder), units)
        write_atomically(folder / _REPORT_FILE, report.encode(errors="replace"))


def _units_in(folder: Path) -> UnitMatrix | None:
    """A missing or damaged matrix must not cost a run its leaderboard. The report says how to make one."""
    try:
        return load_units(folder)
    except WorkbenchError:
        return None


def ranking(board: Leaderboard) -> list[list[str]]:
    """The headings, then a row for each method. Under the study's measures, its F stands beside ours."""
    theirs = published_rows() if board.protocol.measures == "published" else {}
    table = [
        [
            "method",
            "form",
            "family",
            "F",
            "95% interval",
            "S",
            "M",
            "verdict",
            "frames",
            *["study's F"][: len(theirs)],
        ]
    ]
    for row in board.methods:
        table.append([row.id, row.form, row.family, _number(row.F), _span(row.intervals.get("F"))])
        table[-1] += [_number(row.S), _number(row.M), "pass" if row.verdict else "fail", f"{row.frames:,.0f}"]
        table[-1] += [_number(getattr(theirs.get(row.id), "F", None))] if theirs else []
    return table


def _markdown(board: Leaderboard) -> str:
    regimes = list(dict.fromkeys(regime for row in board.methods for regime in row.regimes))

    def by_regime(name: str, row: LeaderboardRow) -> list[str]:
        return [name, *(_number(getattr(row.regimes.get(regime), "F", None)) for regime in regimes)]

    def gap_row(gap: Gap) -> list[str]:
        sides = [
            f"{_number(gap.first_mean)} ({len(gap.first)})",
            f"{_number(gap.second_mean)} ({len(gap.second)})",
        ]
        return [
            gap.grouping,
            gap.name,
            gap.regime,
            *sides,
            _number(gap.gap),
            _span(gap.interval),
            _number(gap.published),
        ]

    sections = {
        "Methods": ranking(board),
        "F by regime": [
            ["method", *regimes],
            *(by_regime(row.id, row) for row in board.methods),
            *(by_regime(f"{row.id}, naive", row) for row in board.naive),
        ],
        "Family gaps in F": [
            [
                "families",
                "contrast",
                "regime",
                "first (methods)",
                "second (methods)",
                "gap",
                "95% interval",
                "study's",
            ],
            *map(gap_row, board.gaps),
        ],
        "Failures": [
            ["method", "game", "error"],
            *([each.method, each.origin.game, str(each.error)] for each in board.failures),
        ],
    }
    blocks = ["# Leaderboard", _escaped(f"{board.summary}. VCS Workbench {board.workbench_version}.")]
    for title, (headings, *rows) in sections.items():
        lines = [
            f"| {' | '.join(map(_escaped, row))} |" for row in (headings, ["---"] * len(headings), *rows)
        ]
        blocks += [f"## {title}", "\n".join(lines)] if rows else []
    return "\n\n".join(blocks) + "\n"


def _flat_row(row: LeaderboardRow) -> dict[str, Any]:
    flat = {
        name: value
        for name, value in vars(row).items()
        if name not in ("intervals", "regimes", "games", "beside", "example")
    }
    for measure in "FSM":
        flat[f"{measure}_low"], flat[f"{measure}_high"] = row.intervals.get(measure, (None, None))
    return flat | {f"F_{regime}": means.F for regime, means in row.regimes.items()} | dict(row.beside)


def _flat_record(record: Record) -> dict[str, Any]:
    return {
        "method": record.method,
        "naive": record.naive,
        "form": record.form,
        **vars(record.origin),
        **{measure: getattr(record.score, measure, None) for measure in "FSM"},
        **vars(record.cost),
        "truth_derailed_share": record.derailed_share,
        **vars(record.provenance),
        "reason": (record.score and record.score.reason) or "",
        "error": record.error or "",
        **(record.score.beside if record.score else {}),
    }


def _columns(table: Table) -> list[str]:
    return list(dict.fromkeys(name for row in table for name in row))


def _csv(table: Table) -> bytes:
    def inert(value: Any) -> Any:  # A spreadsheet would run such a text as a formula.
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    text = io.StringIO()
    writer = csv.DictWriter(text, _columns(table))
    writer.writeheader()
    writer.writerows({name: inert(value) for name, value in row.items()} for row in table)
    return text.getvalue().encode(errors="replace")


def _hdf5(board: Leaderboard, tables: dict[str, Table]) -> bytes:
    """A group for each table, with a dataset for each column. What is undefined is NaN."""
    memory = io.BytesIO()
    with h5py.File(memory, "w") as file:
        file.attrs.update(format="vcs-workbench leaderboard", version=1)
        write_field(file, "protocol", board.protocol)
        for title, table in tables.items():
            group = file.create_group(title)
            for name in _columns(table):
                write_array(group, name, _array([row.get(name) for row in table]))
    return memory.getvalue()


def _array(column: Sequence[Any]) -> np.ndarray:
    if isinstance(column[0], str):
        return np.array([text.encode(errors="replace") for text in column])
    return np.array([np.nan if value is None else value for value in column])


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _span(interval: Iterable[float] | None) -> str:
    return " to ".join(map(_number, interval)) if interval else "-"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
