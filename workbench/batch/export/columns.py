"""Rows and records as flat tables, for spreadsheets and for HDF5."""

import io
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import h5py
import numpy as np

from core.reporting.claim_rows import UNKNOWN_BUDGET, ClaimRow, Estimate
from core.reporting.claim_tables import ClaimTable, claim_tables
from core.reporting.leaderboard import Leaderboard, LeaderboardRow, Record
from core.study.protocol import Protocol
from core.support.files import deferred_interrupt
from core.support.tables import csv_text, without_formula
from core.support.text import visible
from sessions.fields import write_array, write_field

FlatRows = list[dict[str, Any]]

_ADDED = ("like_md5", "interventions", "gradients", "bypassed", "settings")
"""Columns that the first release lacked. They come last, and only if some record has something in them."""


def flat_tables(board: Leaderboard) -> tuple[FlatRows, FlatRows]:
    """Its rows and its records."""
    if not board.protocol.by_claim:
        return list(map(flat_row, board.methods)), list(map(flat_record, board.records))
    tables = {table.claim: table for table in claim_tables(board.claims)}
    rows = [_flat_claim_row(row, tables[row.claim]) for row in board.claims]
    return rows, [_flat_claim_record(record, board.protocol.seeds) for record in board.records]


def flat_row(row: LeaderboardRow) -> dict[str, Any]:
    nested = ("intervals", "regimes", "games", "beside", "example")
    flat = {name: value for name, value in vars(row).items() if name not in nested}
    for measure in "FSM":
        flat[f"{measure}_low"], flat[f"{measure}_high"] = row.intervals.get(measure, (None, None))
    return flat | {f"F_{regime}": means.F for regime, means in row.regimes.items()} | dict(row.beside)


def citable(flat: dict[str, Any], protocol: Protocol) -> dict[str, Any]:
    """With four decimals throughout, and with the protocol that the figures hold under."""
    rounded = {name: round(value, 4) + 0.0 for name, value in flat.items() if isinstance(value, float)}
    return flat | rounded | {"protocol": protocol.name, "protocol_digest": protocol.digest}


def flat_record(record: Record) -> dict[str, Any]:
    of_claims = ("horizon", "claim", "families")
    return {
        "method": record.method,
        "naive": record.naive,
        "form": record.form,
        **{name: value for name, value in vars(record.origin).items() if name not in of_claims},
        **{measure: getattr(record.score, measure, None) for measure in "FSM"},
        **vars(record.cost),
        "truth_derailed_share": record.derailed_share,
        **vars(record.provenance),
        "reason": (record.score and record.score.reason) or "",
        "warnings": " ".join(record.warnings),
        "error": record.error or "",
        **(record.score.beside if record.score else {}),
    }


def _flat_claim_row(row: ClaimRow, table: ClaimTable) -> dict[str, Any]:
    nested = ("families", "differences", "read_as", "beside")
    flat = {name: value for name, value in vars(row).items() if name not in nested}
    flat["budget"] = None if row.budget == UNKNOWN_BUDGET else row.budget
    flat["reference"] = getattr(table.reference_of(row), "id", "")
    flat |= _flat_estimate("minus_reference", table.lead(row))
    for family, mean in row.families.items():
        flat |= _flat_estimate(family, mean) | {f"{family}_tasks": mean.tasks}
    return flat | {f"as_{claim}": mark for claim, mark in row.read_as.items()} | dict(row.beside)


def _flat_estimate(name: str, mean: Estimate | None) -> dict[str, float | None]:
    figures = (mean.score, mean.low, mean.high) if mean else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def _flat_claim_record(record: Record, seeds: int) -> dict[str, Any]:
    """A method that draws nothing answers once, and so has one mark."""
    unused = ("naive", "F", "S", "M", "truth_derailed_share")
    return {
        "method": record.method,
        "claim": record.origin.claim,
        "families": " ".join(record.origin.families),
        "budget": record.budget,
        "value": record.score.value if record.score else None,
        **{f"mark_{seed}": mark for seed, mark in zip_longest(range(1, seeds + 1), record.marks[:seeds])},
        **{name: value for name, value in flat_record(record).items() if name not in unused},
        **dict.fromkeys(vars(record.cost) if record.budget is None else ()),
    }


def _columns(table: FlatRows) -> list[str]:
    names = dict.fromkeys(name for row in table for name in row if name not in _ADDED)
    return [*names, *(name for name in _ADDED if any(row.get(name) for row in table))]


def as_csv(table: FlatRows) -> str:
    columns = _columns(table)
    return csv_text([columns, *([without_formula(row.get(name)) for name in columns] for row in table)])


@deferred_interrupt()
def as_hdf5(protocol: Protocol, tables: dict[str, FlatRows], command: str = "") -> bytes:
    """A group for each table, with a dataset for each column. What is undefined is NaN."""
    memory = io.BytesIO()
    with h5py.File(memory, "w") as file:
        file.attrs.update(format="vcs-workbench leaderboard", version=1, command=visible(command))
        write_field(file, "protocol", protocol)
        for title, table in tables.items():
            group = file.create_group(title)
            for name in _columns(table):
                write_array(group, visible(name), _array([row.get(name) for row in table]))
    return memory.getvalue()


def _array(column: Sequence[Any]) -> np.ndarray:
    if isinstance(column[0], str):
        return np.array([text.encode(errors="replace") for text in column])
    return np.array([np.nan if value is None else value for value in column])
