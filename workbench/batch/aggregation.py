"""Adds records up into a leaderboard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from core.reporting.leaderboard import Example, Gap, Leaderboard, LeaderboardRow, Means, Record
from core.study.method import CONSTANT, GRAPH_ORACLE, ORACLE
from core.study.protocol import Protocol
from core.support.errors import WorkbenchError
from oracle.protocols import measures_of
from resources.study import published_contrasts
from workbench.batch.bootstrap import Bootstrap, grouped, state_means
from workbench.batch.claims.ranking import claim_rows
from workbench.batch.failures import with_zeros
from workbench.batch.families import family_of
from workbench.batch.sweeps import row_title
from workbench.registry import list_methods

PASS_MARK = 0.5
_ROUNDING = 1e-9
_StateMeans = Mapping[str, Mapping[tuple[str, str, int], float]]
"""By measure, and then by state."""
_ORACLE_TITLES = {ORACLE: "Oracle", GRAPH_ORACLE: "Oracle (graph)"}
_AGAINST_INTERVENTION = (("gradient", "observation"), ("gradient",), ("observation",))


def aggregate(
    records: Sequence[Record], protocol: Protocol, examples: Mapping[str, Example] | None = None
) -> Leaderboard:
    """The leaderboard of records that were all made under this protocol."""
    if not records:
        raise WorkbenchError("There are no records to make a leaderboard of.")
    names = {each.provenance.protocol_digest: each.provenance.protocol for each in records}
    names.pop(protocol.digest, None)
    for other in names.values():
        raise WorkbenchError(f"Records of another protocol ({other}) cannot join those of {protocol.name}.")
    board = Leaderboard(
        protocol,
        methods=(),
        naive=(),
        gaps=(),
        tasks=tuple(dict.fromkeys(record.origin for record in records if record.origin.output)),
        failures=tuple(record for record in records if record.error),
        workbench_version=records[0].provenance.workbench_version,
        emulator_revision=records[0].provenance.emulator_revision,
        records=tuple(records),
    )
    if protocol.by_claim:
        return replace(board, claims=tuple(claim_rows(records, protocol)))
    bootstrap, counted = Bootstrap(records, protocol.seed), with_zeros(records)
    ranked = grouped((record for record in counted if not record.naive), lambda record: record.method)
    naive = grouped((record for record in counted if record.naive), lambda record: record.method)
    exact = grouped((each for each in records if each.method in _ORACLE_TITLES), lambda each: each.form)
    truths = {form: {measure: state_means(own, measure) for measure in "FSM"} for form, own in exact.items()}
    rows = [_row(own, truths, protocol, bootstrap, (examples or {}).get(id)) for id, own in ranked.items()]
    rows.sort(key=lambda row: (row.form == "graph", row.F is None, -(row.F or 0), row.family != "oracle"))
    return replace(
        board,
        methods=tuple(rows),
        naive=tuple(_row(own, truths, protocol, bootstrap, None) for own in naive.values()),
        gaps=tuple(_gaps(ranked, protocol, bootstrap)),
    )


def regimes_of(rows: Iterable[LeaderboardRow]) -> list[str]:
    return list(dict.fromkeys(regime for row in rows for regime in row.regimes))


def _row(
    records: list[Record],
    truths: Mapping[str, _StateMeans],
    protocol: Protocol,
    bootstrap: Bootstrap,
    example: Example | None,
) -> LeaderboardRow:
    method, scored = records[0].method, [record for record in records if record.score]
    finished = [record for record in scored if not record.error]
    titles = {CONSTANT: "Constant ranking"} | {each.id: each.title for each in list_methods(vision=True)}
    titles |= _ORACLE_TITLES
    form, (F, S, M) = (scored or records)[0].form, (_mean(scored, measure) for measure in "FSM")
    intervals = {measure: bootstrap.interval(bootstrap.means(scored, measure)) for measure in "FSM"}
    beside = defaultdict(list)
    for record in scored:
        for name, value in record.score.beside.items() if record.score else ():
            beside[name].append(value)
    return LeaderboardRow(
        id=method,
        title=row_title(method, titles),
        form=form,
        family=family_of(records, protocol.families),
        F=F,
        S=S,
        M=M,
        intervals={measure: interval for measure, interval in intervals.items() if interval},
        verdict=bool(finished) and _passes(scored, truths.get(form, {})),
        frames=round(fmean([record.cost.frames for record in finished] or [0]), 1),
        seconds=round(fmean([record.cost.seconds for record in finished] or [0]), 3),
        tasks=len(records),
        undefined=sum(_mean([record], "F") is None for record in finished),
        failed=len(records) - len(finished),
        regimes={name: _means(own, bootstrap) for name, own in grouped(scored, lambda r: r.regime).items()},
        games={name: _means(own) for name, own in grouped(scored, lambda r: r.origin.game).items()},
        beside={name: round(fmean(values), 4) for name, values in beside.items()},
        example=example,
    )


def _passes(records: list[Record], truths: _StateMeans) -> bool:
    """Whether each score that is defined reaches the mark, or the truth's own score if that is lower.

    S asks for predictions of held-out swaps, which even the truth makes badly where effects are rare or do
    not add up.
    """
    reached = []
    for measure in "FSM":
        if own := state_means(records, measure):
            true = [mean for state, mean in truths.get(measure, {}).items() if state in own]
            reached.append(fmean(own.values()) >= min(PASS_MARK, fmean(true or [1]) - _ROUNDING))
    return bool(reached) and all(reached)


def _gaps(records: Mapping[str, list[Record]], protocol: Protocol, bootstrap: Bootstrap) -> Iterator[Gap]:
    pooled = measures_of(protocol).pooled_forms

    def gap(
        grouping: str, name: str, regime: str, sides: Sequence[Sequence[str]], published: float | None = None
    ) -> Iterator[Gap]:
        def counted(method: str) -> list[Record]:
            own = [
                record for record in records.get(method, ()) if record.score and record.score.F is not None
            ]
            return [
                each for each in own if each.regime == regime or (regime == "all" and each.form in pooled)
            ]

        first, second = ({method: own for method in side if (own := counted(method))} for side in sides)
        if first and second:
            high, low = (fmean(_mean(own, "F") or 0 for own in side.values()) for side in (first, second))
            highs, lows = (
                np.mean([bootstrap.means(own, "F") for own in side.values()], axis=0)
                for side in (first, second)
            )
            interval = bootstrap.interval(highs - lows)
            yield Gap(
                grouping, name, regime, (*first,), (*second,), high, low, high - low, interval, published
            )

    family = {method: family_of(own, "access") for method, own in records.items()}
    regimes = dict.fromkeys(record.regime for own in records.values() for record in own)
    for others in _AGAINST_INTERVENTION:
        sides = [
            [method for method in family if family[method] in side] for side in (("intervention",), others)
        ]
        for regime in ("all", *regimes):
            yield from gap("access", f"intervention against {' and '.join(others)}", regime, sides)
    for each in published_contrasts():
        yield from gap("study", each.name, each.regime, (each.first, each.second), each.gap)


def _means(records: list[Record], bootstrap: Bootstrap | None = None) -> Means:
    F, S, M = (None if (mean := _mean(records, measure)) is None else round(mean, 4) for measure in "FSM")
    return Means(F, S, M, bootstrap.interval(bootstrap.means(records, "F")) if bootstrap else None)


def _mean(records: Iterable[Record], measure: str) -> float | None:
    values = state_means(records, measure).values()
    return fmean(values) if values else None
