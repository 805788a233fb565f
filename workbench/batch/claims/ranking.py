"""Adds the records of a run under "claims" up into rows. There is no mean over claims."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from core.reporting.claim_rows import UNKNOWN_BUDGET, ClaimRow, Estimate, Role
from core.reporting.leaderboard import Origin, Record
from core.study.claims import CLAIMS
from core.study.problems import FAMILIES
from core.study.protocol import Protocol
from core.study.results import Score
from oracle.claims.families import TABLE_CLAIMS
from oracle.claims.judges import CONTROLS
from oracle.claims.references import REFERENCES
from workbench.batch.bootstrap import Bootstrap, grouped, state_means
from workbench.batch.claims.answering import READ_AS, UNCHANGED
from workbench.batch.families import family_of
from workbench.batch.sweeps import method_of, row_title
from workbench.registry import list_methods

_ROLES: tuple[Role, ...] = ("method", "reference", "control")


def claim_rows(records: Sequence[Record], protocol: Protocol) -> list[ClaimRow]:
    """By claim and then by budget: the methods, the references and the controls, each best first."""
    counted, rows = _with_zeros(records, protocol), []
    families = {id: family_of(own, "access") for id, own in _by_method(records).items()}
    unmeasured = any(record.budget is None for record in records)
    for claim in CLAIMS:
        own = [record for record in counted if record.origin.claim == claim]
        budgets = protocol.table_budgets if claim in TABLE_CLAIMS else protocol.budgets
        for budget in ((UNKNOWN_BUDGET,) if unmeasured else budgets) if own else ():
            entrants = _by_method(record for record in own if record.budget in (None, 0, budget))
            table = _Table(claim, budget, entrants, families, protocol).rows()
            rows += sorted(table, key=lambda row: (_ROLES.index(row.role), -row.score))
    return rows


def counted_records(records: Sequence[Record], protocol: Protocol, claim: str, budget: int) -> list[Record]:
    """Those behind the marks of one claim at one budget."""
    counted = _with_zeros(records, protocol)
    own = [each for each in counted if each.origin.claim == claim and each.budget in (None, 0, budget)]
    return [each for each in own if _counts(each, None)] or own


class _Sample:
    """Some tasks of one claim, with one bootstrap for all entrants, so that their differences are paired."""

    def __init__(self, entrants: Mapping[str, list[Record]], lowest: int, seed: int) -> None:
        self.records = {id: own for id, own in entrants.items() if own}
        bootstrap = Bootstrap([each for own in self.records.values() for each in own], seed)
        self.means = {id: fmean(state_means(own, "value").values()) for id, own in self.records.items()}
        self.draws = {id: bootstrap.means(own, "value") for id, own in self.records.items()}
        self._lowest = lowest

    def estimate(self, id: str) -> Estimate:
        return _estimate(self.means[id], self.draws[id], len(self.records[id]), (self._lowest, 1))

    def difference(self, id: str, other: str) -> Estimate:
        tasks, span = min(len(self.records[id]), len(self.records[other])), 1 - self._lowest
        return _estimate(
            self.means[id] - self.means[other], self.draws[id] - self.draws[other], tasks, (-span, span)
        )

    def rank(self, id: str, rivals: Sequence[str]) -> tuple[int, int, int]:
        """One more than how many do better, and the middle 95% of that over the draws."""
        rank = 1 + sum(round(self.means[each] - self.means[id], 9) > 0 for each in rivals)
        ahead = np.array([self.draws[each] - self.draws[id] for each in rivals]).round(9)
        drawn = (ahead > 0).sum(axis=0)[~np.isnan(ahead).any(axis=0)] + 1
        if not len(drawn):
            return rank, 1, len(rivals)
        low, high = np.percentile(drawn, [2.5, 97.5], method="nearest").tolist()
        return rank, min(low, rank), max(high, rank)


class _Table:
    """One claim at one budget."""

    def __init__(
        self,
        claim: str,
        budget: int,
        entrants: Mapping[str, list[Record]],
        families: Mapping[str, str],
        protocol: Protocol,
    ) -> None:
        self._claim, self._budget, self._entrants, self._families = claim, budget, entrants, families
        self._horizon, lowest = protocol.horizon, -1 if CLAIMS[claim].mark == "skill" else 0
        self._methods = {each.id: each for each in list_methods()}

        def sample(family: str | None) -> _Sample | None:
            chosen = {id: [each for each in own if _counts(each, family)] for id, own in entrants.items()}
            return _Sample(chosen, lowest, protocol.seed) if any(chosen.values()) else None

        self._samples = {family: found for family in FAMILIES if (found := sample(family))}
        self._all = sample(None) or self._samples["generated"]

    def rows(self) -> Iterator[ClaimRow]:
        sample = self._all
        ranked = [
            id for id in sample.records if self._role(id) == "method" and self._families[id] != "flagged"
        ]
        for id, records in sample.records.items():
            mean, role, figures = sample.estimate(id), self._role(id), _secondary(records)
            figures |= {name: x for name, x in _secondary(self._entrants[id]).items() if name == UNCHANGED}
            method, finished = self._methods.get(method_of(id)), [r for r in records if not r.error]
            runs = fmean([r.cost.frames / (r.origin.horizon or self._horizon) for r in finished] or [0])
            rank, rank_low, rank_high = sample.rank(id, ranked) if id in ranked else (None, None, None)
            yield ClaimRow(
                self._claim,
                id,
                self._title(id),
                role,
                self._budget,
                mean.score,
                mean.low,
                mean.high,
                rank,
                rank_low,
                rank_high,
                family={"method": self._families[id], "reference": "intervention"}.get(role, "control"),
                home=role != "method" or not method or method.claims[:1] in ((), (self._claim,)),
                runs=None if self._budget == UNKNOWN_BUDGET else round(runs, 1),
                tasks=len(records),
                failed=len(records) - len(finished),
                families={name: own.estimate(id) for name, own in self._samples.items() if id in own.records},
                differences={other: sample.difference(id, other) for other in sample.records if other != id},
                read_as={name: figures[READ_AS + name] for name in CLAIMS if READ_AS + name in figures},
                beside={name: value for name, value in figures.items() if not name.startswith(READ_AS)},
            )

    def _role(self, id: str) -> Role:
        if id in CONTROLS or self._families[id] == "control":
            return "control"
        return "reference" if any(each.id == id for each in REFERENCES) else "method"

    def _title(self, id: str) -> str:
        references = {each.id: each.title for each in REFERENCES if self._claim in each.claims}
        return row_title(id, {each.id: each.title for each in self._methods.values()} | CONTROLS | references)


def _counts(record: Record, family: str | None) -> bool:
    """In a family, or with None in all of them together. A generated cartridge counts in its own alone."""
    families = record.origin.families
    return family == "generated" if "generated" in families else family in (None, *families)


def _estimate(mean: float, draws: NDArray[np.float64], tasks: int, limits: tuple[int, int]) -> Estimate:
    low, high = limits if np.isnan(draws).all() else np.nanpercentile(draws, [2.5, 97.5]).tolist()
    mean, low, high = (round(each, 4) + 0.0 for each in (mean, min(low, mean), max(high, mean)))
    return Estimate(mean, low, high, tasks)


def _secondary(records: Iterable[Record]) -> dict[str, float]:
    """Means, but for errors, which have no upper limit and so get their median."""
    values = defaultdict(list)
    for record in records:
        for name, value in record.score.beside.items() if record.score else ():
            values[name].append(value)
    return {
        name: round((median if name.endswith("_error") else fmean)(own), 4) for name, own in values.items()
    }


def _with_zeros(records: Sequence[Record], protocol: Protocol) -> list[Record]:
    """Those that count. A failure of a whole state is one on each of its problems of the method's claims.

    A method that declines some of a claim's problems has 0 on those, or it would gain by picking easy ones.
    """
    problems: dict[tuple[str, str, int], list[Origin]] = defaultdict(list)
    claims = defaultdict(set)
    entered = {(each.method, each.origin.claim) for each in records if _is_marked(each)}
    for each in records:
        problems[each.origin.state] += [each.origin] * (each.method == "ceiling")
        claims[each.method].add(each.origin.claim)
    declared = {method.id: method.claims for method in list_methods()}
    for id, own in claims.items():
        own.update(declared.get(method_of(id), ()))

    def counted(record: Record) -> list[Record]:
        if _is_marked(record):
            return [record]
        if not record.error and (record.method, record.origin.claim) not in entered:
            return []
        origins = [record.origin] if record.origin.claim else problems[record.origin.state]
        return [
            replace(
                record, origin=each, score=Score(None, None, None, protocol.name, claim=each.claim, value=0)
            )
            for each in origins
            if each.claim in claims[record.method]
        ]

    return [each for record in records for each in counted(record)]


def _is_marked(record: Record) -> bool:
    return not record.error and record.score is not None and record.score.value is not None


def _by_method(records: Iterable[Record]) -> dict[str, list[Record]]:
    return grouped(records, lambda record: record.method)
