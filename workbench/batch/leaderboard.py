"""Adds records up into one row for each method."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from workbench.batch.jobs import Record


def leaderboard_rows(records: Sequence[Record]) -> list[dict[str, Any]]:
    """Best first, with maps and graphs ranked apart. Undefined scores are left out of the means."""
    methods = dict.fromkeys(record.method for record in records)
    rows = [_row(method, [record for record in records if record.method == method]) for method in methods]
    return sorted(rows, key=lambda row: (row["form"] == "graph", row["F"] is None, -(row["F"] or 0)))


def _row(method: str, records: list[Record]) -> dict[str, Any]:
    scored = [record for record in records if record.score]

    def mean(measure: str) -> float | None:
        values = [value for record in scored if (value := getattr(record.score, measure)) is not None]
        return fmean(values) if values else None

    return {
        "id": method,
        "form": (scored or records)[0].form,
        **{measure: mean(measure) for measure in "FSM"},
        "frames": fmean(record.cost.frames for record in scored) if scored else 0,
        "tasks": len(records),
        "undefined": sum(record.score is not None and record.score.F is None for record in records),
        "failed": len(records) - len(scored),
    }
